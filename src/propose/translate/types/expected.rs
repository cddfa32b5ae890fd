//! What the place in which a value stands expects of it.

use crate::config::schema::Type;

/// What 0.11 makes of a string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StringMode {
    Interpolated,
    /// Defaults, backends and variable files are taken as they stand.
    Literal,
    /// A description: literal, and its blanks do not matter.
    Prose,
    /// Interpolated, and the result is a template for a provider whose language changes.
    YieldsTemplate,
    /// Such a template, whose names are the `vars` of a `template_file`.
    ProviderTemplate,
}

impl StringMode {
    pub fn interpolates(self) -> bool {
        !matches!(self, Self::Literal | Self::Prose)
    }
}

/// Where a value goes.
#[derive(Clone, Copy)]
pub enum ExpectedType<'a> {
    /// To a local value, a variable or a child module's output, to be used later.
    Stored,
    StoredList,
    StoredMap,
    /// To a root module's output.
    Published,
    /// Into a map of such an output.
    PublishedEntry,
    /// To `count`.
    Count,
    /// To an argument of this type.
    Typed(&'a Type),
    /// To a variable without a type, in a module that is in 0.12's dialect.
    Untyped,
    /// To such a variable that defaults to a boolean.
    UntypedBoolean,
    /// To an argument whose type is not known.
    Unchecked,
}

impl ExpectedType<'_> {
    pub fn is_list(self) -> bool {
        matches!(
            self,
            Self::StoredList | Self::Typed(Type::List(_) | Type::Set(_))
        )
    }

    pub fn is_map(self) -> bool {
        matches!(
            self,
            Self::StoredMap | Self::Typed(Type::Map(_) | Type::Object(_))
        )
    }

    /// Where an element of the value goes.
    pub fn inner(self, key: &str) -> Self {
        match self {
            Self::Stored | Self::StoredList | Self::StoredMap => Self::Stored,
            Self::Published | Self::PublishedEntry => Self::PublishedEntry,
            Self::Typed(Type::List(element) | Type::Set(element) | Type::Map(element)) => {
                Self::Typed(element)
            }
            Self::Typed(Type::Object(fields)) => {
                fields.get(key).map_or(Self::Unchecked, Self::Typed)
            }
            Self::Untyped => Self::Untyped,
            Self::Typed(_) | Self::Count | Self::UntypedBoolean | Self::Unchecked => {
                Self::Unchecked
            }
        }
    }
}
