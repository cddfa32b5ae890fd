//! What an open stack stands for.

use super::overview::Overview;
use crate::config;
use crate::estate::Discovery;
use crate::migration::{DeploymentId, Options};
use crate::tui::keymap::PageId;
use crate::tui::work::{Origin, Role};

pub enum Scope {
    /// The folders that the operator named, in the six steps.
    Stacks,
    /// A folder that is no stack and has no estate file, with what was found below it.
    Repository(Option<Discovery>),
    /// Several deployments, on the dashboard.
    Estate(Overview),
    /// Those of an estate's deployments that were opened from the dashboard.
    Part(Vec<DeploymentId>),
}

impl Scope {
    /// Looks at the folders, so it is not for the UI's thread while the screen is open.
    pub fn of(options: &Options) -> Self {
        match (&options.estate, &options.roots[..]) {
            (None, [dir]) if !config::has_configuration(dir) => Self::Repository(None),
            (None, _) => Self::Stacks,
            (Some(estate), roots) => {
                let dirs: Vec<_> = roots.iter().flat_map(|dir| dir.canonicalize()).collect();
                let entries = dirs.iter().flat_map(|dir| estate.entries_below(dir));
                if entries.count() > 1 {
                    Self::Estate(Overview::default())
                } else {
                    Self::Stacks
                }
            }
        }
    }

    pub fn origin(&self) -> Origin {
        Origin::new(match self {
            Self::Stacks => Role::Alone,
            Self::Repository(_) | Self::Estate(_) => Role::Estate,
            Self::Part(_) => Role::Part,
        })
    }

    pub fn first_page(&self) -> PageId {
        match self {
            Self::Stacks | Self::Part(_) => PageId::Findings,
            Self::Repository(_) => PageId::Discovery,
            Self::Estate(_) => PageId::Dashboard,
        }
    }
}
