//! Spellings that 0.12 kept from 0.11, and that later releases dropped.

use std::collections::BTreeMap;

use crate::config::read_source;
use crate::propose::modern::{Document, Subject, ports};
use crate::propose::{Draft, Resolution, Rule, rules};
use crate::syntax::hcl2::{self, Attribute, Block, Call, Expr, Kind};
use crate::syntax::{Edit, SourceFile, Span};

pub(super) fn rewrite(subject: Subject, draft: &mut Draft) {
    for document in subject.documents(&[""], draft) {
        let mut speller = Speller::new(subject, &document);
        document
            .body
            .blocks
            .iter()
            .for_each(|block| speller.block(block));
        speller.finish(draft);
    }
    if subject
        .module
        .files
        .iter()
        .any(|file| file.text().contains("templatefile"))
    {
        rewrite_templates(subject, draft);
    }
}

/// `templatefile` evaluates a file with the target's own functions.
fn rewrite_templates(subject: Subject, draft: &mut Draft) {
    for path in ports::files_read(subject, "templatefile") {
        let Ok(on_disk) = read_source(&path) else {
            continue;
        };
        let present = draft
            .changed(&path)
            .map_or_else(|| on_disk.clone(), |text| SourceFile::new(&path, text));
        let Ok(template) = hcl2::parse_template(&present) else {
            continue;
        };
        let document = Document::unparsed(present, &on_disk, path);
        let mut speller = Speller::new(subject, &document);
        template.walk(&mut |expr| speller.call(expr));
        speller.finish(draft);
    }
}

struct Speller<'a> {
    subject: Subject<'a>,
    document: &'a Document,
    edits: Vec<Edit>,
    /// By rule name: the first place, and how many there are.
    tally: BTreeMap<&'static str, (&'static Rule, Span, usize)>,
    /// Calls whose arguments cannot be paired.
    undecided: Vec<Span>,
}

impl<'a> Speller<'a> {
    fn new(subject: Subject<'a>, document: &'a Document) -> Self {
        Self {
            subject,
            document,
            edits: Vec::new(),
            tally: BTreeMap::new(),
            undecided: Vec::new(),
        }
    }

    fn fix(&mut self, rule: &'static Rule, span: Span, edits: impl IntoIterator<Item = Edit>) {
        if self.subject.inputs.target >= rule.since() {
            self.edits.extend(edits);
            self.tally.entry(rule.name).or_insert((rule, span, 0)).2 += 1;
        }
    }

    fn finish(self, draft: &mut Draft) {
        for (rule, span, count) in self.tally.into_values() {
            let places = if count > 1 {
                format!(", here and in {} more place(s) in this file", count - 1)
            } else {
                String::new()
            };
            let (fault, remedy) = match rule.name {
                "quoted-reference" => ("warns about a reference or keyword in quotes", "Unquoted."),
                "concluded-experiment" => {
                    ("rejects this experiment, which has concluded", "Removed.")
                }
                "quoted-type" => (
                    "rejects a type in quotes",
                    "Written as the type that 0.12 took it for.",
                ),
                "ignore-wildcard" => ("rejects [\"*\"] in ignore_changes", "Changed to all."),
                _ => (
                    "has no list() or map()",
                    "Changed to tolist([…]) and tomap({…}).",
                ),
            };
            let message = format!("{} {fault}{places}", rule.since());
            draft.report(
                self.document
                    .finding(rule, Resolution::Automatic, span, message)
                    .remedy(remedy),
            );
        }
        for span in self.undecided {
            let message = "0.15 has no map(), and the arguments of this call cannot be paired";
            let finding =
                self.document
                    .finding(&rules::REMOVED_FUNCTION, Resolution::Manual, span, message);
            draft.report(finding.remedy("Build the map with zipmap(keys, values)."));
        }
        self.document.save(self.edits, draft);
    }

    fn block(&mut self, block: &Block) {
        let body = &block.body;
        match block.kind.text.as_str() {
            "variable" => {
                body.get("type")
                    .into_iter()
                    .for_each(|constraint| self.type_constraint(constraint));
                return body
                    .blocks
                    .iter()
                    .for_each(|inner| inner.body.walk(&mut |expr| self.call(expr)));
            }
            "resource" | "data" => body
                .get("provider")
                .into_iter()
                .for_each(|provider| self.unquote(provider)),
            "module" => {
                let providers = body.get("providers").map_or(&[][..], Expr::entries);
                providers
                    .iter()
                    .flat_map(|(inner, outer)| [inner, outer])
                    .for_each(|name| self.unquote(name));
            }
            "terraform" => {
                let is_concluded = |list: &&Attribute| {
                    list.value
                        .elements()
                        .iter()
                        .all(|name| name.dotted() == "variable_validation")
                };
                if let Some(list) = body.attribute("experiments").filter(is_concluded) {
                    self.fix(
                        &rules::CONCLUDED_EXPERIMENT,
                        list.name.span,
                        [self.document.remove(list.span())],
                    );
                }
            }
            "output" => {}
            _ => return body.walk(&mut |expr| self.call(expr)),
        }
        body.get("depends_on")
            .into_iter()
            .flat_map(Expr::elements)
            .for_each(|dependency| self.unquote(dependency));
        for provisioner in body.blocks("provisioner") {
            ["when", "on_failure"]
                .into_iter()
                .filter_map(|name| provisioner.body.get(name))
                .for_each(|keyword| self.unquote(keyword));
        }
        for ignored in body
            .blocks("lifecycle")
            .filter_map(|lifecycle| lifecycle.body.get("ignore_changes"))
        {
            if ignored
                .elements()
                .iter()
                .any(|element| element.as_text() == Some("*"))
            {
                let all = if self.document.is_json() {
                    "\"all\""
                } else {
                    "all"
                };
                self.fix(
                    &rules::IGNORE_WILDCARD,
                    ignored.span,
                    [Edit::replace(ignored.span, all)],
                );
            } else {
                ignored
                    .elements()
                    .iter()
                    .for_each(|element| self.unquote(element));
            }
        }
        body.walk(&mut |expr| self.call(expr));
    }

    fn type_constraint(&mut self, constraint: &Expr) {
        // 0.12 takes a collection with no element type for one of any.
        let bare = match constraint.as_text().filter(|_| !self.document.is_json()) {
            Some("string") => "string",
            Some("list") => "list(any)",
            Some("map") => "map(any)",
            _ => return,
        };
        self.fix(
            &rules::QUOTED_TYPE,
            constraint.span,
            [Edit::replace(constraint.span, bare)],
        );
    }

    fn unquote(&mut self, reference: &Expr) {
        let is_quoted =
            !self.document.is_json() && self.document.text(reference.span).starts_with('"');
        let is_reference = |text: &&str| {
            use hcl::edit::expr::Expression::{Traversal, Variable};
            matches!(
                hcl::edit::parser::parse_expr(text),
                Ok(Traversal(_) | Variable(_))
            )
        };
        if let Some(text) = reference
            .as_text()
            .filter(|_| is_quoted && self.subject.moves_on())
            .filter(is_reference)
        {
            self.fix(
                &rules::QUOTED_REFERENCE,
                reference.span,
                [Edit::replace(reference.span, text)],
            );
        }
    }

    fn call(&mut self, expr: &Expr) {
        let Kind::Call(call) = &expr.kind else { return };
        let name = call.name.span;
        let open = name.end
            + self
                .document
                .text(Span::new(name.end, expr.span.end))
                .find('(')
                .unwrap_or(0)
            + 1;
        let (opening, closing) = (
            Span::new(name.start, open),
            Span::new(expr.span.end - 1, expr.span.end),
        );
        let edits = match (call.name.text.as_str(), &call.arguments[..]) {
            ("list", [first @ .., last]) if call.expands => {
                let dots = Span::new(last.span.end, closing.start);
                let mut edits = vec![Edit::replace(
                    opening,
                    if first.is_empty() {
                        "tolist("
                    } else {
                        "tolist(concat(["
                    },
                )];
                edits.extend(
                    first
                        .last()
                        .map(|before| Edit::insert(before.span.end, "]")),
                );
                edits.push(Edit::replace(dots, if first.is_empty() { "" } else { ")" }));
                edits
            }
            ("list", _) => vec![
                Edit::replace(opening, "tolist(["),
                Edit::replace(closing, "])"),
            ],
            ("map", arguments) if call.expands || arguments.len() % 2 == 1 => {
                let is_removed = self.subject.inputs.target >= rules::REMOVED_FUNCTION.since();
                return self.undecided.extend(is_removed.then_some(name));
            }
            ("map", _) => self.map(call, opening, closing),
            _ => return,
        };
        self.fix(&rules::REMOVED_FUNCTION, name, edits);
    }

    fn map(&self, call: &Call, opening: Span, closing: Span) -> Vec<Edit> {
        let text = |from: usize, to: usize| self.document.text(Span::new(from, to));
        let (Some(first), Some(last)) = (call.arguments.first(), call.arguments.last()) else {
            return vec![Edit::replace(opening.to(closing), "tomap({})")];
        };
        let blank = |from, to| if text(from, to).is_empty() { " " } else { "" };
        let mut edits = vec![Edit::replace(
            opening,
            format!("tomap({{{}", blank(opening.end, first.span.start)),
        )];
        for pair in call.arguments.chunks_exact(2) {
            let (key, value) = (&pair[0], &pair[1]);
            let is_literal = matches!(
                key.kind,
                Kind::Text(_) | Kind::Template(_) | Kind::Parenthesized(_)
            );
            // In an object a line end closes the entry, unless it stands inside brackets.
            let between = text(key.span.end, value.span.start).replacen(',', "", 1);
            let comment = if between.trim().is_empty() {
                ""
            } else {
                &between
            };
            let is_open = matches!(
                value.kind,
                Kind::Conditional(_) | Kind::Operation(_) | Kind::Reference(..)
            );
            let is_wrapped =
                !comment.is_empty() || is_open && self.document.text(value.span).contains('\n');
            edits.extend((!is_literal).then(|| Edit::insert(key.span.start, "(")));
            let sign = format!(
                "{} = {}{comment}",
                if is_literal { "" } else { ")" },
                if is_wrapped { "(" } else { "" }
            );
            edits.push(Edit::replace(key.span.end..value.span.start, sign));
            edits.extend(is_wrapped.then(|| Edit::insert(value.span.end, ")")));
        }
        for neighbours in call.arguments[1..].chunks_exact(2) {
            // Nor may a comma start a line there. The line end parts the entries instead.
            let gap = text(neighbours[0].span.end, neighbours[1].span.start);
            let comma = gap.len() - gap.trim_start().len();
            let is_leading = gap[..comma].contains('\n') && gap[comma..].starts_with(',');
            let at = neighbours[0].span.end + comma;
            edits.extend(
                is_leading.then(|| Edit::replace(at..neighbours[1].span.start.min(at + 2), "")),
            );
        }
        edits.push(Edit::replace(
            closing,
            format!("{}}})", blank(last.span.end, closing.start)),
        ));
        edits
    }
}
