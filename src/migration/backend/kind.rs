//! The type of a backend, as its block names it.

use crate::config::{Backend, s3_settings};
use crate::version::Release;

#[derive(Clone, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum BackendKind {
    Local,
    Remote,
    Atlas,
    Cloud,
    /// One that only stores states, such as `s3`.
    #[strum(default)]
    Other(String),
}

impl BackendKind {
    /// A stack without a backend block keeps its state in local files.
    pub fn of(block: Option<&Backend>) -> Self {
        block.map_or(Self::Local, |block| block.kind.as_str().into())
    }

    pub fn is_local(&self) -> bool {
        *self == Self::Local
    }

    pub fn is_s3(&self) -> bool {
        matches!(self, Self::Other(kind) if kind == s3_settings::KIND)
    }

    pub fn is_pg(&self) -> bool {
        matches!(self, Self::Other(kind) if kind == "pg")
    }

    /// The oldest release that has this backend.
    pub fn first_release(&self) -> Release {
        match self.to_string().as_str() {
            "pg" | "oss" | "cos" => Release::V0_12,
            "kubernetes" => Release::V0_13,
            _ => Release::V0_11,
        }
    }

    pub fn plans_on_its_servers(&self) -> bool {
        matches!(self, Self::Remote | Self::Atlas | Self::Cloud)
    }
}
