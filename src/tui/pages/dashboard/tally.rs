//! How many deployments stand where, and what to do next about that.

use std::collections::BTreeMap;

use ratatui::text::{Line, Span};

use super::line::style;
use crate::tui::stack::Standing;
use crate::tui::widgets::theme::DIM;

#[derive(Default)]
pub struct Tally(BTreeMap<Standing, usize>);

impl Tally {
    pub fn add(&mut self, standing: Standing) {
        *self.0.entry(standing).or_default() += 1;
    }

    pub fn has(&self, standing: Standing) -> bool {
        self.0.contains_key(&standing)
    }

    /// Whether every deployment that is still to migrate passes the test.
    pub fn all_open(&self, test: impl Fn(Standing) -> bool) -> bool {
        (self.0.keys()).all(|standing| standing.is_migrated() || test(*standing))
    }

    pub fn has_migrated(&self) -> bool {
        self.0.keys().any(|standing| standing.is_migrated())
    }

    pub fn has_ready(&self) -> bool {
        self.0.keys().any(|standing| standing.is_ready())
    }

    /// The most pressing first, so that a narrow screen cuts off the least.
    pub fn line(&self) -> Line<'static> {
        let mut line = Line::default();
        for (standing, count) in &self.0 {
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
