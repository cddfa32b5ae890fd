//! The arguments, attributes and nested blocks of a schema, seen alike.

use std::collections::BTreeMap;

use crate::config::schema::{Block, Nesting, Type};

/// What has members.
#[derive(Clone, Copy)]
pub enum Inside<'a> {
    Block(&'a Block),
    /// The objects of an attribute. Terraform also takes these as blocks.
    Fields(&'a BTreeMap<String, Type>),
}

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub shape: Shape,
    pub is_block: bool,
    pub is_required: bool,
    pub is_read_only: bool,
    pub most: Option<u64>,
    /// The provider's own words, which may be empty.
    pub deprecation: Option<&'a str>,
    pub inside: Option<Inside<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Shape {
    #[strum(to_string = "a string")]
    String,
    #[strum(to_string = "a number")]
    Number,
    #[strum(to_string = "a boolean")]
    Bool,
    #[strum(to_string = "a list")]
    List,
    #[strum(to_string = "a set")]
    Set,
    #[strum(to_string = "a map or object")]
    Map,
    #[strum(to_string = "any value")]
    Any,
}

impl<'a> Inside<'a> {
    pub fn get(self, name: &str) -> Option<Member<'a>> {
        let block = match self {
            Self::Fields(fields) => return Some(Member::of_type(fields.get(name)?)),
            Self::Block(block) => block,
        };
        if let Some(attribute) = block.attributes.get(name) {
            return Some(Member {
                is_required: attribute.required,
                is_read_only: !attribute.required && !attribute.optional,
                deprecation: attribute
                    .deprecated
                    .then_some(&attribute.deprecation_message),
                ..Member::of_type(&attribute.ty)
            });
        }
        let nested = block.block_types.get(name)?;
        Some(Member {
            shape: match nested.nesting {
                Nesting::List => Shape::List,
                Nesting::Set => Shape::Set,
                Nesting::Single | Nesting::Group | Nesting::Map => Shape::Map,
            },
            is_block: true,
            is_required: nested.min_items > 0,
            is_read_only: false,
            most: nested.max_items,
            deprecation: nested
                .block
                .deprecated
                .then_some(&nested.block.deprecation_message),
            inside: Some(Self::Block(&nested.block)),
        })
    }

    /// The member at a dotted path.
    pub fn at(self, path: &str) -> Option<Member<'a>> {
        match path.split_once('.') {
            Some((first, rest)) => self.get(first)?.inside?.at(rest),
            None => self.get(path),
        }
    }

    pub fn names(self) -> Vec<&'a String> {
        match self {
            Self::Block(block) => block
                .attributes
                .keys()
                .chain(block.block_types.keys())
                .collect(),
            Self::Fields(fields) => fields.keys().collect(),
        }
    }
}

impl<'a> Member<'a> {
    fn of_type(ty: &'a Type) -> Self {
        let (shape, element) = match ty {
            Type::String => (Shape::String, ty),
            Type::Number => (Shape::Number, ty),
            Type::Bool => (Shape::Bool, ty),
            Type::List(element) => (Shape::List, &**element),
            Type::Set(element) => (Shape::Set, &**element),
            Type::Tuple(_) => (Shape::List, ty),
            Type::Map(_) | Type::Object(_) => (Shape::Map, ty),
            Type::Dynamic => (Shape::Any, ty),
        };
        Self {
            shape,
            is_block: false,
            is_required: false,
            is_read_only: false,
            most: None,
            deprecation: None,
            inside: match element {
                Type::Object(fields) => Some(Inside::Fields(fields)),
                _ => None,
            },
        }
    }

    /// Whether it may be written as nested blocks.
    pub fn takes_blocks(&self) -> bool {
        self.is_block || self.inside.is_some() && self.shape != Shape::Map
    }
}

impl Shape {
    pub fn is_scalar(self) -> bool {
        matches!(self, Self::String | Self::Number | Self::Bool)
    }

    /// Whether Terraform converts the one to the other, for suitable values.
    pub fn converts_to(self, other: Self) -> bool {
        let is_sequence = |shape| matches!(shape, Self::List | Self::Set);
        self == other
            || self == Self::Any
            || other == Self::Any
            || self.is_scalar() && other.is_scalar()
            || is_sequence(self) && is_sequence(other)
    }
}
