//! Accepting an offer to vendor a module.
//!
//! Other fixes are edits that the driver applies or not. This one makes the downloads editable, which the choice
//! of names and the translation have to know before any rule runs. It holds for all downloads alike.

use crate::config::{ModuleGraph, ModuleOrigin};
use crate::propose::finding::offer_id;
use crate::propose::{Decisions, Finding, Subject, rules};

/// The decisions, with `vendor` set if the offer for any call of a download is accepted.
pub fn with_accepted_vendoring(graph: &ModuleGraph, decisions: &Decisions) -> Decisions {
    let mut decisions = decisions.clone();
    if decisions.accepted_fixes.is_empty() {
        return decisions;
    }
    for module in &graph.modules {
        for call in &module.outline.module_calls {
            if let Some(callee) = graph.child(module, &call.name)
                && callee.origin == ModuleOrigin::Downloaded
            {
                let id = offer_id(&rules::REMOTE_MODULE, &call.location);
                decisions.vendor |= decisions.accepted_fixes.contains(&id);
            }
        }
    }
    decisions
}

/// Vendoring is reported as automatic once it is on. A finding that was accepted keeps the id of its offer.
pub(super) fn keep_accepted_ids(decisions: &Decisions, findings: &mut [Finding]) {
    for finding in findings {
        if finding.subject == Some(Subject::ModuleToVendor) {
            let id = offer_id(finding.rule, &finding.location);
            if decisions.accepted_fixes.contains(&id) {
                finding.id = id;
            }
        }
    }
}
