//! Which offered fixes the operator has accepted.

use super::{Decisions, Finding, Subject};

impl Decisions {
    /// Whether the finding's fix is accepted, by its id or by `vendor`.
    pub fn accepts(&self, finding: &Finding) -> bool {
        self.accepted_fixes.contains(&finding.id)
            || self.vendor && finding.subject == Some(Subject::ModuleToVendor)
    }

    /// Whether a proposal may copy downloads, whose files must then have been read.
    pub fn may_vendor(&self) -> bool {
        self.vendor || !self.accepted_fixes.is_empty()
    }

    /// Accepts the finding's fix, or takes that back.
    pub fn toggle(&mut self, finding: &Finding) {
        if !self.accepts(finding) {
            self.accepted_fixes.insert(finding.id.clone());
            return;
        }
        self.accepted_fixes.remove(&finding.id);
        if finding.subject == Some(Subject::ModuleToVendor) {
            self.vendor = false;
        }
    }
}
