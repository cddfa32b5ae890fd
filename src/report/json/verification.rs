//! The document of `verify`.

use serde_json::{Value, json};

use super::rehearsal::{binary, data, list, name, outcome, site, text};
use crate::migration::{Verification, VerifiedDeployment};
use crate::report::Cleaner;

pub fn verification(verification: &Verification, cleaner: &Cleaner) -> Value {
    let result = match (verification.has_failed(), verification.holds()) {
        (true, _) => "failed",
        (false, true) => "verified",
        (false, false) => "differs",
    };
    json!({
        "result": result,
        "at": verification.at,
        "refresh": verification.refresh,
        "target": binary(&verification.target, cleaner),
        "deployments": list(&verification.deployments, |one| deployment(one, cleaner)),
        "not_migrated": list(&verification.left_out, |id| name(id, cleaner)),
    })
}

fn deployment(one: &VerifiedDeployment, cleaner: &Cleaner) -> Value {
    json!({
        "id": name(&one.id, cleaner),
        "site": site(&one.site, cleaner),
        "committed_at": one.committed,
        "is_verified": one.holds(),
        "differences": list(&one.differences, |difference| text(difference, cleaner)),
        "accepted_differences": list(&one.excused, |difference| text(difference, cleaner)),
        "notes": list(&one.notes, |note| text(note, cleaner)),
        "providers": list(&one.providers, |provider| {
            json!({"name": provider.name, "rehearsed": provider.today, "now": provider.target})
        }),
        "data": list(&one.data, |one| data(one, cleaner)),
        "plan": outcome(&one.outcome, cleaner),
    })
}
