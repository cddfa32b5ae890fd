//! Each idiom, and what takes its place.

use super::counts::{self, Limit};
use super::declarations::{Declarations, Written, split_reference, whole_reference};
use crate::config::schema::Type;
use crate::syntax::hcl2::{Expr, Kind, TraversalStep};
use crate::version::{Constraint, Release, Version};

#[derive(Clone, Copy)]
pub enum Idiom {
    OnlyInterpolation,
    FirstOrDefault,
    Format,
    Index,
}

impl Idiom {
    /// A finding's message and remedy.
    pub fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::OnlyInterpolation => (
                "a string holds nothing but one interpolation",
                "Changed to the expression itself.",
            ),
            Self::FirstOrDefault => (
                "a list stands in for a resource that may be absent",
                "Changed to try(…).",
            ),
            Self::Format => (
                "format() only inserts text",
                "Changed to a template, or to the value itself.",
            ),
            Self::Index => (
                "element() or lookup() does no more than an index",
                "Changed to an index.",
            ),
        }
    }
}

/// A part of a replacement.
pub enum Piece<'a> {
    New(String),
    /// An expression of the author's, in which idioms are replaced too.
    Kept(&'a Expr),
}

/// What surrounds an expression.
#[derive(Clone, Copy, Default)]
pub struct Surroundings<'a> {
    /// The `count` that `count.index` is below.
    pub count: Option<&'a Expr>,
    /// Whether its value can reach a `count` or a `for_each`.
    pub may_reach_count: bool,
    /// Whether it is inside `try` or `can`, where an error is a result.
    pub is_caught: bool,
    /// Whether it is somewhere inside a template.
    pub is_in_template: bool,
    /// Whether it is an interpolation of a longer template, which converts it to text.
    pub becomes_text: bool,
    /// Whether it is an outcome of a conditional whose other outcome is a number or a boolean. Its type then converts
    /// that one, even while it fails or is unknown.
    pub converts_other_outcome: bool,
}

impl Surroundings<'_> {
    /// Those of an expression inside this one.
    pub fn of_part(self) -> Self {
        Self {
            becomes_text: false,
            converts_other_outcome: false,
            ..self
        }
    }
}

/// An expression that may be an idiom.
pub struct Candidate<'a> {
    pub module: &'a Declarations<'a>,
    pub value: Written<'a>,
    pub around: Surroundings<'a>,
}

/// `resource[*].attribute`, for a resource with a `count`.
struct Splat<'a> {
    resource: String,
    attribute: &'a str,
    count: Written<'a>,
}

impl<'a> Candidate<'a> {
    pub fn replacement(&self) -> Option<(Idiom, Vec<Piece<'a>>)> {
        if let Some(inner) = self.only_interpolation() {
            return Some((Idiom::OnlyInterpolation, vec![Piece::Kept(inner)]));
        }
        if self.around.is_caught || self.around.converts_other_outcome {
            return None;
        }
        if let Some(pieces) = self.first_or_default().or_else(|| self.joined_instance()) {
            // An unknown result of `try` has no type, so `length(flatten([try(…)]))` would be unknown too.
            let may_try = self.has_try() && !self.around.may_reach_count;
            return may_try.then_some((Idiom::FirstOrDefault, pieces));
        }
        if let Some(pieces) = self.format() {
            return Some((Idiom::Format, pieces));
        }
        Some((Idiom::Index, self.element().or_else(|| self.lookup())?))
    }

    /// `"${x}"`
    fn only_interpolation(&self) -> Option<&'a Expr> {
        match &self.value.expr.kind {
            Kind::Template(parts) if parts.len() == 1 && self.value.text().starts_with("\"${") => {
                parts.first()
            }
            _ => None,
        }
    }

    /// `element(concat(x[*].id, [""]), 0)`. The instances form a tuple, so `concat` converts no element.
    fn first_or_default(&self) -> Option<Vec<Piece<'a>>> {
        let (list, index) = match (&self.value.expr.kind, self.value.arguments_of("element")) {
            (_, Some([list, index])) => (list, index),
            (Kind::Traversal(list, steps), _) => match &steps[..] {
                [TraversalStep::Index(index)] => (&**list, index),
                _ => return None,
            },
            _ => return None,
        };
        let list = self.value.with(list);
        // With more lists, `coalescelist` makes the result sensitive if any of them is.
        let coalesced = list.arguments_of("coalescelist").filter(|it| it.len() == 2);
        let (last, splats) = list.arguments_of("concat").or(coalesced)?.split_last()?;
        let splats = Vec::from_iter(
            splats
                .iter()
                .flat_map(|list| self.first_with_elements(list)),
        );
        if splats.is_empty() || self.value.with(index).whole_number() != Some(0) {
            return None;
        }
        let default = self.only_constant_in(last)?;
        let line_end = self.value.document.source.line_end();
        let indent = self.value.document.indent(self.value.expr.span.start);
        let (start, between, end) = if splats.len() > 1 && list.text().contains('\n') {
            let line = format!("{line_end}{indent}  ");
            let between = format!(",{line}");
            (line, between, format!(",{line_end}{indent})"))
        } else {
            (String::new(), ", ".to_owned(), ")".to_owned())
        };
        let mut text = format!("try({start}");
        for splat in splats {
            let splat = self.splat(splat)?;
            // `try` makes all of a collection unknown if one of its elements is.
            let its_type = self.module.attribute_type(&splat.resource, splat.attribute);
            let its_type = its_type.or_else(|| self.module.type_of(self.value.with(default)))?;
            if !matches!(its_type, Type::String | Type::Number | Type::Bool) {
                return None;
            }
            text += &format!("{}[0].{}{between}", splat.resource, splat.attribute);
        }
        let pieces = [Piece::New(text), Piece::Kept(default), Piece::New(end)];
        Some(pieces.into())
    }

    /// The lists in `try(coalescelist(a, b), [])`, as the translation writes it. Any other list stands for itself.
    fn first_with_elements(&self, list: &'a Expr) -> &'a [Expr] {
        // 0.11 had no sensitive values, whose marks `coalescelist` would spread.
        if self.module.context.is_legacy()
            && let Some([call, fallback]) = self.value.with(list).arguments_of("try")
            && matches!(&fallback.kind, Kind::List(elements) if elements.is_empty())
            && let Some(lists) = self.value.with(call).arguments_of("coalescelist")
        {
            return lists;
        }
        std::slice::from_ref(list)
    }

    /// The constant in `[""]`, `list("")` or `tolist([""])`.
    fn only_constant_in(&self, list: &'a Expr) -> Option<&'a Expr> {
        let written = self.value.with(list);
        if let Some([inner]) = written.arguments_of("tolist") {
            return self.only_constant_in(inner);
        }
        let elements = match &list.kind {
            Kind::List(elements) => &elements[..],
            _ => written.arguments_of("list")?,
        };
        let [only] = elements else { return None };
        matches!(only.kind, Kind::Text(_) | Kind::Scalar(_)).then_some(only)
    }

    /// `join("", x[*].id)`, where there is at most one instance.
    fn joined_instance(&self) -> Option<Vec<Piece<'a>>> {
        let [separator, list] = self.value.arguments_of("join")? else {
            return None;
        };
        let Splat {
            resource,
            attribute,
            count,
        } = self.splat(list)?;
        let is_one_string = separator.as_text() == Some("")
            && counts::is_within(self.module, count, Limit::One)
            && self.module.attribute_type(&resource, attribute) == Some(Type::String);
        is_one_string.then(|| vec![Piece::New(format!("try({resource}[0].{attribute}, \"\")"))])
    }

    /// A longer path after the splat could fail, which `try` would hide.
    fn splat(&self, expr: &'a Expr) -> Option<Splat<'a>> {
        let (resource, [TraversalStep::Splat, TraversalStep::Attribute(name)]) =
            split_reference(expr)?
        else {
            return None;
        };
        let is_index = name.text.starts_with(|first: char| first.is_ascii_digit());
        if is_index || resource.starts_with("module.") {
            return None;
        }
        Some(Splat {
            count: self.module.argument(&resource, "count")?,
            attribute: &name.text,
            resource,
        })
    }

    /// Whether the module can run with a release that has `try`, which came in 0.12.20.
    fn has_try(&self) -> bool {
        let context = &self.module.context;
        let allows_try = |text: &str| {
            let constraint: Constraint = text.parse().unwrap_or_default();
            (20..40).any(|patch| constraint.allows(&Version::new(0, 12, patch)))
        };
        let mut constraints = context.module.outline.required_versions.iter();
        context.is_legacy()
            || context.inputs.target > Release::V0_12
            || constraints.all(|constraint| allows_try(&constraint.value))
    }

    /// `format("%s", x)` and `format("%s-%s", x, y)`
    fn format(&self) -> Option<Vec<Piece<'a>>> {
        let (pattern, values) = self.value.arguments_of("format")?.split_first()?;
        if let (Some("%s"), [only]) = (pattern.as_text(), values) {
            let is_text = self.module.type_of(self.value.with(only)) == Some(Type::String);
            return Some(if is_text || self.around.becomes_text {
                vec![Piece::Kept(only)]
            } else {
                let new = |text: &str| Piece::New(text.to_owned());
                vec![new("tostring("), Piece::Kept(only), new(")")]
            });
        }
        let written = self.value.with(pattern).text();
        let verbs_in = |text: &str| (text.matches("%s").count(), text.matches('%').count());
        let wanted = (values.len(), values.len());
        // A dollar sign before an interpolation would escape it.
        let is_plain = verbs_in(pattern.as_text()?) == wanted
            && verbs_in(written) == wanted
            && !written.contains("$%");
        let is_short = |value: &'a Expr| {
            let is_compound = matches!(value.kind, Kind::Conditional(_) | Kind::For(_));
            !is_compound && !self.value.with(value).text().contains('"')
        };
        let reads_better = !self.around.is_in_template
            && !self.value.text().contains('\n')
            && values.iter().all(is_short);
        if !is_plain || !reads_better {
            return None;
        }
        let mut literals = written.split("%s");
        let mut pieces = vec![Piece::New(literals.next()?.to_owned())];
        for (value, literal) in values.iter().zip(literals) {
            let after = Piece::New(format!("}}{literal}"));
            pieces.extend([Piece::New("${".to_owned()), Piece::Kept(value), after]);
        }
        Some(pieces)
    }

    /// `element(list, index)`, where the index never wraps around. An empty list fails in both forms.
    fn element(&self) -> Option<Vec<Piece<'a>>> {
        let [list, index] = self.value.arguments_of("element")? else {
            return None;
        };
        let splat = self.splat(list);
        let limit = match &splat {
            Some(splat) => Limit::Instances(&splat.resource),
            None => Limit::Length(self.value.with(list)),
        };
        let is_count_within = |count| {
            let is_within = |limit| counts::is_within(self.module, self.value.with(count), limit);
            is_within(Limit::One) || is_within(limit)
        };
        let is_first = matches!(&index.kind, Kind::Scalar(number) if number.as_u64() == Some(0));
        let is_in_range = is_first
            || whole_reference(index).is_some_and(|address| address == "count.index")
                && self.around.count.is_some_and(is_count_within);
        if !is_in_range {
            return None;
        }
        if let Some(splat) = splat {
            let before = Piece::New(format!("{}[", splat.resource));
            let after = Piece::New(format!("].{}", splat.attribute));
            return Some(vec![before, Piece::Kept(index), after]);
        }
        match self.module.type_of(self.value.with(list)) {
            Some(Type::Set(_) | Type::Map(_)) => None,
            _ => indexed(list, index),
        }
    }

    /// `lookup(map, key)`
    fn lookup(&self) -> Option<Vec<Piece<'a>>> {
        let [map, key] = self.value.arguments_of("lookup")? else {
            return None;
        };
        // A sensitive key makes the result of `lookup` sensitive, and that of an index into a map, but not an object.
        let keeps_marks = self.module.context.inputs.target <= Release::V0_13
            || self.module.is_never_sensitive(self.value.with(key))
            || matches!(
                self.module.type_of(self.value.with(map)),
                Some(Type::Map(_))
            );
        indexed(map, key).filter(|_| keeps_marks)
    }
}

/// `collection[key]`, unless the index would bind to a splat or become part of an address.
fn indexed<'a>(collection: &'a Expr, key: &'a Expr) -> Option<Vec<Piece<'a>>> {
    let takes_index = match &collection.kind {
        Kind::Call(_) | Kind::Bound(_) => true,
        Kind::Traversal(_, steps) => !has_splat(steps),
        Kind::Reference(root, _) => {
            let (_, rest) = split_reference(collection)?;
            let is_value = matches!(root.text.as_str(), "var" | "local" | "each" | "self");
            !has_splat(rest) && (is_value || rest.iter().any(|step| step.name().is_some()))
        }
        _ => false,
    };
    let bracket = |text: &str| Piece::New(text.to_owned());
    let (collection, key) = (Piece::Kept(collection), Piece::Kept(key));
    takes_index.then(|| vec![collection, bracket("["), key, bracket("]")])
}

pub fn has_splat(steps: &[TraversalStep]) -> bool {
    (steps.iter()).any(|step| matches!(step, TraversalStep::Splat))
}
