//! What is known of a value: its type in 0.11, and what the rewritten expression holds in 0.12.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use super::origin::ValueSites;
use crate::config::schema::{Block, Nesting, Type};
use crate::syntax::hcl1::parse_int;

/// The scalar types of 0.11. Whatever is stored or referred to is text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Old {
    Text,
    Int,
    Float,
    Bool,
}

bitflags::bitflags! {
    /// What a scalar can be in 0.12. The traits of alternatives add up.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u32 {
        const STRING = 1;
        const NUMBER = 1 << 1;
        /// A boolean that 0.11 spelled "true" or "false".
        const BOOL = 1 << 2;
        /// A boolean that 0.11 spelled "1" or "0".
        const FLAG = 1 << 3;
        /// A source that we cannot see may give a number.
        const MAYBE_NUMBER = 1 << 4;
        const MAYBE_BOOL = 1 << 5;
        /// Nothing proves it a number of at least zero, as a length or an index is.
        const ANY_SIGN = 1 << 6;
        /// Nothing proves it a small number.
        const ANY_SIZE = 1 << 14;
        /// Some source is below zero, or a difference.
        const NEGATIVE = 1 << 7;
        /// Some source has a fraction that 64 bits do not hold exactly.
        const INEXACT = 1 << 8;
        /// A float, which 0.11 spelled with an exponent from a million on.
        const EXPONENT = 1 << 9;
        /// Some source is text that 0.11 read as an octal or hexadecimal number.
        const ODD_NUMBER = 1 << 10;
        /// Some source is text that only 0.11 read as a boolean, such as "True".
        const ODD_BOOL = 1 << 11;
        const EMPTY = 1 << 12;
        const NON_ASCII = 1 << 13;
        /// A variable that is known only as a boolean, to which `-var` or `TF_VAR_` may give text.
        const MAYBE_TEXT = 1 << 15;
        /// Such a variable whose known values are all "true" or "false" in quotes.
        const USUALLY_TEXT = 1 << 16;

        const HELD = Self::STRING.bits() | Self::NUMBER.bits() | Self::BOOL.bits() | Self::FLAG.bits();
        const UNBOUNDED = Self::ANY_SIGN.bits() | Self::ANY_SIZE.bits();
        const UNSEEN = Self::MAYBE_NUMBER.bits() | Self::MAYBE_BOOL.bits() | Self::MAYBE_TEXT.bits();
        const ANY_TEXT = Self::STRING.bits() | Self::UNBOUNDED.bits();
    }
}

#[derive(Clone, Debug)]
pub struct Scalar {
    pub old: Old,
    pub traits: Traits,
    pub origins: ValueSites,
}

#[derive(Clone, Debug, Default)]
pub enum Shape {
    /// An element of an empty collection.
    #[default]
    Nothing,
    Scalar(Scalar),
    List(Arc<Shape>),
    /// A list in 0.11, which has no order in 0.12.
    Set(Arc<Shape>),
    Map(Arc<Fields>),
    /// With the variables whose elements it may be, if nothing says of what kind those are.
    Unknown(ValueSites),
    /// Known to be of several kinds.
    Mixed(ValueSites),
}

#[derive(Debug, Default)]
pub struct Fields {
    pub named: BTreeMap<String, Shape>,
    /// Under keys that are not known.
    pub others: Shape,
    any: OnceLock<Shape>,
    extent: Extent,
}

/// How large a shape would be if none of its parts were shared.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub parts: usize,
    pub depth: usize,
}

impl Traits {
    /// The traits of a literal string.
    pub fn of_text(text: &str) -> Self {
        let mut traits = Self::STRING;
        match text.parse::<f64>() {
            Ok(number) => traits |= Self::of_number(number) - Self::NUMBER,
            Err(_) => traits |= Self::UNBOUNDED,
        }
        traits.set(
            Self::ODD_NUMBER,
            parse_int(text).is_some_and(|number| text.parse() != Ok(number)),
        );
        traits.set(
            Self::ODD_BOOL,
            parse_bool(text).is_some() && !matches!(text, "true" | "false" | "1" | "0"),
        );
        traits.set(Self::EMPTY, text.is_empty());
        traits.set(Self::NON_ASCII, !text.is_ascii() || text.contains("\r\n"));
        traits
    }

    pub fn of_number(number: f64) -> Self {
        let mut traits = Self::NUMBER;
        traits.set(Self::ANY_SIZE, number.abs() >= 1000.0);
        traits.set(Self::ANY_SIGN | Self::NEGATIVE, number < 0.0);
        traits.set(Self::INEXACT, (number * 1024.0).fract() != 0.0);
        traits
    }

    pub fn held(self) -> Self {
        self & Self::HELD
    }

    /// Whether it is of this one type, whoever sets it.
    pub fn is_surely(self, held: Self) -> bool {
        self & (Self::HELD | Self::UNSEEN) == held
    }

    /// The same value after 0.12 has made it a string, which spells a flag in its own way.
    pub fn stringed(self) -> Self {
        self.now(Self::STRING | (self & Self::FLAG))
    }

    /// The same value, converted to another type.
    pub fn now(self, held: Self) -> Self {
        (self - Self::HELD - Self::UNSEEN) | held
    }
}

/// Reads a boolean as Go does.
pub fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Some(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Some(false),
        _ => None,
    }
}

impl Shape {
    pub fn scalar(old: Old, traits: Traits) -> Self {
        Self::Scalar(Scalar {
            old,
            traits,
            origins: ValueSites::default(),
        })
    }

    pub fn text() -> Self {
        Self::scalar(Old::Text, Traits::ANY_TEXT)
    }

    pub fn unknown() -> Self {
        Self::Unknown(ValueSites::default())
    }

    pub fn list(element: Self) -> Self {
        Self::List(element.into())
    }

    pub fn map(named: BTreeMap<String, Self>, others: Self) -> Self {
        let mut extent = Extent::default();
        for inner in named.values().chain([&others]).map(Self::extent) {
            extent = Extent {
                parts: extent.parts.saturating_add(inner.parts),
                depth: extent.depth.max(inner.depth),
            };
        }
        Self::Map(Arc::new(Fields {
            named,
            others,
            any: OnceLock::new(),
            extent,
        }))
    }

    pub fn extent(&self) -> Extent {
        let inner = match self {
            Self::List(element) | Self::Set(element) => element.extent(),
            Self::Map(fields) => fields.extent,
            _ => Extent::default(),
        };
        Extent {
            parts: inner.parts.saturating_add(1),
            depth: inner.depth + 1,
        }
    }

    pub fn of_type(ty: &Type) -> Self {
        match ty {
            Type::Dynamic | Type::Tuple(_) => Self::unknown(),
            Type::String => Self::text(),
            Type::Number => Self::scalar(Old::Text, Traits::NUMBER | Traits::UNBOUNDED),
            Type::Bool => Self::scalar(Old::Text, Traits::BOOL),
            Type::List(element) => Self::list(Self::of_type(element)),
            Type::Set(element) => Self::Set(Self::of_type(element).into()),
            Type::Map(element) => Self::map(BTreeMap::new(), Self::of_type(element)),
            Type::Object(fields) => Self::map(
                fields
                    .iter()
                    .map(|(name, ty)| (name.clone(), Self::of_type(ty)))
                    .collect(),
                Self::Nothing,
            ),
        }
    }

    /// The attribute or nested block `name` of a resource.
    pub fn of_member(block: &Block, name: &str) -> Option<Self> {
        if let Some(attribute) = block.attributes.get(name) {
            return Some(Self::of_type(&attribute.ty));
        }
        let nested = block.block_types.get(name)?;
        let names = nested
            .block
            .attributes
            .keys()
            .chain(nested.block.block_types.keys());
        let members =
            names.filter_map(|name| Some((name.clone(), Self::of_member(&nested.block, name)?)));
        let one = Self::map(members.collect(), Self::Nothing);
        Some(match nested.nesting {
            Nesting::Single | Nesting::Group => one,
            Nesting::List => Self::list(one),
            Nesting::Set => Self::Set(one.into()),
            Nesting::Map => Self::map(BTreeMap::new(), one),
        })
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_) | Self::Set(_))
    }

    pub fn is_undecided(&self) -> bool {
        matches!(self, Self::Unknown(_) | Self::Mixed(_))
    }

    /// Any element of a list or map.
    pub fn element(&self) -> Self {
        match self {
            Self::List(element) | Self::Set(element) => Self::clone(element),
            Self::Map(fields) => {
                let all = || Self::join(fields.named.values().chain([&fields.others]).cloned());
                fields.any.get_or_init(all).clone()
            }
            Self::Nothing => Self::Nothing,
            Self::Mixed(_) => self.clone(),
            Self::Unknown(_) | Self::Scalar(_) => Self::unknown(),
        }
    }

    /// The element of a map under `key`, or any element if the key is not known.
    pub fn field(&self, key: Option<&str>) -> Self {
        match (self, key) {
            (Self::Map(fields), Some(key)) => match fields.named.get(key).unwrap_or(&fields.others)
            {
                // Another source may have the key, with a value like the rest.
                Self::Nothing if !matches!(self.element(), Self::Scalar(_)) => self.element(),
                found => found.clone(),
            },
            _ => self.element(),
        }
    }

    /// The innermost elements of nested lists.
    pub fn flattened(&self) -> Self {
        if self.is_list() {
            self.element().flattened()
        } else {
            self.clone()
        }
    }

    /// The innermost elements of nested lists and maps.
    pub fn innermost(&self) -> Self {
        if self.is_list() || matches!(self, Self::Map(_)) {
            self.element().innermost()
        } else {
            self.clone()
        }
    }

    /// Where the scalars in it were stored.
    pub fn origins(&self) -> ValueSites {
        match self {
            Self::Scalar(Scalar { origins, .. }) | Self::Mixed(origins) => origins.clone(),
            Self::Nothing | Self::Unknown(_) => ValueSites::default(),
            _ => self.element().origins(),
        }
    }

    /// The shape as a scalar, where 0.11 accepts nothing else.
    pub fn to_scalar(&self) -> Scalar {
        let (unseen, origins) = match self {
            Self::Scalar(scalar) => return scalar.clone(),
            Self::Unknown(origins) | Self::Mixed(origins) => (Traits::UNSEEN, origins.clone()),
            _ => (Traits::empty(), ValueSites::default()),
        };
        Scalar {
            old: Old::Text,
            traits: Traits::ANY_TEXT | unseen,
            origins,
        }
    }

    /// Changes the traits of every scalar inside.
    pub fn with_traits(&self, change: &impl Fn(Traits) -> Traits) -> Self {
        self.with_scalars(&|scalar| Scalar {
            traits: change(scalar.traits),
            ..scalar.clone()
        })
    }

    pub fn with_scalars(&self, change: &impl Fn(&Scalar) -> Scalar) -> Self {
        let change = |leaf: &Self| match leaf {
            Self::Scalar(scalar) => Self::Scalar(change(scalar)),
            other => other.clone(),
        };
        self.with_leaves(&change, &mut HashMap::new())
    }

    /// `done` has the maps that are changed already, so that one which is shared stays shared.
    fn with_leaves(
        &self,
        change: &impl Fn(&Self) -> Self,
        done: &mut HashMap<*const Fields, Self>,
    ) -> Self {
        match self {
            Self::List(element) => Self::list(element.with_leaves(change, done)),
            Self::Set(element) => Self::Set(element.with_leaves(change, done).into()),
            Self::Map(fields) => {
                if let Some(changed) = done.get(&Arc::as_ptr(fields)) {
                    return changed.clone();
                }
                let others = fields.others.with_leaves(change, done);
                let named = fields
                    .named
                    .iter()
                    .map(|(key, shape)| (key.clone(), shape.with_leaves(change, done)));
                let changed = Self::map(named.collect(), others);
                if Arc::strong_count(fields) > 1 {
                    done.insert(Arc::as_ptr(fields), changed.clone());
                }
                changed
            }
            leaf => change(leaf),
        }
    }

    /// After a type constraint has made its scalars strings, of which a caller can give any.
    pub fn constrained(&self) -> Self {
        let change = |leaf: &Self| match leaf {
            Self::Scalar(_) => leaf.with_traits(&|traits| traits.stringed() | Traits::UNBOUNDED),
            _ => Self::Nothing,
        };
        self.with_leaves(&change, &mut HashMap::new())
    }

    /// As part of a collection, in which 0.12 may turn a flag into a string to match its neighbours.
    pub fn unifiable(&self) -> Self {
        self.with_traits(&|traits| {
            if traits.contains(Traits::FLAG) {
                traits | Traits::STRING
            } else {
                traits
            }
        })
    }

    /// The shape of a value that may be any of `shapes`. 0.11 allows no list of several kinds, so what is
    /// unknown is taken to be of the kind of the rest.
    pub fn join(shapes: impl IntoIterator<Item = Self>) -> Self {
        let mut seen = HashSet::new();
        let adds_something = |shape: &Self| match shape {
            Self::Nothing => false,
            Self::Map(fields) => seen.insert(Arc::as_ptr(fields)),
            _ => true,
        };
        let mut shapes: Vec<Self> = shapes.into_iter().filter(adds_something).collect();
        if shapes.len() <= 1 {
            return shapes.pop().unwrap_or_default();
        }
        let origins = || ValueSites::join(shapes.iter().map(|shape| shape.to_scalar().origins));
        let all = |is: fn(&Self) -> bool| {
            shapes
                .iter()
                .all(|shape| is(shape) || matches!(shape, Self::Unknown(_)))
        };
        if all(|_| false) {
            Self::Unknown(origins())
        } else if all(|shape| matches!(shape, Self::Scalar(_))) {
            let traits = shapes.iter().fold(Traits::empty(), |traits, shape| {
                traits | shape.to_scalar().traits
            });
            Self::Scalar(Scalar {
                old: Old::Text,
                traits,
                origins: origins(),
            })
        } else if all(Self::is_list) {
            let element = Arc::new(Self::join(shapes.iter().map(Self::element)));
            if shapes.iter().any(|shape| matches!(shape, Self::Set(_))) {
                Self::Set(element)
            } else {
                Self::List(element)
            }
        } else if all(|shape| matches!(shape, Self::Map(_))) {
            Self::join_maps(&shapes)
        } else {
            Self::Mixed(ValueSites::join(shapes.iter().map(Self::origins)))
        }
    }

    fn join_maps(shapes: &[Self]) -> Self {
        let mut named: BTreeMap<&str, Vec<Self>> = BTreeMap::new();
        let mut others = Vec::new();
        for shape in shapes {
            let Self::Map(fields) = shape else {
                others.push(shape.element());
                continue;
            };
            others.push(fields.others.clone());
            fields
                .named
                .iter()
                .for_each(|(key, shape)| named.entry(key).or_default().push(shape.clone()));
        }
        let others = Self::join(others);
        let join = |shapes: Vec<Self>| Self::join(shapes.into_iter().chain([others.clone()]));
        Self::map(
            named
                .into_iter()
                .map(|(key, shapes)| (key.to_owned(), join(shapes)))
                .collect(),
            others.clone(),
        )
    }

    /// The type constraint that admits it, if one does without changing it.
    pub fn constraint(&self) -> Option<String> {
        match self {
            Self::Scalar(_) => Some("string".to_owned()),
            Self::List(_) | Self::Set(_) => Some(format!("list({})", self.element().constraint()?)),
            Self::Map(_) => Some(format!("map({})", self.element().constraint()?)),
            Self::Nothing | Self::Unknown(_) | Self::Mixed(_) => None,
        }
    }
}
