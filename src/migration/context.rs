//! What every call needs from its front: a way to run binaries, and someone to tell.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use anstream::adapter::strip_str;

use super::{Error, PlanKind};
use crate::plan::explain;
use crate::secrets::Secrets;
use crate::terraform::{Binary, Cancel, Invocation, Output, Progress, RunError, Runner};

#[derive(Clone)]
pub struct Context {
    pub runner: Runner,
    /// Learns every secret that is met, so that the front can mask it.
    pub secrets: Secrets,
    on_step: Arc<dyn Fn(Step) + Send + Sync>,
}

/// Announced just before it happens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Install(Progress),
    Pull(String),
    Schemas,
    /// `objects` is how many the plan will refresh.
    Plan {
        kind: PlanKind,
        place: String,
        objects: usize,
    },
    CheckInPlace(String),
    Backup,
    Guard,
    Push(String),
    Verify(String),
    Write(PathBuf),
    Unguard,
    RollBack,
}

impl Context {
    pub fn new(runner: Runner) -> Self {
        Self {
            runner,
            secrets: Secrets::default(),
            on_step: Arc::new(drop),
        }
    }

    pub fn on_step(self, listener: impl Fn(Step) + Send + Sync + 'static) -> Self {
        Self {
            on_step: Arc::new(listener),
            ..self
        }
    }

    pub fn with_cancel(&self, cancel: Cancel) -> Self {
        Self {
            runner: self.runner.with_cancel(cancel),
            ..self.clone()
        }
    }

    /// Runs a command that must succeed.
    pub(super) fn run(&self, binary: &Binary, invocation: Invocation) -> Result<Output, Error> {
        self.runner
            .run_ok(binary, invocation)
            .map_err(|error| match error {
                RunError::Failed {
                    command, message, ..
                } => self.failure(command, &message),
                other => other.into(),
            })
    }

    /// Explains what Terraform said. It is masked first, so that no cut falls inside a secret.
    pub(super) fn failure(&self, doing: impl Into<String>, said: &str) -> Error {
        Error::Terraform {
            doing: doing.into(),
            failure: explain(&self.secrets.mask(&strip_str(said).to_string())).into(),
        }
    }

    pub(super) fn step(&self, step: Step) {
        (self.on_step)(step);
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Install(progress) => {
                write!(f, "Installing {} {}", progress.package, progress.version)
            }
            Self::Pull(place) => write!(f, "Reading the state of {place}"),
            Self::Schemas => write!(f, "Reading provider schemas"),
            Self::Plan { kind, place, .. } => write!(f, "Planning {place}: {kind}"),
            Self::CheckInPlace(place) => write!(f, "Planning {place} in its real folder"),
            Self::Backup => write!(f, "Backing up files and state"),
            Self::Guard => write!(f, "Holding Terraform off"),
            Self::Push(place) => write!(f, "Pushing the state of {place}"),
            Self::Verify(place) => write!(f, "Checking the state of {place}"),
            Self::Write(path) => write!(f, "Writing {}", path.display()),
            Self::Unguard => write!(f, "Letting Terraform run again"),
            Self::RollBack => write!(f, "Rolling back"),
        }
    }
}
