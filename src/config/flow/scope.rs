//! The values that a module's files declare, by name.

use crate::config::legacy::provider_label;
use std::collections::HashMap;

use super::value::{HANDED_ON, Name, Value};
use crate::state::Mode;

/// What one file declares.
#[derive(Default)]
pub struct Declarations {
    pub definitions: Vec<(Name, Value)>,
    /// The blocks whose arguments go to a provider or a backend.
    pub blocks: Vec<(Owner, Value)>,
    /// What the author declared sensitive.
    pub sensitive: Vec<Value>,
}

/// Whose arguments a block holds.
pub enum Owner {
    Resource(Mode, String),
    Provider(String),
    Terraform,
}

/// Whether a block says `sensitive = true`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sensitivity {
    Declared,
    Undeclared,
}

impl Declarations {
    pub fn define(&mut self, name: Name, value: Value) {
        self.definitions.push((name, value));
    }

    /// Adds a top-level block.
    pub fn add_block(
        &mut self,
        kind: &str,
        labels: &[&str],
        body: Value,
        sensitivity: Sensitivity,
    ) {
        match (kind, labels) {
            ("variable", &[name]) => self.add_argument(
                Name::Variable(name.to_owned()),
                body,
                "default",
                sensitivity,
            ),
            ("output", &[name]) => {
                let output = Name::Output(name.to_owned());
                self.define(
                    Name::Outputs,
                    Value::Map(vec![(
                        Some(name.to_owned()),
                        Value::Reference(output.clone()),
                    )]),
                );
                self.add_argument(output, body, "value", sensitivity);
            }
            ("locals", _) => {
                for (name, value) in body.into_entries() {
                    self.define(Name::Local(name), value);
                }
            }
            ("module", &[call]) => {
                for (name, value) in body.into_entries() {
                    self.define(
                        Name::Argument {
                            call: call.to_owned(),
                            name,
                        },
                        value,
                    );
                }
            }
            ("resource" | "data", &[type_name, name]) => {
                let handed_on = HANDED_ON.iter().find(|listed| listed.0 == type_name);
                if let Some(value) = handed_on
                    .and_then(|(_, _, argument)| body.get(argument))
                    .cloned()
                {
                    let value = if type_name == "template_file" {
                        Value::Joined(vec![value])
                    } else {
                        value
                    };
                    self.define(
                        Name::Attribute {
                            type_name: type_name.to_owned(),
                            name: name.to_owned(),
                        },
                        value,
                    );
                }
                let mode = if kind == "data" {
                    Mode::Data
                } else {
                    Mode::Managed
                };
                self.blocks
                    .push((Owner::Resource(mode, type_name.to_owned()), body));
            }
            ("provider", &[name]) => self
                .blocks
                .push((Owner::Provider(provider_label(name).0.to_owned()), body)),
            _ => self.blocks.push((Owner::Terraform, body)),
        }
    }

    /// Defines `name` by the one argument of its block that gives its value.
    fn add_argument(&mut self, name: Name, body: Value, argument: &str, sensitivity: Sensitivity) {
        if sensitivity == Sensitivity::Declared {
            self.sensitive.push(Value::Reference(name.clone()));
        }
        let values = body
            .into_entries()
            .filter(|(key, _)| key == argument)
            .map(|(_, value)| value);
        self.define(name, Value::any(values.collect()));
    }
}

/// Every value that a name of a module may have. Override files and variable files give it several.
pub struct Scope<'a>(HashMap<&'a Name, Vec<&'a Value>>);

impl<'a> Scope<'a> {
    pub fn new(files: &'a [Declarations]) -> Self {
        let mut values: HashMap<_, Vec<_>> = HashMap::new();
        for (name, value) in files.iter().flat_map(|file| &file.definitions) {
            values.entry(name).or_default().push(value);
        }
        Self(values)
    }

    pub fn values(&self, name: &Name) -> &[&'a Value] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}
