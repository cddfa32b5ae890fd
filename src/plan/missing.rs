//! A refresh that finds most objects gone, as it does in the wrong account or region.

use super::{AssessmentInput, ChangeCause, Row, Verdict};
use crate::state::{Address, Mode};

/// The providers whose objects are in no account.
const LOCAL_PROVIDERS: [&str; 8] = [
    "archive",
    "local",
    "null",
    "random",
    "template",
    "terraform",
    "time",
    "tls",
];

/// One object that is gone says nothing about the account.
const FEWEST: usize = 2;

pub fn is_in_an_account(address: &Address) -> bool {
    let provider = address.type_name.split('_').next().unwrap_or_default();
    address.mode == Mode::Managed && !LOCAL_PROVIDERS.contains(&provider)
}

/// `gone` are the rows that create what the state has in an account. If they are most of that, none is Safe.
pub fn judge(gone: Vec<&mut Row>, input: &AssessmentInput) {
    if gone.len() < FEWEST {
        return;
    }
    let objects = input.state.objects();
    let stored = objects.filter(|object| !object.deposed && is_in_an_account(object.address));
    if gone.len() * 2 <= stored.count() {
        return;
    }
    for row in gone {
        row.cause = ChangeCause::NotFound;
        row.risk = row.risk.max(Verdict::NeedsReview);
        if let Some(place) = input.named_place {
            row.why += &format!(" {place}");
        }
    }
}
