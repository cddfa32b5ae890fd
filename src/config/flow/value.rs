//! An expression of either dialect, reduced to where its text comes from.

use crate::config::reference::Symbol;

/// A smaller number is a port, a size or a count, which other text has too.
const SMALLEST_SECRET_NUMBER: i64 = 100_000;

/// The attributes that only hand on an argument: the type, the attribute and the argument.
pub const HANDED_ON: &[(&str, &str, &str)] = &[
    ("null_data_source", "outputs", "inputs"),
    ("null_resource", "triggers", "triggers"),
    ("template_file", "rendered", "vars"),
];

#[derive(Clone, Debug, Default)]
pub enum Value {
    /// Made of no literal: a truth value, a sum, a file's content, what a provider computes.
    #[default]
    Nothing,
    Text(String),
    /// The fixed text of a template or of a format pattern.
    Pattern(String),
    /// The elements of a list, or the outcomes of a condition. Positions are not told apart.
    Any(Vec<Value>),
    /// A text that is put together from these.
    Joined(Vec<Value>),
    /// A map or a block. A key that is computed is `None`.
    Map(Vec<(Option<String>, Value)>),
    /// What a map has under a key.
    Entry(Box<Value>, String),
    Reference(Name),
}

/// Something in a module that has a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Variable(String),
    Local(String),
    Output(String),
    /// The module's outputs as one map.
    Outputs,
    Argument {
        call: String,
        name: String,
    },
    /// An output of a called module, or all of them.
    Call {
        call: String,
        output: Option<String>,
    },
    /// An attribute that is in [`HANDED_ON`].
    Attribute {
        type_name: String,
        name: String,
    },
    /// An expression that is used in several places, such as the collection of a `for`.
    Unnamed {
        file: usize,
        number: usize,
    },
}

impl Name {
    /// What the author called it, if that says something about its value.
    pub fn given(&self) -> Option<&str> {
        match self {
            Self::Variable(name)
            | Self::Local(name)
            | Self::Output(name)
            | Self::Argument { name, .. } => Some(name),
            _ => None,
        }
    }
}

impl Value {
    /// A string, which its file may spell with escapes that no other text would use.
    pub fn text(value: &str, written: &str) -> Self {
        let inside = written.strip_circumfix('"', '"');
        match inside.filter(|inside| inside.contains("\\u") || inside.contains("\\/")) {
            Some(inside) => Self::Any(vec![
                Self::Text(value.to_owned()),
                Self::Text(inside.to_owned()),
            ]),
            None => Self::Text(value.to_owned()),
        }
    }

    pub fn number(number: i64) -> Self {
        if number < SMALLEST_SECRET_NUMBER {
            Self::Nothing
        } else {
            Self::Text(number.to_string())
        }
    }

    pub fn any(mut values: Vec<Self>) -> Self {
        if values.len() == 1 {
            values.remove(0)
        } else {
            Self::Any(values)
        }
    }

    /// A string with interpolations, whose fixed parts are given as [`Value::Pattern`].
    pub fn template(mut parts: Vec<Self>) -> Self {
        let fixed = parts.iter().map(|part| {
            if let Self::Pattern(text) = part {
                Some(text.as_str())
            } else {
                None
            }
        });
        match fixed.collect::<Option<String>>() {
            Some(text) => Self::Text(text),
            None if parts.len() == 1 => parts.remove(0),
            None => Self::Joined(parts),
        }
    }

    /// A reference to `symbol`, and the names that follow it.
    pub fn reference<'a>(symbol: Symbol, steps: impl Iterator<Item = &'a str>) -> Self {
        let mut keys = steps.filter(|step| is_key(step));
        let name = match symbol {
            Symbol::Variable(name) => Name::Variable(name.to_owned()),
            Symbol::Local(name) => Name::Local(name.to_owned()),
            Symbol::Module(call) => Name::Call {
                call: call.to_owned(),
                output: keys.next().map(str::to_owned),
            },
            Symbol::Resource {
                type_name, name, ..
            } => {
                let attribute = keys.next();
                if !HANDED_ON
                    .iter()
                    .any(|listed| listed.0 == type_name && Some(listed.1) == attribute)
                {
                    return Self::Nothing;
                }
                Name::Attribute {
                    type_name: type_name.to_owned(),
                    name: name.to_owned(),
                }
            }
            Symbol::Output(_) | Symbol::ProviderAlias { .. } => return Self::Nothing,
        };
        Self::Reference(name).at(keys.last())
    }

    /// The entry under `key`. With a position or a computed key, it may be any.
    pub fn at(self, key: Option<&str>) -> Self {
        match key.filter(|key| is_key(key)) {
            Some(key) => Self::Entry(Box::new(self), key.to_owned()),
            None => self,
        }
    }

    /// A collection whose keys are not known.
    pub fn under_unknown_keys(self) -> Self {
        Self::Map(vec![(None, self)])
    }

    /// The result of a function. Keys, separators, positions and paths are no part of it.
    pub fn call(function: &str, arguments: Vec<Self>) -> Self {
        let mut arguments = arguments.into_iter();
        let mut next = || arguments.next().unwrap_or_default();
        match function {
            "lookup" => Self::Any(vec![next().at(next().as_text()), next()]),
            "map" => {
                let mut entries = Vec::new();
                while let (Some(key), Some(value)) = (arguments.next(), arguments.next()) {
                    entries.push((key.as_text().map(str::to_owned), value));
                }
                Self::Map(entries)
            }
            "format" | "formatlist" => {
                let pattern = next().as_text().map(|text| Self::Pattern(text.to_owned()));
                Self::Joined(pattern.into_iter().chain(arguments).collect())
            }
            "join" | "templatefile" => Self::Joined(arguments.skip(1).collect()),
            "jsonencode" | "yamlencode" => Self::Joined(arguments.collect()),
            "replace" => Self::Any(vec![next(), Self::Joined(arguments.skip(1).collect())]),
            "indent" | "regex" | "regexall" | "split" => Self::any(arguments.skip(1).collect()),
            "zipmap" => Self::any(arguments.skip(1).collect()).under_unknown_keys(),
            "csvdecode" | "jsondecode" | "yamldecode" => next().under_unknown_keys(),
            "bcrypt" | "chunklist" | "element" | "matchkeys" | "slice" | "substr" | "trim"
            | "trimprefix" | "trimsuffix" => next(),
            "can" | "contains" | "index" | "keys" | "length" | "pathexpand" => Self::Nothing,
            _ if function.starts_with("file") || function.starts_with("cidr") => Self::Nothing,
            _ => Self::any(arguments.collect()),
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub fn into_entries(self) -> impl Iterator<Item = (String, Self)> {
        let entries = if let Self::Map(entries) = self {
            entries
        } else {
            Vec::new()
        };
        entries
            .into_iter()
            .filter_map(|(key, value)| Some((key?, value)))
    }

    /// What a map has under `key`.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(entries) = self else {
            return None;
        };
        entries
            .iter()
            .find(|(name, _)| name.as_deref() == Some(key))
            .map(|(_, value)| value)
    }
}

/// Whether a step names an entry, and not a position or all elements.
fn is_key(step: &str) -> bool {
    step != "*" && !step.bytes().all(|byte| byte.is_ascii_digit())
}
