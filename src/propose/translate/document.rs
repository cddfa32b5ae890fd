//! The tree of a translated file: statements for the native syntax, and edits for JSON.

use super::expr::TypedExpr;
use super::sequence::Sequence;
use crate::propose::source_map::Mapping;
use crate::syntax::Span;

pub enum Document {
    Native(Sequence<Statement>),
    /// A JSON file is edited in place, which keeps its layout.
    Json(Vec<JsonEdit>),
}

pub enum Statement {
    Argument {
        name: String,
        value: TypedExpr,
        /// A comment of ours for the end of the line.
        note: Option<&'static str>,
        source: Option<Span>,
    },
    Block {
        kind: String,
        labels: Vec<Label>,
        body: Sequence<Statement>,
        source: Option<Span>,
    },
    /// The author's lines, turned into comments.
    CommentedOut(Vec<String>),
    /// Comments, each on a line, and the statement below them.
    Commented(Vec<String>, Box<Statement>),
    /// Statements that come from one item, with empty lines between them.
    Several(Vec<Statement>),
    /// A statement with empty lines around it.
    SetApart(Box<Statement>),
    /// A top-level block that is simplified and printed already. Its text takes far less memory than its tree.
    Printed {
        text: String,
        mappings: Vec<Mapping>,
    },
}

/// Turns a top-level block into `Statement::Printed`, as soon as it is lowered.
pub type Finish<'a> = &'a dyn Fn(Statement) -> Statement;

pub struct Label {
    pub name: String,
    pub source: Option<Span>,
}

impl Statement {
    /// An argument that the author did not write.
    pub fn argument(name: impl Into<String>, value: TypedExpr) -> Self {
        Self::Argument {
            name: name.into(),
            value,
            note: None,
            source: None,
        }
    }

    /// A block that the author did not write.
    pub fn block(kind: &str, body: Sequence<Self>) -> Self {
        Self::Block {
            kind: kind.to_owned(),
            labels: Vec::new(),
            body,
            source: None,
        }
    }

    pub fn several(mut statements: Vec<Self>) -> Option<Self> {
        if statements.len() > 1 {
            Some(Self::Several(statements))
        } else {
            statements.pop()
        }
    }

    /// The statements directly inside this one.
    pub fn children_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Block { body, .. } => body.nodes_mut().collect(),
            Self::Commented(_, inner) | Self::SetApart(inner) => vec![inner],
            Self::Several(statements) => statements.iter_mut().collect(),
            Self::Argument { .. } | Self::CommentedOut(_) | Self::Printed { .. } => Vec::new(),
        }
    }

    pub fn below(self, comments: Vec<String>) -> Self {
        Self::Commented(comments, Box::new(self))
    }

    pub fn set_apart(self) -> Self {
        Self::SetApart(Box::new(self))
    }
}

pub enum JsonEdit {
    /// Gives a value anew, unless it is that already.
    Replace(Span, Json),
    /// Replaces a key and its value.
    ReplaceMember(Span, &'static str, Json),
    /// Gives a key the text of `new`, unless it has that already.
    Rename {
        span: Span,
        old: String,
        new: Json,
    },
    /// Adds members at the start of an object, laid out as its first one is.
    Insert {
        start: usize,
        first_member: Option<usize>,
        members: Vec<(String, Json)>,
    },
    OpenList(usize),
    CloseList(usize),
    Remove(Span),
}

pub enum Json {
    Null,
    String(String),
    /// A constant where strings are not interpolated.
    Literal(TypedExpr),
    /// A number or boolean as itself, and anything else as a template.
    Value(TypedExpr),
    /// A string that holds the expression as a template.
    Template(TypedExpr),
    /// A string that is one interpolation, whatever the expression is.
    Interpolation(TypedExpr),
    /// A keyword, type or reference, as a string without `${`.
    Word(TypedExpr),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}
