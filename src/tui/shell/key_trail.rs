//! The last keys that were pressed, for `--show-keys`.

use std::time::{Duration, Instant};

use crate::tui::keymap::Key;

const KEYS_SHOWN: usize = 8;
const LINGER: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub struct KeyTrail {
    keys: Vec<String>,
    last_press: Option<Instant>,
}

impl KeyTrail {
    pub fn add(&mut self, key: &Key) {
        self.push(key.to_string());
    }

    /// For a key of a secret.
    pub fn add_concealed(&mut self) {
        self.push("•".to_owned());
    }

    fn push(&mut self, name: String) {
        if self.keys.len() == KEYS_SHOWN {
            self.keys.remove(0);
        }
        self.keys.push(name);
        self.last_press = Some(Instant::now());
    }

    pub fn forget_old_keys(&mut self) {
        if self.last_press.is_some_and(|last| last.elapsed() > LINGER) {
            *self = Self::default();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn text(&self) -> String {
        self.keys.join(" ")
    }
}
