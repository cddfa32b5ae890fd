//! What a block may hold.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::shape::Shape;
use crate::config::Schemas;
use crate::config::schema::Block;
use crate::config::schema::{NestedBlock, Nesting, Type};
use crate::state::Mode;

/// What Terraform itself provides. Provisioners and `connection` are listed as resources.
static BUILT_IN: LazyLock<Schemas> = LazyLock::new(|| {
    let mut schemas = Schemas::default();
    let json = include_str!("../../../../assets/builtin-schemas.json");
    schemas
        .add("terraform", json)
        .expect("the embedded schemas are valid");
    schemas
});

#[derive(Clone, Copy)]
pub enum Schema<'s> {
    Provided(&'s Block),
    /// Seen in the state, so some members may be missing.
    Observed(&'s Block),
    /// An argument of objects, which 0.12 lets be written as blocks.
    Object(&'s BTreeMap<String, Type>),
}

#[derive(Clone, Copy)]
pub enum Member<'s> {
    Argument(&'s Type),
    Blocks { schema: Schema<'s>, labels: usize },
}

impl<'s> Schema<'s> {
    pub fn built_in(mode: Mode, name: &str) -> Option<Schema<'static>> {
        BUILT_IN.resource(mode, name).map(Schema::Provided)
    }

    pub fn member(self, name: &str) -> Option<Member<'s>> {
        let of_type = |ty: &'s Type| match ty {
            Type::List(element) | Type::Set(element) => match &**element {
                Type::Object(fields) => Member::Blocks {
                    schema: Self::Object(fields),
                    labels: 0,
                },
                _ => Member::Argument(ty),
            },
            _ => Member::Argument(ty),
        };
        let (block, kind): (_, fn(&'s Block) -> Self) = match self {
            Self::Object(fields) => return fields.get(name).map(of_type),
            Self::Provided(block) => (block, Self::Provided),
            Self::Observed(block) => (block, Self::Observed),
        };
        let blocks = |nested: &'s NestedBlock| Member::Blocks {
            schema: kind(&nested.block),
            labels: usize::from(nested.nesting == Nesting::Map),
        };
        block
            .block_types
            .get(name)
            .map(blocks)
            .or_else(|| block.attributes.get(name).map(|a| of_type(&a.ty)))
    }

    /// The names that a configuration may set.
    pub fn settable(self) -> Vec<&'s str> {
        match self {
            Self::Object(fields) => fields.keys().map(String::as_str).collect(),
            Self::Provided(block) | Self::Observed(block) => {
                let arguments = block
                    .attributes
                    .iter()
                    .filter(|(_, a)| !a.computed || a.optional);
                arguments
                    .map(|(name, _)| name)
                    .chain(block.block_types.keys())
                    .map(String::as_str)
                    .collect()
            }
        }
    }

    pub fn shape_of(self, name: &str) -> Option<Shape> {
        match self {
            Self::Provided(block) | Self::Observed(block) => Shape::of_member(block, name),
            Self::Object(fields) => fields.get(name).map(Shape::of_type),
        }
    }
}
