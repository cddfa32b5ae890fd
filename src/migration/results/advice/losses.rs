//! The next step that lists what the operator has accepted to lose. Acceptances come after the rehearsal's advice.

use super::next_step::{NextStep, StepKind};
use crate::migration::results::report::RehearsalReport;
use crate::plan::Action;

impl RehearsalReport {
    /// `None` if no accepted change destroys anything.
    pub fn losses_step(&self) -> Option<NextStep> {
        let mut rows = self.accepted_rows();
        rows.retain(|(_, row)| row.action.destroys());
        rows.sort_by_key(|(_, row)| (row.holds.is_none(), row.action));
        let (mut losses, mut last_action) = (Vec::new(), None);
        for (id, row) in rows {
            let verb = match row.action {
                action if last_action == Some(action) => String::new(),
                Action::Unknown => "perhaps destroy ".to_owned(),
                action => format!("{action} "),
            };
            last_action = Some(row.action);
            let noun = row.holds.as_ref().map(|noun| format!("the {noun} "));
            let name = self.name_of(id, row);
            let data = match (&row.holds, row.action) {
                (None, _) => "",
                (Some(_), Action::Unknown) => " (all its data may be lost)",
                (Some(_), _) => " (all its data will be lost)",
            };
            losses.push(format!("{verb}{}`{name}`{data}", noun.unwrap_or_default()));
        }
        (!losses.is_empty()).then_some(NextStep::ExpectLosses(losses))
    }

    /// Puts the step for its own plans in the place of one for earlier plans.
    pub fn renew_losses_step(&mut self) {
        self.next_steps
            .retain(|step| step.kind() != Some(StepKind::Losses));
        let losses = self.losses_step();
        self.next_steps.splice(0..0, losses);
    }
}
