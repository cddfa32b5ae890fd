//! Variables: what each can hold, and whether it needs a local value to keep the meaning that it had in 0.11.
//!
//! A variable's value can come from files and environments that we never see. So two of 0.11's habits are kept in
//! the configuration, by a local value that every reference then reads in place of the variable:
//!
//! - A map that was given to a stack was merged into the default.
//! - A bare `true` in a file became "1", while `true` from `-var` or `TF_VAR_` stayed "true".

use std::collections::BTreeMap;

use super::given;
use super::knowledge::{Knowledge, Source};
use super::origin::{Need, ValueSite, ValueSites};
use super::shape::{Old, Scalar, Shape, Traits};
use super::value::Want;
use super::writer::{Reading, Writer};
use crate::config::{Module, ModuleOrigin, Usage};

pub struct Variable<'a> {
    pub kind: VariableKind,
    /// Receives the needs of its elements, while nothing else says of what kind those are.
    pub origin: ValueSite,
    /// Receives the needs of the bare booleans that it may be given.
    pub booleans: ValueSite,
    pub default: Option<Source<'a>>,
    /// The values of `--var` and `TF_VAR_`.
    pub given: Vec<&'a str>,
    /// How the modules that declare it are used. Several do if they link to one file.
    pub usage: Usage,
    /// The name of its local value, should it need one.
    pub local_name: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VariableKind {
    /// Without a type. 0.12 keeps the type of what it is given.
    Scalar,
    String,
    List,
    Map,
}

impl VariableKind {
    pub fn want(self) -> Want<'static> {
        match self {
            Self::Scalar | Self::String => Want::Stored,
            Self::List => Want::StoredList,
            Self::Map => Want::StoredMap,
        }
    }
}

impl Variable<'_> {
    /// Whether 0.11 merged a given map into entries of the default. It did so only in a stack's root.
    pub fn merges_default(&self) -> bool {
        let has_entries = |default: &Source| {
            let values = default.items.iter().flat_map(|item| item.value.elements());
            values
                .filter_map(|value| value.as_object())
                .any(|map| !map.items.is_empty())
        };
        self.kind == VariableKind::Map
            && self.usage != Usage::Module
            && self.default.as_ref().is_some_and(has_entries)
    }
}

/// The shape of one source of a variable's value.
pub struct Setting<'s, 'a> {
    pub source: &'s Source<'a>,
    pub shape: Shape,
}

impl<'a> Knowledge<'a> {
    /// Whether a use needs the variable's bare booleans as the text that 0.11 made of them.
    pub fn spells_booleans(&self, variable: &Variable) -> bool {
        self.needs.of(variable.booleans).is_some()
    }

    pub fn has_local(&self, variable: &Variable) -> bool {
        variable.merges_default() || self.spells_booleans(variable)
    }

    /// The shape that a reference to the variable has.
    pub(super) fn variable_shape(
        &self,
        variable: &Variable,
        settings: &[Setting<'_, 'a>],
        module: &Module,
    ) -> Shape {
        for Setting { source, shape } in settings {
            let writer = Writer::new(self, source.input);
            let is_default = variable
                .default
                .as_ref()
                .is_some_and(|default| default.is(source));
            if is_default && variable.merges_default() && shape.constraint().is_some() {
                // In the local value, no type constraint turns the default's entries into strings.
                writer.require_all(shape, Need::String);
            }
            let is_bare =
                matches!(shape, Shape::Scalar(scalar) if scalar.traits.held() == Traits::FLAG);
            if source.reading == Reading::Interpolated && self.spells_booleans(variable) && !is_bare
            {
                // The local value takes every boolean for a bare one, so a caller must pass any other as text.
                writer.require_all(shape, Need::String);
            }
        }
        let shapes = settings.iter().map(|setting| setting.shape.clone());
        match variable.kind {
            VariableKind::Scalar | VariableKind::String => {
                self.scalar_variable(variable, settings, module)
            }
            VariableKind::List | VariableKind::Map => self.collection_variable(variable, shapes),
        }
    }

    fn scalar_variable(&self, variable: &Variable, settings: &[Setting], module: &Module) -> Shape {
        let given = variable
            .given
            .iter()
            .map(|text| Shape::scalar(Old::Text, Traits::of_text(text)));
        let set = settings
            .iter()
            .map(|setting| Shape::Scalar(setting.shape.to_scalar()));
        let Scalar {
            traits, origins, ..
        } = Shape::join(set.chain(given)).to_scalar();
        if self.spells_booleans(variable) {
            let traits = traits.now(Traits::STRING) - Traits::EXPONENT;
            return Shape::scalar(Old::Text, traits | Traits::ANY_TEXT);
        }
        let is_boolean_text = |text: &str| matches!(text, "true" | "false");
        let is_boolean = |setting: &Setting| {
            setting.shape.to_scalar().traits.held() == Traits::FLAG
                || variable.usage == Usage::Stack
                    && setting.source.text().is_some_and(is_boolean_text)
        };
        let is_switch = variable.default.is_some()
            && module.origin == ModuleOrigin::Local
            && settings.iter().all(is_boolean)
            && variable.given.iter().all(|text| is_boolean_text(text));
        let takes_booleans = variable.usage != Usage::Module
            && (traits.contains(Traits::FLAG) || settings.iter().any(is_boolean));
        let flag = if takes_booleans {
            Traits::FLAG
        } else {
            Traits::empty()
        };
        let traits = match variable.kind {
            VariableKind::String => (traits | flag).stringed() | Traits::UNBOUNDED,
            _ if is_switch && traits.contains(Traits::FLAG) => Traits::FLAG | Traits::MAYBE_TEXT,
            _ if is_switch => Traits::FLAG | Traits::MAYBE_TEXT | Traits::USUALLY_TEXT,
            _ => traits | flag | Traits::ANY_TEXT | Traits::MAYBE_NUMBER,
        };
        if !takes_booleans && traits.held() != Traits::FLAG {
            return Shape::Scalar(Scalar {
                old: Old::Text,
                traits,
                origins,
            });
        }
        self.needs.record(&origins, Need::Scalar);
        let origins = ValueSites::default().with(variable.booleans, Need::Text);
        Shape::Scalar(Scalar {
            old: Old::Text,
            traits,
            origins,
        })
    }

    fn collection_variable(
        &self,
        variable: &Variable,
        sources: impl Iterator<Item = Shape>,
    ) -> Shape {
        let is_list = variable.kind == VariableKind::List;
        let of = |element| {
            if is_list {
                Shape::list(element)
            } else {
                Shape::map(BTreeMap::new(), element)
            }
        };
        // 0.11 takes a list of one map for that map.
        let sources = sources.map(|shape| {
            if !is_list && shape.is_list() {
                shape.element()
            } else {
                shape
            }
        });
        let given = variable
            .given
            .iter()
            .filter(|text| given::has_bare_boolean(text));
        let given = given.map(|_| of(Shape::scalar(Old::Text, Traits::FLAG)));
        let whole = Shape::join(sources.chain(given).chain([of(Shape::Nothing)]));
        match whole.element() {
            Shape::Nothing | Shape::Unknown(_) if self.needs.of(variable.origin).is_some() => {
                of(Shape::text())
            }
            Shape::Nothing => of(Shape::Unknown(
                ValueSites::default().with(variable.origin, Need::Scalar),
            )),
            Shape::Unknown(origins) => {
                of(Shape::Unknown(origins.with(variable.origin, Need::Scalar)))
            }
            element => {
                let whole = if is_list { Shape::list(element) } else { whole };
                match whole.constraint() {
                    Some(_) => self.of_strings(variable, whole.constrained()),
                    None => whole
                        .with_traits(&|traits| traits | Traits::ANY_TEXT | Traits::MAYBE_NUMBER),
                }
            }
        }
    }

    /// A collection of strings. Those that were bare booleans are spelled by the local value, if it is a stack's.
    fn of_strings(&self, variable: &Variable, shape: Shape) -> Shape {
        if self.spells_booleans(variable) {
            return shape.with_traits(&|traits| traits.now(Traits::STRING));
        }
        if variable.usage == Usage::Module
            || !shape.innermost().to_scalar().traits.contains(Traits::FLAG)
        {
            return shape;
        }
        let origins = ValueSites::default().with(variable.booleans, Need::Text);
        shape.with_scalars(&|scalar| Scalar {
            origins: origins.clone(),
            traits: scalar.traits | Traits::FLAG,
            ..*scalar
        })
    }
}
