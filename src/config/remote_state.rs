//! The `terraform_remote_state` data sources of a module, and the outputs that it reads through them.

use std::collections::BTreeMap;
use std::path::Path;

use super::reference::Symbol;
use super::{ConfigFile, load, modern};
use crate::state::Mode;
use crate::syntax::hil::{ExprKind, Part};
use crate::syntax::{Location, Span, hcl1, hcl2};

pub const REMOTE_STATE: &str = "terraform_remote_state";

#[derive(Clone, Debug, Default)]
pub struct StateRead {
    pub backend: Pattern,
    /// The entries of `config`, as far as they are written out.
    pub config: BTreeMap<String, Pattern>,
    pub uses: Vec<OutputUse>,
}

#[derive(Clone, Debug)]
pub struct OutputUse {
    /// `None` where all outputs are taken, or one by a computed name.
    pub name: Option<String>,
    pub location: Location,
}

/// A string whose interpolations may stand for any text. It holds the literal text around them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern(Vec<String>);

impl Default for Pattern {
    fn default() -> Self {
        Self::of([None])
    }
}

impl Pattern {
    /// `None` is an interpolation.
    fn of<'a>(parts: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let (mut pieces, mut piece) = (Vec::new(), String::new());
        for part in parts {
            match part {
                Some(text) => piece.push_str(text),
                None => pieces.push(std::mem::take(&mut piece)),
            }
        }
        pieces.push(piece);
        Self(pieces)
    }

    /// The whole text, if nothing is interpolated.
    pub fn literal(&self) -> Option<&str> {
        if let [text] = &self.0[..] {
            Some(text)
        } else {
            None
        }
    }

    /// The text after the last interpolation.
    pub fn ending(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    pub fn may_be(&self, text: &str) -> bool {
        let [first, middle @ .., last] = &self.0[..] else {
            return self.literal() == Some(text);
        };
        let Some(mut rest) = text.strip_prefix(first.as_str()) else {
            return false;
        };
        for piece in middle {
            let Some((_, after)) = rest.split_once(piece.as_str()) else {
                return false;
            };
            rest = after;
        }
        rest.ends_with(last.as_str())
    }
}

type Reads = BTreeMap<String, StateRead>;

/// The reads of the module in `dir`.
pub fn reads_in(dir: &Path) -> Vec<StateRead> {
    let mut reads = Reads::new();
    for file in &load::files_with(dir, &[REMOTE_STATE]).files {
        if let Some(body) = &file.legacy {
            read_legacy(file, body, &mut reads);
        } else if let Ok(body) = hcl2::parse(&file.source) {
            read_modern(file, &body, &mut reads);
        }
    }
    reads.into_values().collect()
}

fn add_use(reads: &mut Reads, source: &str, output: Option<&str>, file: &ConfigFile, span: Span) {
    let used = OutputUse {
        name: output.map(str::to_owned),
        location: file.source.locate(span),
    };
    reads.entry(source.to_owned()).or_default().uses.push(used);
}

fn read_legacy(file: &ConfigFile, body: &hcl1::Body, reads: &mut Reads) {
    let pattern = |value: &hcl1::Value| match value.as_text().map(|text| (text, &text.template)) {
        Some((_, Some(Ok(template)))) => {
            Pattern::of(template.parts.iter().map(|part| match part {
                Part::Literal(text) => Some(text.as_str()),
                Part::Interpolation(_) => None,
            }))
        }
        Some((text, _)) => Pattern::of([Some(text.value.as_str())]),
        None => Pattern::default(),
    };
    for block in body
        .blocks("data", 2)
        .filter(|block| block.labels[0].name == REMOTE_STATE)
    {
        let read = reads.entry(block.labels[1].name.clone()).or_default();
        if let Some(backend) = block.body.get("backend") {
            read.backend = pattern(backend);
        }
        for item in block
            .body
            .blocks("config", 0)
            .flat_map(|config| &config.body.items)
        {
            read.config
                .insert(item.key.name.clone(), pattern(&item.value));
        }
    }
    for item in &body.items {
        item.value.each_text(&mut |text| {
            let Some(Ok(template)) = &text.template else {
                return;
            };
            template.walk(&mut |expr| {
                if let ExprKind::Name(name) = &expr.kind
                    && let Some((symbol, path)) = Symbol::starting(name)
                    && let Symbol::Resource {
                        mode: Mode::Data,
                        type_name: REMOTE_STATE,
                        name,
                    } = symbol
                {
                    let is_instance = |step: &&str| *step == "*" || step.parse::<u32>().is_ok();
                    let output = path.split('.').find(|step| !is_instance(step));
                    add_use(reads, name, output, file, text.in_file(expr.span));
                }
            });
        });
    }
}

fn read_modern(file: &ConfigFile, body: &hcl2::Body, reads: &mut Reads) {
    let pattern = |expr: &hcl2::Expr| match &expr.kind {
        hcl2::Kind::Template(parts) => Pattern::of(parts.iter().map(hcl2::Expr::as_text)),
        _ => Pattern::of([expr.as_text()]),
    };
    for block in body
        .blocks("data")
        .filter(|block| block.label(0) == REMOTE_STATE)
    {
        let read = reads.entry(block.label(1).to_owned()).or_default();
        if let Some(backend) = block.body.get("backend") {
            read.backend = pattern(backend);
        }
        if let Some(hcl2::Kind::Object(entries)) =
            block.body.get("config").map(|config| &config.kind)
        {
            for (key, value) in entries {
                if let Some(key) = key.as_text() {
                    read.config.insert(key.to_owned(), pattern(value));
                }
            }
        }
    }
    for block in &body.blocks {
        modern::each_reference(block, &mut |expr| {
            let hcl2::Kind::Reference(first, steps) = &expr.kind else {
                return;
            };
            let names: Vec<Option<&str>> = steps.iter().map(step_name).collect();
            if let ("data", [Some(REMOTE_STATE), Some(name), rest @ ..]) =
                (first.text.as_str(), &names[..])
            {
                let mut after_outputs = rest
                    .iter()
                    .skip_while(|step| **step != Some("outputs"))
                    .skip(1);
                add_use(
                    reads,
                    name,
                    after_outputs.next().copied().flatten(),
                    file,
                    expr.span,
                );
            }
        });
    }
}

fn step_name(step: &hcl2::TraversalStep) -> Option<&str> {
    match step {
        hcl2::TraversalStep::Attribute(name) => Some(&name.text),
        hcl2::TraversalStep::Index(key) => key.as_text(),
        hcl2::TraversalStep::Splat => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interpolation_stands_for_any_text() {
        let key = Pattern::of([Some("env/"), None, Some("/net"), Some(".tfstate")]);
        assert!(key.may_be("env/prod/net.tfstate"));
        assert!(!key.may_be("env/prod/app.tfstate") && !key.may_be("env/net.tfstate"));
        assert!(Pattern::default().may_be("anything"));
        assert!(!Pattern::of([Some("net")]).may_be("network"));
    }
}
