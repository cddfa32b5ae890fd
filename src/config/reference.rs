//! What a dotted name refers to in 0.11.

use crate::state::Mode;

/// Something that a module declares, and that can be renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbol<'a> {
    Resource {
        mode: Mode,
        type_name: &'a str,
        name: &'a str,
    },
    Module(&'a str),
    Variable(&'a str),
    Local(&'a str),
    Output(&'a str),
    ProviderAlias {
        provider: &'a str,
        alias: &'a str,
    },
}

impl<'a> Symbol<'a> {
    /// What `text` starts with, and the rest after the dot. `None` for `count`, `path`, `self` and `terraform`.
    pub fn starting(text: &'a str) -> Option<(Self, &'a str)> {
        let split = |text: &'a str| text.split_once('.').unwrap_or((text, ""));
        let (first, after) = text.split_once('.')?;
        let (second, rest) = split(after);
        Some(match first {
            "count" | "path" | "self" | "terraform" => return None,
            "var" => (Self::Variable(second), rest),
            // A local value's name may have dots in it.
            "local" => (Self::Local(after), ""),
            "module" => (Self::Module(second), rest),
            "data" => {
                let (name, rest) = split(rest);
                (
                    Self::Resource {
                        mode: Mode::Data,
                        type_name: second,
                        name,
                    },
                    rest,
                )
            }
            _ => (
                Self::Resource {
                    mode: Mode::Managed,
                    type_name: first,
                    name: second,
                },
                rest,
            ),
        })
    }

    /// The configuration that a `provider` argument such as `aws.west` names, if it has an alias.
    pub fn provider(text: &'a str) -> Option<Self> {
        text.split_once('.')
            .map(|(provider, alias)| Self::ProviderAlias { provider, alias })
    }

    pub fn name(self) -> &'a str {
        match self {
            Self::Resource { name, .. } | Self::ProviderAlias { alias: name, .. } => name,
            Self::Module(name) | Self::Variable(name) | Self::Local(name) | Self::Output(name) => {
                name
            }
        }
    }

    /// The same kind of thing under another name.
    pub fn named(self, name: &'a str) -> Self {
        match self {
            Self::Resource {
                mode, type_name, ..
            } => Self::Resource {
                mode,
                type_name,
                name,
            },
            Self::Module(_) => Self::Module(name),
            Self::Variable(_) => Self::Variable(name),
            Self::Local(_) => Self::Local(name),
            Self::Output(_) => Self::Output(name),
            Self::ProviderAlias { provider, .. } => Self::ProviderAlias {
                provider,
                alias: name,
            },
        }
    }
}

impl std::fmt::Display for Symbol<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Resource {
                mode: Mode::Managed,
                type_name,
                name,
            } => write!(f, "{type_name}.{name}"),
            Self::Resource {
                mode: Mode::Data,
                type_name,
                name,
            } => write!(f, "data.{type_name}.{name}"),
            Self::Module(name) => write!(f, "module.{name}"),
            Self::Variable(name) => write!(f, "var.{name}"),
            Self::Local(name) => write!(f, "local.{name}"),
            Self::Output(name) => write!(f, "output.{name}"),
            Self::ProviderAlias { provider, alias } => write!(f, "provider.{provider}.{alias}"),
        }
    }
}
