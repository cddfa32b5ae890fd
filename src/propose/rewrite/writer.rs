//! The state of rewriting one file: where it is, which comments it has written, and what it has found.

use std::sync::Arc;

use super::knowledge::Knowledge;
use super::origin::FileId;
use crate::config::Module;
use crate::config::reference::Symbol;
use crate::propose::{Finding, Resolution, Rule};
use crate::syntax::hcl1::{self, Block, Body};
use crate::syntax::{SourceFile, Span};

/// A parsed file, and the module whose names it uses.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub module: &'a Module,
    pub source: &'a Arc<SourceFile>,
    pub file_id: FileId,
    pub body: &'a Body,
}

/// What 0.11 makes of a string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Interpolated,
    /// Defaults, descriptions, backends and variable files are taken as they stand.
    Literal,
    /// Interpolated, with the `vars` of a `template_file` for names.
    TemplateFile,
}

pub struct Writer<'a> {
    pub know: &'a Knowledge<'a>,
    pub module: &'a Module,
    pub source: &'a Arc<SourceFile>,
    pub file_id: FileId,
    pub is_json: bool,
    pub has_crlf: bool,
    /// What findings point at.
    pub at: Span,
    pub reading: Reading,
    /// In a description, whose blanks do not matter.
    pub is_prose: bool,
    /// Inside a template, where calls are written on one line.
    pub one_line: bool,
    /// Inside the path of a file that is read.
    pub opens_file: bool,
    /// The next string is a template for a provider whose language changes.
    pub holds_template: bool,
    /// The resource whose block this is.
    pub resource: Option<(Symbol<'a>, &'a Body)>,
    /// The top-level block.
    pub declaration: Option<Block<'a>>,
    /// In a block of an override file that overrides another.
    pub overrides: bool,
    comments: &'a [Span],
    written_comments: std::collections::HashSet<usize>,
    findings: Vec<Finding>,
    tallies: Vec<Tally>,
}

/// Changes too plain to list one by one.
struct Tally {
    rule: &'static Rule,
    what: &'static str,
    first: Span,
    count: usize,
}

impl<'a> Writer<'a> {
    pub fn new(
        know: &'a Knowledge<'a>,
        Input {
            module,
            source,
            file_id,
            body,
        }: Input<'a>,
    ) -> Self {
        Self {
            know,
            module,
            source,
            file_id,
            is_json: hcl1::is_json(&source.text),
            has_crlf: false,
            at: Span::default(),
            reading: Reading::Interpolated,
            is_prose: false,
            one_line: false,
            opens_file: false,
            resource: None,
            holds_template: false,
            declaration: None,
            overrides: false,
            comments: &body.comments,
            written_comments: Default::default(),
            findings: Vec::new(),
            tallies: Vec::new(),
        }
    }

    pub fn owner(&self) -> Option<Symbol<'a>> {
        self.resource.map(|(symbol, _)| symbol)
    }

    /// Runs `write` with strings read in another way.
    pub fn reading_as<T>(&mut self, reading: Reading, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.reading, reading);
        let written = write(self);
        self.reading = outer;
        written
    }

    fn comments_in(&self, span: Span) -> &'a [Span] {
        let from = &self.comments[self
            .comments
            .partition_point(|comment| comment.start < span.start)..];
        &from[..from.partition_point(|comment| comment.start < span.end)]
    }

    fn take_comment(&mut self, comment: Span) -> Option<String> {
        let text = comment.of(&self.source.text);
        self.written_comments
            .insert(comment.start)
            .then(|| text.trim_end().replace("\r\n", "\n"))
    }

    /// The comments and line feeds between two nodes.
    pub fn gap(&mut self, start: usize, end: usize) -> String {
        let source = self.source;
        let feeds = |start, end| Span::new(start, end).of(&source.text).matches('\n');
        let (mut gap, mut at) = (String::new(), start);
        for &comment in self.comments_in(Span::new(start, end)) {
            gap.extend(feeds(at, comment.start));
            if let Some(text) = self.take_comment(comment) {
                gap.extend([" ", &text]);
            }
            at = comment.end;
        }
        gap.extend(feeds(at, end));
        gap
    }

    /// The comments in `span` that have found no place, each on a line.
    pub fn stray_comments(&mut self, span: Span) -> String {
        let stray = self
            .comments_in(span)
            .iter()
            .filter_map(|&comment| self.take_comment(comment));
        stray.map(|text| text + "\n").collect()
    }

    /// The text at `span` as line comments.
    pub fn commented_out(&mut self, span: Span) -> String {
        self.stray_comments(span);
        let text = span.of(&self.source.text);
        let last = text.lines().last().unwrap_or_default();
        let indent = &last[..last.len() - last.trim_start().len()];
        text.lines()
            .map(|line| {
                format!("# {}", line.strip_prefix(indent).unwrap_or(line))
                    .trim_end()
                    .to_owned()
                    + "\n"
            })
            .collect()
    }

    /// Takes the comments on the lines just above `span` and below `previous`, each on a line.
    pub fn comments_above(&mut self, previous: usize, span: Span) -> String {
        let mut start = span.start;
        for comment in self
            .comments_in(Span::new(previous, span.start))
            .iter()
            .rev()
        {
            if Span::new(comment.end, start)
                .of(&self.source.text)
                .matches('\n')
                .count()
                > 1
            {
                break;
            }
            start = comment.start;
        }
        self.stray_comments(Span::new(start, span.start))
    }

    pub fn report(
        &mut self,
        rule: &'static Rule,
        fix: Resolution,
        message: impl Into<String>,
        remedy: &str,
    ) {
        self.findings
            .push(Finding::new(rule, fix, self.source.locate(self.at), message).remedy(remedy));
    }

    /// Reports a change that keeps the value.
    pub fn changed(&mut self, rule: &'static Rule, message: &str) {
        self.report(
            rule,
            Resolution::Automatic,
            message,
            "Rewritten to keep the value that it had.",
        );
    }

    /// Reports a value that may change, which only a plan can tell.
    pub fn doubt(&mut self, rule: &'static Rule, message: &str) {
        self.report(rule, Resolution::Note, message, "The rehearsal shows if a resource or output changes. No plan shows a provisioner: check that yourself.");
    }

    /// Offers a correction that changes a value. Says whether the operator has accepted it.
    pub fn offer(&mut self, rule: &'static Rule, message: &str, remedy: &str) -> bool {
        self.report(rule, Resolution::Offered, message, remedy);
        self.findings.last().is_some_and(|offer| {
            self.know
                .inputs
                .decisions
                .accepted_fixes
                .contains(&offer.id)
        })
    }

    /// Counts a plain change, of which a file has one finding in all.
    pub fn tally(&mut self, rule: &'static Rule, what: &'static str) {
        match self
            .tallies
            .iter_mut()
            .find(|tally| std::ptr::eq(tally.rule, rule))
        {
            Some(tally) => tally.count += 1,
            None => self.tallies.push(Tally {
                rule,
                what,
                first: self.at,
                count: 1,
            }),
        }
    }

    pub fn into_findings(mut self) -> Vec<Finding> {
        for Tally {
            rule,
            what,
            first,
            count,
        } in std::mem::take(&mut self.tallies)
        {
            self.at = first;
            let message = format!("{what}: {count} in this file");
            if std::ptr::eq(rule, &crate::propose::rules::NO_SCHEMA) {
                let remedy =
                    "Kept as written. With the provider at hand, they are checked and converted.";
                self.report(rule, Resolution::Note, message, remedy);
            } else {
                self.report(
                    rule,
                    Resolution::Automatic,
                    message,
                    "Written in 0.12's syntax.",
                );
            }
        }
        // An id names one finding.
        self.findings
            .sort_by(|a, b| (&a.id, a.fix).cmp(&(&b.id, b.fix)));
        self.findings.dedup_by(|later, first| {
            let is_same = later.id == first.id;
            if is_same && later.fix != first.fix {
                std::mem::swap(later, first);
            }
            is_same
        });
        self.findings
    }
}
