//! Compares what a module writes and reads with the schemas before and after an upgrade.

use super::course::Subject;
use super::members::{Inside, Member, Shape};
use super::objects::Read;
use super::paths::{Nested, has, nested};
use crate::propose::check::Document;
use crate::syntax::Span;
use crate::syntax::hcl2::{Block, Expr, Kind, Name};

/// The names that Terraform itself takes at the top of a resource or a data source.
const OF_RESOURCES: [&str; 7] = [
    "connection",
    "count",
    "depends_on",
    "for_each",
    "lifecycle",
    "provider",
    "provisioner",
];
const OF_PROVIDERS: [&str; 3] = ["alias", "for_each", "version"];

pub struct Difference<'a> {
    pub span: Span,
    /// Empty for the whole type.
    pub path: String,
    pub problem: Problem<'a>,
}

pub enum Problem<'a> {
    Removed,
    /// With the provider's own words, which may be empty.
    Deprecated(&'a str),
    Retyped {
        from: Shape,
        to: Shape,
        is_error: bool,
    },
    IsBlock,
    IsArgument,
    AtMost(u64),
    Required,
    ReadOnly,
}

impl Problem<'_> {
    /// Whether the new provider rejects the configuration.
    pub fn is_error(&self) -> bool {
        !matches!(
            self,
            Self::Deprecated(_)
                | Self::Retyped {
                    is_error: false,
                    ..
                }
        )
    }
}

/// A place in both schemas.
#[derive(Clone, Copy)]
struct Both<'a> {
    old: Option<Inside<'a>>,
    new: Inside<'a>,
}

struct Comparison<'a, 'd> {
    document: &'d Document,
    found: Vec<Difference<'a>>,
}

/// `others` are the blocks that override this one, or that it overrides.
pub fn in_block<'a>(
    document: &Document,
    block: &Block,
    subject: &Subject<'a>,
    others: &[&Block],
) -> Vec<Difference<'a>> {
    let mut comparison = Comparison {
        document,
        found: Vec::new(),
    };
    let header = block.labels.first().unwrap_or(&block.kind).span;
    let Some(schema) = subject.new_schema() else {
        if subject.upgrade.has_new_schema() && subject.resource.is_some() {
            comparison.add(header, "", Problem::Removed);
        }
        return comparison.found;
    };
    if schema.deprecated {
        comparison.add(header, "", Problem::Deprecated(&schema.deprecation_message));
    }
    let both = Both {
        old: subject.old_schema().map(Inside::Block),
        new: Inside::Block(schema),
    };
    let own: &[&str] = if subject.resource.is_some() {
        &OF_RESOURCES
    } else {
        &OF_PROVIDERS
    };
    comparison.compare(block, both, "", own);
    // A provider block with nothing of the provider's in it stands for one that the caller passes.
    let is_proxy =
        subject.resource.is_none() && both.new.names().iter().all(|name| !has(&block.body, name));
    if !document.is_override() && !is_proxy {
        comparison.require(header, &[&[block], others].concat(), both, "");
    }
    comparison.found
}

/// Whether a resource that has just been written suits the new schema, whatever the old one had.
pub fn is_valid(document: &Document, block: &Block, subject: &Subject) -> bool {
    let Some(schema) = subject.new_schema() else {
        return !subject.upgrade.has_new_schema();
    };
    let (mut comparison, both) = (
        Comparison {
            document,
            found: Vec::new(),
        },
        Both {
            old: None,
            new: Inside::Block(schema),
        },
    );
    comparison.compare(block, both, "", &OF_RESOURCES);
    comparison.require(block.kind.span, &[block], both, "");
    comparison
        .found
        .iter()
        .all(|difference| !difference.problem.is_error())
}

impl<'a> Comparison<'a, '_> {
    fn add(&mut self, span: Span, path: &str, problem: Problem<'a>) {
        self.found.push(Difference {
            span,
            path: path.to_owned(),
            problem,
        });
    }

    /// The member before and after, unless it is gone. Reports that, and a deprecation.
    fn member(
        &mut self,
        name: &Name,
        both: Both<'a>,
        path: &str,
    ) -> Option<(Option<Member<'a>>, Member<'a>)> {
        let Some(new) = both.new.get(&name.text) else {
            self.add(name.span, path, Problem::Removed);
            return None;
        };
        if let Some(message) = new.deprecation {
            self.add(name.span, path, Problem::Deprecated(message));
        }
        Some((both.old.and_then(|old| old.get(&name.text)), new))
    }

    fn compare(&mut self, block: &Block, both: Both<'a>, prefix: &str, skipped: &[&str]) {
        for argument in &block.body.attributes {
            if !skipped.contains(&&*argument.name.text) {
                self.compare_value(&argument.name, &argument.value, both, prefix);
            }
        }
        for inner in block.body.blocks.iter().map(Nested::of) {
            let (name, path) = (inner.name, format!("{prefix}{}", inner.name.text));
            if skipped.contains(&&*name.text) {
                continue;
            }
            let Some((old, new)) = self.member(name, both, &path) else {
                continue;
            };
            let Some(inside) = new.inside.filter(|_| new.takes_blocks()) else {
                self.add(name.span, &path, Problem::IsArgument);
                continue;
            };
            let same = nested(&block.body, &name.text);
            let plain = same.iter().filter(|other| other.for_each.is_none());
            if new.is_read_only {
                self.add(name.span, &path, Problem::ReadOnly);
            } else if let Some(most) = new.most
                && plain
                    .skip(most as usize)
                    .any(|other| std::ptr::eq(other.whole, inner.whole))
            {
                self.add(name.span, &path, Problem::AtMost(most));
            }
            let (both, prefix) = (
                Both {
                    old: old.and_then(|old| old.inside),
                    new: inside,
                },
                format!("{path}."),
            );
            self.compare(inner.content, both, &prefix, &[]);
            self.require(name.span, &[inner.content], both, &prefix);
        }
    }

    fn compare_value(&mut self, name: &Name, value: &Expr, both: Both<'a>, prefix: &str) {
        let path = format!("{prefix}{}", name.text);
        // JSON has its nested and `dynamic` blocks as values.
        let is_json = self.document.is_json();
        if is_json && ["dynamic", "//"].contains(&&*name.text) {
            return;
        }
        let Some((old, new)) = self.member(name, both, &path) else {
            return;
        };
        if new.is_read_only {
            self.add(name.span, &path, Problem::ReadOnly);
        } else if new.is_block && !is_json {
            self.add(name.span, &path, Problem::IsBlock);
        } else if let Some(old) = old
            && let Some(is_error) = misfit(value, old.shape, new.shape)
        {
            self.add(
                name.span,
                &path,
                Problem::Retyped {
                    from: old.shape,
                    to: new.shape,
                    is_error,
                },
            );
        }
        let Some(inside) = new.inside else { return };
        let both = Both {
            old: old.and_then(|old| old.inside),
            new: inside,
        };
        for (key, value) in value.elements().iter().flat_map(Expr::entries) {
            // Terraform drops the attributes of an object that its type lacks.
            if let Some(text) = key
                .as_text()
                .filter(|text| new.is_block || inside.get(text).is_some())
            {
                let name = Name {
                    text: text.to_owned(),
                    span: key.span,
                };
                self.compare_value(&name, value, both, &format!("{path}."));
            }
        }
    }

    /// Reports what has become required, and none of `blocks` has.
    fn require(&mut self, span: Span, blocks: &[&Block], both: Both<'a>, prefix: &str) {
        let is_required =
            |inside: Inside, name| inside.get(name).is_some_and(|member| member.is_required);
        for name in both.new.names() {
            if is_required(both.new, name)
                && !both.old.is_some_and(|old| is_required(old, name))
                && blocks
                    .iter()
                    .all(|block| !has(&block.body, name) && block.body.get("dynamic").is_none())
            {
                self.add(span, &format!("{prefix}{name}"), Problem::Required);
            }
        }
    }
}

/// Whether a value is sure not to fit an argument's new type. `None` if it is sure to fit.
fn misfit(value: &Expr, from: Shape, to: Shape) -> Option<bool> {
    if from == to || from.converts_to(to) && (!to.is_scalar() || to == Shape::String) {
        return None;
    }
    let fits = match (&value.kind, to) {
        (Kind::Scalar(scalar), _) if scalar.is_null() => true,
        (Kind::Scalar(scalar), Shape::Number) => scalar.is_number(),
        (Kind::Scalar(scalar), Shape::Bool) => scalar.is_boolean(),
        (Kind::Text(text), Shape::Number) => text.parse::<f64>().is_ok(),
        (Kind::Text(text), Shape::Bool) => ["true", "false", "1", "0"].contains(&&**text),
        (Kind::Scalar(_) | Kind::Text(_) | Kind::Template(_), _) if !to.is_scalar() => false,
        (Kind::Scalar(_) | Kind::Text(_) | Kind::Template(_), Shape::String) => true,
        (Kind::List(_), _) => Shape::List.converts_to(to),
        (Kind::Object(_), _) => to == Shape::Map,
        // It may have been written for the new type already, so the plan has to tell.
        _ => return Some(false),
    };
    (!fits).then_some(true)
}

/// What has become of the attribute that is read.
pub fn in_read<'a>(read: &Read, subject: &Subject<'a>) -> Option<Difference<'a>> {
    let (mut old, mut new) = (
        subject.old_schema().map(Inside::Block),
        Inside::Block(subject.new_schema()?),
    );
    let mut path = Vec::new();
    for name in &read.path {
        path.push(&*name.text);
        let before = old.and_then(|old| old.get(&name.text));
        let found = |problem| {
            Some(Difference {
                span: name.span,
                path: path.join("."),
                problem,
            })
        };
        let Some(after) = new.get(&name.text) else {
            return found(Problem::Removed);
        };
        if let Some(message) = after.deprecation {
            return found(Problem::Deprecated(message));
        }
        // A list that has become a set is wrapped by the rule before.
        if let Some(Member { shape: from, .. }) = before
            && from != after.shape
            && (from, after.shape) != (Shape::List, Shape::Set)
        {
            return found(Problem::Retyped {
                from,
                to: after.shape,
                is_error: false,
            });
        }
        (old, new) = (before.and_then(|before| before.inside), after.inside?);
    }
    None
}
