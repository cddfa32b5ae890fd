//! The `provider` string of a state entry.

use std::fmt;

use super::address::ModulePath;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProviderRef {
    /// The module that configures the provider.
    pub module: ModulePath,
    pub name: ProviderName,
    pub alias: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProviderName {
    /// `aws`, as 0.12 and earlier have it.
    Short(String),
    /// `registry.terraform.io/hashicorp/aws`, from 0.13 on.
    Source(String),
}

impl ProviderRef {
    /// Reads every spelling, including the oldest: `aws.ALIAS`, and the empty string, which stands for the
    /// provider that `type_name` starts with.
    pub fn parse(text: &str, type_name: &str) -> Self {
        let mut names = Vec::new();
        let mut rest = text;
        while let Some((name, after)) = rest
            .strip_prefix("module.")
            .and_then(|inside| inside.split_once('.'))
        {
            names.push(name);
            rest = after;
        }
        let (name, alias) = match rest
            .strip_prefix("provider[\"")
            .and_then(|inside| inside.split_once("\"]"))
        {
            Some((source, after)) => (
                ProviderName::Source(source.to_owned()),
                after.strip_prefix('.'),
            ),
            None => {
                let implied = type_name.split('_').next().unwrap_or(type_name);
                let short = if rest.is_empty() {
                    implied
                } else {
                    rest.trim_prefix("provider.")
                };
                let (name, alias) = short
                    .split_once('.')
                    .map_or((short, None), |(name, alias)| (name, Some(alias)));
                (ProviderName::Short(name.to_owned()), alias)
            }
        };
        Self {
            module: ModulePath::from_names(names),
            name,
            alias: alias.map(str::to_owned),
        }
    }

    /// The provider's name without host and namespace.
    pub fn short_name(&self) -> &str {
        match &self.name {
            ProviderName::Short(name) => name,
            ProviderName::Source(source) => source.rsplit('/').next().unwrap_or(source),
        }
    }

    /// The full source address. `None` for a short name, and for the namespace `-` that 0.13 gives to one.
    pub fn source(&self) -> Option<&str> {
        match &self.name {
            ProviderName::Source(source) if !source.contains("/-/") => Some(source),
            _ => None,
        }
    }
}

impl fmt::Display for ProviderRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.module.is_root() {
            write!(f, "{}.", self.module)?;
        }
        match &self.name {
            ProviderName::Short(name) => write!(f, "provider.{name}")?,
            ProviderName::Source(source) => write!(f, "provider[\"{source}\"]")?,
        }
        if let Some(alias) = &self.alias {
            write!(f, ".{alias}")?;
        }
        Ok(())
    }
}
