//! How many deployments stand where, and what to do next about that.

use std::collections::BTreeMap;

use ratatui::text::{Line, Span};

use super::line::{DeploymentLine, style};
use crate::tui::stack::Standing;
use crate::tui::widgets::theme::{ALARM, DIM};

#[derive(Default)]
pub struct Tally {
    counts: BTreeMap<Standing, usize>,
    /// How many were committed with a loss of data that is still to come.
    pub losing_data: usize,
}

impl Tally {
    pub fn add(&mut self, line: &DeploymentLine) {
        *self.counts.entry(line.standing).or_default() += 1;
        self.losing_data += usize::from(line.will_lose_data);
    }

    pub fn has(&self, standing: Standing) -> bool {
        self.counts.contains_key(&standing)
    }

    /// Whether every deployment that is still to migrate passes the test.
    pub fn all_open(&self, test: impl Fn(Standing) -> bool) -> bool {
        (self.counts.keys()).all(|standing| standing.is_migrated() || test(*standing))
    }

    pub fn has_migrated(&self) -> bool {
        self.counts.keys().any(|standing| standing.is_migrated())
    }

    pub fn has_ready(&self) -> bool {
        self.counts.keys().any(|standing| standing.is_ready())
    }

    /// The most pressing first, so that a narrow screen cuts off the least.
    pub fn line(&self) -> Line<'static> {
        let mut line = Line::default();
        if self.losing_data > 0 {
            line.push_span(Span::styled(
                format!("{} will lose data", self.losing_data),
                ALARM,
            ));
        }
        for (standing, count) in &self.counts {
            if !line.spans.is_empty() {
                line.push_span(Span::styled(" · ", DIM));
            }
            let words = match standing {
                Standing::DataAtRisk => "at risk".to_owned(),
                Standing::NeedsReview => "to review".to_owned(),
                _ => standing.to_string().to_lowercase(),
            };
            line.push_span(Span::styled(format!("{count} {words}"), style(*standing)));
        }
        line
    }
}
