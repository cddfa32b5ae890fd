//! Which state a deployment has, and where its objects are.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::secrets::Secrets;

/// Tells one production from another. A record of format 1 has none of these facts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    /// Where the backend keeps the state, such as `s3://bucket/key`. A local file is relative to its stack.
    pub place: String,
    /// `None` if there is no state.
    pub serial: Option<u64>,
    pub regions: Vec<String>,
    /// The cloud accounts or projects that own the state's objects.
    pub accounts: Vec<String>,
}

impl Site {
    /// The serial, regions and accounts that are known, each as a few words such as `serial 7`.
    pub fn facts(&self) -> Vec<String> {
        let mut facts = Vec::from_iter(self.serial.map(|serial| format!("serial {serial}")));
        if !self.regions.is_empty() {
            facts.push(self.regions.join(", "));
        }
        if !self.accounts.is_empty() {
            facts.push(format!("account {}", self.accounts.join(", ")));
        }
        facts
    }

    pub(in crate::migration) fn masked(mut self, secrets: &Secrets) -> Self {
        let names = self.regions.iter_mut().chain(&mut self.accounts);
        for text in names.chain([&mut self.place]) {
            *text = secrets.mask(text).into_owned();
        }
        self
    }
}

/// `s3://bucket/key (serial 7, us-east-1, account 123456789012)`.
impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.place)?;
        match self.facts().join(", ") {
            facts if facts.is_empty() => Ok(()),
            facts => write!(f, " ({facts})"),
        }
    }
}
