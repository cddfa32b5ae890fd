//! The runbook's sections, in their order.

use super::page::Page;
use super::{evidence, outline, prerequisites, steps, way_back};
use crate::migration::RehearsalReport;
use crate::migration::history::History;
use crate::report::Cleaner;

/// The runbook for a report that a front holds, with what the journal has from before it.
pub fn runbook(report: &RehearsalReport, cleaner: &Cleaner) -> String {
    match History::with(report) {
        Ok(history) => of_history(&history, cleaner),
        Err(error) => {
            let history = History::of_only(report);
            let mut page = sections(&history, cleaner);
            page.say(format!(
                "The journal could not be read, so earlier commits are missing here: {error}"
            ));
            page.finish()
        }
    }
}

pub fn of_history(history: &History, cleaner: &Cleaner) -> String {
    sections(history, cleaner).finish()
}

fn sections<'a>(history: &History, cleaner: &'a Cleaner) -> Page<'a> {
    let mut page = Page::new(history, cleaner);
    outline::summary(&mut page, history);
    prerequisites::write(&mut page, history);
    steps::write(&mut page, history);
    way_back::write(&mut page, history);
    evidence::write(&mut page, history);
    outline::journal(&mut page, history);
    page
}
