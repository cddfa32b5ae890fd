//! The places at which a module uses the instances of resources.

use crate::propose::upgrade::paths::names_in;
use crate::state::Mode;
use crate::syntax::Span;
use crate::syntax::hcl2::{Name, TraversalStep};

/// One place at which an attribute is read.
pub struct Read {
    pub mode: Mode,
    pub type_name: String,
    /// The whole traversal.
    pub whole: Span,
    /// `.name` or `["name"]`. What stands before it gives the instance.
    pub step: Span,
    /// The attribute's name, and the names that follow it.
    pub path: Vec<Name>,
    pub splat: Option<Splat>,
}

/// A place where whole instances go into something through which their reads cannot be followed.
pub struct Escape {
    pub mode: Mode,
    pub type_name: String,
    pub span: Span,
    /// The only attribute that is read there, if that is known.
    pub attribute: Option<String>,
}

#[derive(Default)]
pub struct Uses {
    pub reads: Vec<Read>,
    pub escapes: Vec<Escape>,
}

/// The instances are many, and the attribute is read from each.
#[derive(Clone, Copy)]
pub struct Splat {
    /// Where the steps that apply to each instance end.
    pub end: usize,
}

impl Read {
    pub(super) fn new(
        mode: Mode,
        type_name: String,
        whole: Span,
        steps: &[TraversalStep],
        position: usize,
        source: &str,
    ) -> Option<Self> {
        let (first, step) = match &steps[position] {
            TraversalStep::Attribute(name) => (
                name.clone(),
                Span::new(source[..name.span.start].rfind('.')?, name.span.end),
            ),
            TraversalStep::Index(key) => {
                let end = key.span.end + source[key.span.end..].find(']')? + 1;
                let name = Name {
                    text: key.as_text()?.to_owned(),
                    span: key.span,
                };
                (name, Span::new(source[..key.span.start].rfind('[')?, end))
            }
            TraversalStep::Splat => return None,
        };
        let after = &steps[position + 1..];
        let has_splat = steps[..position]
            .iter()
            .any(|step| matches!(step, TraversalStep::Splat));
        // After the old `.*`, an index applies to the resulting list. After `[*]` it applies to each element.
        let end = if source[whole.start..step.start].contains(".*") {
            after
                .iter()
                .map_while(TraversalStep::name)
                .last()
                .map_or(step.end, |name| name.span.end)
        } else {
            whole.end
        };
        Some(Self {
            mode,
            type_name,
            whole,
            step,
            path: std::iter::once(first)
                .chain(names_in(after).cloned())
                .collect(),
            splat: has_splat.then_some(Splat { end }),
        })
    }
}
