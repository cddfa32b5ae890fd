//! The type of a value, with what is known of each scalar in it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use super::facts::{LegacyType, ValueFacts};
use super::sites::ValueSites;
use crate::config::schema::Block;
use crate::config::schema::{Nesting, Type};

#[derive(Clone, Debug)]
pub struct Scalar {
    pub legacy: LegacyType,
    pub facts: ValueFacts,
    pub sites: ValueSites,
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

impl Shape {
    pub fn scalar(legacy: LegacyType, facts: ValueFacts) -> Self {
        Self::Scalar(Scalar {
            legacy,
            facts,
            sites: ValueSites::default(),
        })
    }

    pub fn text() -> Self {
        Self::scalar(LegacyType::Text, ValueFacts::ANY_TEXT)
    }

    pub fn bool() -> Self {
        Self::scalar(LegacyType::Bool, ValueFacts::BOOL)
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
            Type::Number => {
                Self::scalar(LegacyType::Text, ValueFacts::NUMBER | ValueFacts::UNBOUNDED)
            }
            Type::Bool => Self::scalar(LegacyType::Text, ValueFacts::BOOL),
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

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Scalar(_))
    }

    pub fn may_be_list(&self) -> bool {
        self.is_list() || self.is_undecided()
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
    pub fn sites(&self) -> ValueSites {
        match self {
            Self::Scalar(Scalar { sites, .. }) | Self::Mixed(sites) => sites.clone(),
            Self::Nothing | Self::Unknown(_) => ValueSites::default(),
            _ => self.element().sites(),
        }
    }

    /// The shape as a scalar, where 0.11 accepts nothing else.
    pub fn to_scalar(&self) -> Scalar {
        let (unseen, sites) = match self {
            Self::Scalar(scalar) => return scalar.clone(),
            Self::Unknown(sites) | Self::Mixed(sites) => (ValueFacts::UNSEEN, sites.clone()),
            _ => (ValueFacts::empty(), ValueSites::default()),
        };
        Scalar {
            legacy: LegacyType::Text,
            facts: ValueFacts::ANY_TEXT | unseen,
            sites,
        }
    }

    /// Changes the facts of every scalar inside.
    pub fn with_facts(&self, change: &impl Fn(ValueFacts) -> ValueFacts) -> Self {
        self.with_scalars(&|scalar| Scalar {
            facts: change(scalar.facts),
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
            Self::Scalar(_) => leaf.with_facts(&|facts| facts.as_string() | ValueFacts::UNBOUNDED),
            _ => Self::Nothing,
        };
        self.with_leaves(&change, &mut HashMap::new())
    }

    /// As part of a collection, in which 0.12 may turn a bare boolean into a string to match its neighbours.
    pub fn unifiable(&self) -> Self {
        self.with_facts(&|facts| {
            if facts.contains(ValueFacts::BARE_BOOL) {
                facts | ValueFacts::STRING
            } else {
                facts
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
        let sites = || ValueSites::join(shapes.iter().map(|shape| shape.to_scalar().sites));
        let all = |is: fn(&Self) -> bool| {
            shapes
                .iter()
                .all(|shape| is(shape) || matches!(shape, Self::Unknown(_)))
        };
        if all(|_| false) {
            Self::Unknown(sites())
        } else if all(|shape| matches!(shape, Self::Scalar(_))) {
            let facts = shapes.iter().fold(ValueFacts::empty(), |facts, shape| {
                facts | shape.to_scalar().facts
            });
            Self::Scalar(Scalar {
                legacy: LegacyType::Text,
                facts,
                sites: sites(),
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
            Self::Mixed(ValueSites::join(shapes.iter().map(Self::sites)))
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
            for (key, shape) in &fields.named {
                named.entry(key).or_default().push(shape.clone());
            }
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

    /// Whether a type constraint such as `list(string)` admits it without changing it.
    pub fn has_constraint(&self) -> bool {
        self.innermost().is_scalar()
    }
}
