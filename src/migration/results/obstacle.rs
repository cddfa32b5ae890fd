//! Something other than a planned change that stands in the way of a write.

#[derive(Clone, Debug)]
pub struct Obstacle {
    /// `None` if the operator cannot accept it.
    pub name: Option<ObstacleName>,
    pub message: String,
    pub remedy: String,
}

/// What `--allow` takes to accept an obstacle.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum ObstacleName {
    NoState,
    OtherState,
    UnreadState,
    /// Another stack calls a module that may follow a branch of a checkout.
    UnreadModule,
    PendingChange,
    StaleCheckout,
    OtherCheckouts,
    EmptiedState,
    RenamedOutput,
    SharedVariables,
    UnusedVariables,
    NewNamesStay,
    Merged,
    /// What Terragrunt does before a plan, and a rehearsal does not.
    Unrehearsed,
    /// The registry lacks a provider's version at the address that is written.
    UnlistedProvider,
    /// The findings of this rule, which only the operator can fix.
    #[strum(default)]
    Rule(String),
}

impl Obstacle {
    pub fn acceptable(name: ObstacleName, message: String, remedy: impl Into<String>) -> Self {
        Self {
            name: Some(name),
            message,
            remedy: remedy.into(),
        }
    }

    pub fn unacceptable(message: String, remedy: impl Into<String>) -> Self {
        Self {
            name: None,
            message,
            remedy: remedy.into(),
        }
    }
}
