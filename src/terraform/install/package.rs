//! The programs that can be installed, and their names in downloads and in the cache.

use std::fmt;
use std::path::PathBuf;

use crate::terraform::environment::Environment;
use crate::version::Version;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Package {
    Terraform,
    Tofu,
    Consul,
    Terragrunt,
    Provider(String),
}

impl Package {
    /// Its name on conda-forge and on HashiCorp's site.
    pub(super) fn published_name(&self) -> String {
        match self {
            Self::Terraform => "terraform".to_owned(),
            Self::Tofu => "opentofu".to_owned(),
            Self::Consul => "consul".to_owned(),
            Self::Terragrunt => "terragrunt".to_owned(),
            Self::Provider(name) => format!("terraform-provider-{name}"),
        }
    }

    /// The name of its executable in our cache.
    pub(super) fn executable(&self, version: &Version) -> String {
        match self {
            Self::Tofu => "tofu".to_owned(),
            Self::Provider(_) => format!("{}_v{version}", self.published_name()),
            _ => self.published_name(),
        }
    }

    /// Whether a file of this name, in a download, is the executable. A provider's ends in `_x4` or the like.
    pub(super) fn is_executable(&self, version: &Version, file: &str) -> bool {
        let name = file.split("_x").next();
        name == Some(&self.executable(version)) || name == Some(&self.published_name())
    }

    /// The folder in our cache that has a folder for each version.
    pub(in crate::terraform) fn folder(&self, environment: &Environment) -> Option<PathBuf> {
        match self {
            Self::Provider(name) => Some(environment.provider_cache_dir()?.join(name)),
            _ => Some(environment.cache_dir()?.join(self.published_name())),
        }
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Terraform => f.write_str("Terraform"),
            Self::Tofu => f.write_str("OpenTofu"),
            Self::Consul => f.write_str("Consul"),
            Self::Terragrunt => f.write_str("Terragrunt"),
            Self::Provider(name) => write!(f, "provider {name}"),
        }
    }
}
