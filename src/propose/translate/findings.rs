//! Collects what the operator is told about one file.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use crate::propose::{Finding, Resolution, Rule, rules};
use crate::syntax::{SourceFile, Span};

pub struct Findings {
    source: Arc<SourceFile>,
    /// Inference works out the same conversions as lowering, and must not report them too.
    is_muted: bool,
    /// The node that lowering has reached, which the next finding points at.
    position: Cell<Span>,
    reported: RefCell<Vec<Finding>>,
    tallies: RefCell<Vec<Tally>>,
}

/// Changes too plain to list one by one.
struct Tally {
    rule: &'static Rule,
    what: &'static str,
    first: Span,
    count: usize,
}

impl Findings {
    pub fn new(source: &Arc<SourceFile>) -> Self {
        Self {
            source: source.clone(),
            is_muted: false,
            position: Cell::default(),
            reported: RefCell::default(),
            tallies: RefCell::default(),
        }
    }

    pub fn muted(source: &Arc<SourceFile>) -> Self {
        Self {
            is_muted: true,
            ..Self::new(source)
        }
    }

    pub fn position(&self) -> Span {
        self.position.get()
    }

    pub fn point_at(&self, span: Span) {
        self.position.set(span);
    }

    pub fn report(&self, rule: &'static Rule, resolution: Resolution, message: &str, remedy: &str) {
        if !self.is_muted {
            let finding = Finding::new(
                rule,
                resolution,
                self.source.locate(self.position()),
                message,
            );
            self.reported.borrow_mut().push(finding.remedy(remedy));
        }
    }

    /// Reports a change that keeps the value.
    pub fn changed(&self, rule: &'static Rule, message: &str) {
        self.report(
            rule,
            Resolution::Automatic,
            message,
            "Rewritten to keep the value that it had.",
        );
    }

    /// Reports a value that may change, which only a plan can tell.
    pub fn doubt(&self, rule: &'static Rule, message: &str) {
        let remedy = "The rehearsal shows if a resource, an output or a provisioner changes.";
        self.report(rule, Resolution::Note, message, remedy);
    }

    /// Reports what 0.12 has no way to say.
    pub fn unsupported(&self, message: &str, remedy: &str) {
        self.report(&rules::UNSUPPORTED, Resolution::Manual, message, remedy);
    }

    /// Offers a correction that changes a value. Gives the id by which the operator accepts it.
    pub fn offer(&self, rule: &'static Rule, message: &str, remedy: &str) -> String {
        self.report(rule, Resolution::Offered, message, remedy);
        Finding::new(
            rule,
            Resolution::Offered,
            self.source.locate(self.position()),
            message,
        )
        .id
    }

    /// Counts a plain change, of which a file has one finding in all.
    pub fn tally(&self, rule: &'static Rule, what: &'static str) {
        if self.is_muted {
            return;
        }
        let mut tallies = self.tallies.borrow_mut();
        match tallies
            .iter_mut()
            .find(|tally| tally.rule.name == rule.name)
        {
            Some(tally) => tally.count += 1,
            None => tallies.push(Tally {
                rule,
                what,
                first: self.position(),
                count: 1,
            }),
        }
    }

    pub fn finish(self) -> Vec<Finding> {
        for Tally {
            rule,
            what,
            first,
            count,
        } in self.tallies.take()
        {
            self.point_at(first);
            let message = format!("{what}: {count} in this file");
            if rule.name == rules::NO_SCHEMA.name {
                let remedy =
                    "Kept as written. With the provider installed, they are checked and converted.";
                self.report(rule, Resolution::Note, &message, remedy);
            } else {
                self.report(
                    rule,
                    Resolution::Automatic,
                    &message,
                    "Written in 0.12's syntax.",
                );
            }
        }
        // An id names one finding. A note or a manual fix is kept before an automatic one.
        let mut findings = self.reported.into_inner();
        findings.sort_by(|a, b| (&a.id, b.fix).cmp(&(&b.id, a.fix)));
        findings.dedup_by(|later, first| later.id == first.id);
        findings
    }
}
