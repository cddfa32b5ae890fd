//! Moves an argument or block into a resource of its own, which exists exactly where the old setting did.

use super::arguments::{Editor, with_element};
use super::expression::{fill, operand};
use super::paths::{Nested, nested};
use super::snippet::{Snippet, comments_above, with_comments};
use crate::propose::providers::changes::Split;
use crate::syntax::hcl2::{Expr, Kind};
use crate::syntax::{Edit, Span, layout};

/// What a split does to the old resource, and the resource that it makes.
pub struct Parted {
    pub edits: Vec<Edit>,
    /// `None` for a setting that was switched off.
    pub resource: Option<Snippet>,
}

/// What moves.
struct Setting {
    spans: Vec<Span>,
    text: String,
    exists: Exists,
}

enum Exists {
    Always,
    Never,
    If(String),
}

/// `None` if the block lacks the setting, or has it in a form that cannot move. `made` are the types of the resources
/// that have been split from it so far.
pub fn split(editor: &Editor, split: &Split, made: &[&str]) -> Option<Parted> {
    let setting = setting(editor, split)?;
    let edits = editor.remove_all(setting.spans);
    let condition = match setting.exists {
        Exists::Never => {
            return Some(Parted {
                edits,
                resource: None,
            });
        }
        Exists::Always => None,
        Exists::If(condition) => Some(condition),
    };
    let (block, source) = (editor.snippet.block(), editor.snippet.text());
    let name = block.label(1);
    let (repetition, instance) = repetition(editor.snippet, condition)?;
    let provider = block
        .body
        .attribute("provider")
        .map(|provider| provider.span().of(source).to_owned());
    let meta: Vec<String> = repetition.into_iter().chain(provider).collect();
    let mut parts = Vec::from_iter((!meta.is_empty()).then(|| meta.join("\n")));
    let link = format!("{} = {instance}.id", split.link);
    let gap = if block.body.get(&split.from).is_some() {
        "\n"
    } else {
        "\n\n"
    };
    parts.push(format!("{link}{gap}{}", setting.text));
    if let Some(first) = split.after.as_deref().filter(|first| made.contains(first)) {
        parts.push(format!("depends_on = [{first}.{name}]"));
    }
    for element in editor.ignored() {
        let text = element.span.of(source);
        if [&*split.from, "all"].contains(&text) {
            parts.push("lifecycle {\nignore_changes = all\n}".to_owned());
            break;
        }
        // A path inside the setting has no certain counterpart.
        if element
            .words()
            .first()
            .is_some_and(|word| word.text == split.from)
        {
            return None;
        }
    }
    let text = format!(
        "resource \"{}\" \"{name}\" {{\n{}\n}}\n",
        split.to,
        parts.join("\n\n")
    );
    let mut resource = Snippet::parse(&layout::format(&text))?;
    for change in &split.then {
        let edits = Editor {
            snippet: &resource,
            ..*editor
        }
        .edits(change)?;
        if !edits.is_empty() {
            resource = resource.edited(edits)?;
        }
    }
    Some(Parted {
        edits,
        resource: Some(resource),
    })
}

fn setting(editor: &Editor, split: &Split) -> Option<Setting> {
    let (body, source) = (&editor.snippet.block().body, editor.snippet.text());
    if let Some(argument) = body.attribute(&split.from) {
        let span = with_comments(source, argument.span());
        let exists = match (
            argument.value.span.of(source),
            editor.is_given(&argument.value),
        ) {
            ("null" | "\"\"", _) => Exists::Never,
            (_, condition) => condition.map_or(Exists::Always, Exists::If),
        };
        return Some(Setting {
            spans: vec![span],
            text: span.of(source).to_owned(),
            exists,
        });
    }
    let blocks = nested(body, &split.from);
    let spans: Vec<Span> = blocks
        .iter()
        .map(|inner| with_comments(source, inner.whole.span()))
        .collect();
    let text = match &blocks[..] {
        [] => return None,
        [only] if split.unwrap => unwrapped(source, only)?,
        _ if split.unwrap => return None,
        _ => spans
            .iter()
            .map(|span| span.of(source))
            .collect::<Vec<_>>()
            .join("\n\n"),
    };
    Some(Setting {
        spans,
        text,
        exists: exists(editor, &blocks, split),
    })
}

/// What is inside a block, with the comments above it.
fn unwrapped(source: &str, inner: &Nested) -> Option<String> {
    let inside = Span::new(inner.content.braces.start + 1, inner.content.braces.end - 1);
    let text = match inner.for_each {
        Some(for_each) => {
            let element = format!("one([for item in {} : item])", for_each.span.of(source));
            with_element(
                source,
                inner,
                inside,
                only_element(source, for_each).unwrap_or(&element),
            )?
        }
        None => inside.of(source).to_owned(),
    };
    Some(format!(
        "{}{}",
        comments_above(source, inner.whole.span().start).of(source),
        text.trim()
    ))
}

/// The `x` of `condition ? [x] : []`, either way round.
fn only_element<'a>(source: &'a str, for_each: &Expr) -> Option<&'a str> {
    let Kind::Conditional(parts) = &for_each.kind else {
        return None;
    };
    match (list(parts.get(1)?)?, list(parts.get(2)?)?) {
        ([only], []) | ([], [only]) => Some(only.span.of(source)),
        _ => None,
    }
}

fn list(expr: &Expr) -> Option<&[Expr]> {
    matches!(expr.kind, Kind::List(_)).then(|| expr.elements())
}

fn exists(editor: &Editor, blocks: &[Nested], split: &Split) -> Exists {
    let (source, mut conditions) = (editor.snippet.text(), Vec::new());
    for inner in blocks {
        let Some(for_each) = inner.for_each else {
            let Some(switch) = &split.when else {
                return Exists::Always;
            };
            let value = inner.content.body.get(switch);
            return match value.map(|value| value.span.of(source)) {
                None | Some("false" | "\"false\"" | "null") => Exists::Never,
                Some("true" | "\"true\"") => Exists::Always,
                Some(text) if value.is_some_and(|value| editor.may_be_null(value)) => {
                    Exists::If(format!("coalesce({text}, false)"))
                }
                Some(text) => Exists::If(operand(text)),
            };
        };
        conditions.push(match &for_each.kind {
            Kind::Conditional(parts)
                if only_element(source, for_each).is_some() && parts[2].elements().is_empty() =>
            {
                parts[0].span.of(source).to_owned()
            }
            _ => format!("length({}) > 0", for_each.span.of(source)),
        });
    }
    Exists::If(conditions.join(" || "))
}

/// The new resource's `count` or `for_each`, and how it names its instance of the old one.
fn repetition(snippet: &Snippet, condition: Option<String>) -> Option<(Option<String>, String)> {
    let (block, source) = (snippet.block(), snippet.text());
    let old = format!("{}.{}", block.label(0), block.label(1));
    if let Some(for_each) = block.body.get("for_each") {
        let mut collection = for_each.span.of(source).to_owned();
        if let Some(condition) = condition {
            let condition = fill(&fill(&condition, "each.key", "key"), "each.value", "value");
            collection =
                format!("{{ for key, value in {collection} : key => value if {condition} }}");
        }
        return Some((
            Some(format!("for_each = {collection}")),
            format!("{old}[each.key]"),
        ));
    }
    let is_counted = block.body.get("count").is_some();
    let all = if is_counted {
        format!("length({old})")
    } else {
        "1".to_owned()
    };
    let count = match condition {
        // A `count` cannot leave out an instance in the middle.
        Some(condition) if condition.contains("count.index") => return None,
        Some(condition) => Some(format!("{condition} ? {all} : 0")),
        None => is_counted.then_some(all),
    };
    let instance = if is_counted {
        format!("{old}[count.index]")
    } else {
        old
    };
    Some((count.map(|count| format!("count = {count}")), instance))
}
