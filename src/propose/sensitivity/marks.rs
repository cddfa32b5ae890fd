//! Which parts of a value are sensitive.

use std::collections::BTreeMap;

use crate::config::schema;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Sensitivity {
    #[default]
    None,
    Whole,
    /// An object's fields that have any.
    Fields(BTreeMap<String, Sensitivity>),
    /// A collection's elements, taken together.
    Elements(Box<Sensitivity>),
}

impl Sensitivity {
    pub fn fields(fields: impl IntoIterator<Item = (String, Self)>) -> Self {
        let mut marked = BTreeMap::<String, Self>::new();
        for (name, sensitivity) in fields
            .into_iter()
            .filter(|(_, sensitivity)| *sensitivity != Self::None)
        {
            let merged = marked.remove(&name).unwrap_or_default().or(sensitivity);
            marked.insert(name, merged);
        }
        if marked.is_empty() {
            Self::None
        } else {
            Self::Fields(marked)
        }
    }

    pub fn collection(self) -> Self {
        if self == Self::None {
            self
        } else {
            Self::Elements(self.into())
        }
    }

    /// That of anything computed from all of the value.
    pub fn spread(self) -> Self {
        if self == Self::None {
            self
        } else {
            Self::Whole
        }
    }

    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, either) | (either, Self::None) => either,
            (Self::Fields(a), Self::Fields(b)) => Self::fields(a.into_iter().chain(b)),
            (Self::Elements(a), Self::Elements(b)) => a.or(*b).collection(),
            _ => Self::Whole,
        }
    }

    /// That of the field `key`, or of any element.
    pub fn at(self, key: Option<&str>) -> Self {
        match (self, key) {
            (Self::Fields(mut fields), Some(key)) => fields.remove(key).unwrap_or_default(),
            (Self::Fields(fields), None) => fields.into_values().fold(Self::None, Self::or),
            (Self::Elements(element), _) => *element,
            (whole, _) => whole,
        }
    }

    pub fn of_schema(block: &schema::Block) -> Self {
        let flagged = block
            .attributes
            .iter()
            .filter(|(_, attribute)| attribute.sensitive);
        let nested = block.block_types.iter().map(|(name, nested)| {
            let inner = Self::of_schema(&nested.block);
            let is_one = matches!(
                nested.nesting,
                schema::Nesting::Single | schema::Nesting::Group
            );
            (
                name.clone(),
                if is_one { inner } else { inner.collection() },
            )
        });
        Self::fields(
            flagged
                .map(|(name, _)| (name.clone(), Self::Whole))
                .chain(nested),
        )
    }
}
