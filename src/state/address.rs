//! Addresses of resources and modules, including the names that 0.12 cannot spell.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Managed,
    Data,
}

/// Which instance of a resource or module with `count` or `for_each`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Key {
    Index(u64),
    Name(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleStep {
    pub name: String,
    pub key: Option<Key>,
}

/// The calls that lead from the root module to a module. Empty for the root.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ModulePath(pub Vec<ModuleStep>);

/// A resource, or with a key one instance of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Address {
    pub module: ModulePath,
    pub mode: Mode,
    pub type_name: String,
    pub name: String,
    pub key: Option<Key>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not an address such as aws_ebs_volume.data or module.db.aws_instance.node[0]")]
pub struct AddressError(String);

impl Mode {
    /// The mode that a resource's address starts with, and the text after any `data.`.
    pub(super) fn split_off(text: &str) -> (Self, &str) {
        match text.strip_prefix("data.") {
            Some(rest) => (Self::Data, rest),
            None => (Self::Managed, text),
        }
    }
}

impl ModulePath {
    pub fn from_names<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Self {
        Self(
            names
                .into_iter()
                .map(|name| ModuleStep {
                    name: name.into(),
                    key: None,
                })
                .collect(),
        )
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|step| step.name.as_str())
    }

    /// The path of the call `name` in this module.
    pub fn child(&self, name: &str) -> Self {
        let mut path = self.clone();
        path.0.push(ModuleStep {
            name: name.to_owned(),
            key: None,
        });
        path
    }

    /// The path as the configuration has it, without instance keys.
    pub fn without_keys(&self) -> Self {
        Self::from_names(self.names())
    }
}

impl Address {
    /// The whole resource that this instance belongs to.
    pub fn resource(&self) -> Self {
        Self {
            key: None,
            ..self.clone()
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Name(name) => write!(f, "[{}]", serde_json::Value::from(name.as_str())),
        }
    }
}

impl fmt::Display for ModulePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            if position > 0 {
                f.write_str(".")?;
            }
            write!(f, "module.{}", step.name)?;
            if let Some(key) = &step.key {
                write!(f, "{key}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.module.is_root() {
            write!(f, "{}.", self.module)?;
        }
        let prefix = if self.mode == Mode::Data { "data." } else { "" };
        write!(f, "{prefix}{}.{}", self.type_name, self.name)?;
        if let Some(key) = &self.key {
            write!(f, "{key}")?;
        }
        Ok(())
    }
}

/// Splits `a.b[0].c` into its module path and the steps that follow it.
fn split(mut text: &str) -> Option<(ModulePath, Vec<ModuleStep>)> {
    let mut steps = Vec::new();
    while !text.is_empty() {
        let (name, mut rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
        let mut key = None;
        if let Some(inside) = rest.strip_prefix('[') {
            let mut values = serde_json::Deserializer::from_str(inside).into_iter::<Key>();
            key = Some(values.next()?.ok()?);
            rest = inside[values.byte_offset()..].strip_prefix(']')?;
        }
        if name.is_empty() || rest == "." {
            return None;
        }
        steps.push(ModuleStep {
            name: name.to_owned(),
            key,
        });
        text = if rest.is_empty() {
            rest
        } else {
            rest.strip_prefix('.')?
        };
    }
    let (pairs, _) = steps.as_chunks();
    let calls = pairs
        .iter()
        .take_while(|[keyword, _]| keyword.name == "module")
        .count();
    let rest = steps.split_off(calls * 2);
    Some((
        ModulePath(steps.into_iter().skip(1).step_by(2).collect()),
        rest,
    ))
}

impl FromStr for ModulePath {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        match split(text) {
            Some((module, rest)) if rest.is_empty() => Ok(module),
            _ => Err(AddressError(text.to_owned())),
        }
    }
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let invalid = || AddressError(text.to_owned());
        let (module, rest) = split(text).ok_or_else(invalid)?;
        let (mode, kind, last) = match rest.as_slice() {
            [data, kind, last] if data.name == "data" && data.key.is_none() => {
                (Mode::Data, kind, last)
            }
            [kind, last] if kind.name != "data" => (Mode::Managed, kind, last),
            _ => return Err(invalid()),
        };
        if kind.key.is_some() {
            return Err(invalid());
        }
        Ok(Self {
            module,
            mode,
            type_name: kind.name.clone(),
            name: last.name.clone(),
            key: last.key.clone(),
        })
    }
}

macro_rules! stored_as_text {
    ($($name:ty),*) => {$(
        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }

        impl TryFrom<String> for $name {
            type Error = AddressError;

            fn try_from(text: String) -> Result<Self, AddressError> {
                text.parse()
            }
        }
    )*};
}
stored_as_text!(Address, ModulePath);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_print_as_they_were_written() {
        for text in [
            "aws_ebs_volume.1-etcd-main",
            "random_id.2048[11]",
            "module.3tier.module.backup.data.null_data_source.4core",
            r#"module.zone["a.b]"].aws_instance.node["x\"y"]"#,
        ] {
            assert_eq!(text.parse::<Address>().unwrap().to_string(), text);
        }
        assert_eq!(
            "module.a.module.b".parse::<ModulePath>().unwrap(),
            ModulePath::from_names(["a", "b"])
        );
    }

    #[test]
    fn other_text_is_no_address() {
        for text in [
            "", "disk", "module.a", "a.b.c", "a.b[", "a.b[x]", "a..b", "a.b.", "data.a",
        ] {
            assert!(text.parse::<Address>().is_err(), "{text}");
        }
    }
}
