//! Whether the environment chooses a unit's state, so that the same files serve several.

use std::collections::BTreeMap;

use serde_json::Value;

use super::arguments::WORKSPACE_VARIABLE;
use super::section::{Block, Section};
use super::settings::RemoteState;
use super::unit::Unit;
use super::value;
use crate::config::backend_in;
use crate::config::backend_settings::may_choose_the_state;
use crate::syntax::SourceFile;

/// Every value that has a say in which state is used, by the words for it.
#[derive(Default)]
struct Place(BTreeMap<String, Vec<Value>>);

impl Unit {
    /// The words for a setting that chooses its state, and that comes from `get_env` or `get_aws_account_id`.
    pub fn state_setting_from_env(&self) -> Option<String> {
        let (real, varied) = self.with_varied_env()?;
        let (Place(real), Place(varied)) = (Place::of(&real), Place::of(&varied));
        let mut names = real.keys().chain(varied.keys());
        names
            .find(|name| real.get(*name) != varied.get(*name))
            .cloned()
    }

    pub(super) fn has_source_from_env(&self) -> bool {
        let source = |section: &Section| section.block("terraform")?.section.text("source").ok();
        self.with_varied_env()
            .is_some_and(|(real, varied)| source(&real) != source(&varied))
    }

    /// Its settings as they are, and in another environment. `None` if they ask for nothing from the environment.
    fn with_varied_env(&self) -> Option<(Section, Section)> {
        let asks = |text: &str| text.contains("get_env") || text.contains("get_aws_account_id");
        if !self.read_files.iter().any(|file| asks(&file.text)) {
            return None;
        }
        let mut world = self.world();
        let real = self.section(&world).ok()?;
        world.varies_env = true;
        // If it cannot be read that way, the environment chooses the included file, and so may choose anything.
        Some((real, self.section(&world).unwrap_or_default()))
    }
}

impl Place {
    /// Leaves out what cannot be worked out.
    fn of(section: &Section) -> Self {
        let mut place = Self::default();
        for block in section.blocks("generate") {
            place.add_generated(block);
        }
        if let Some(Ok(state)) = section.block("remote_state").map(RemoteState::read) {
            place.add_backend(state.backend, state.config);
        }
        for terraform in section.blocks("terraform") {
            for block in terraform.section.blocks("extra_arguments") {
                place.add_arguments(&block.section);
            }
        }
        place
    }

    fn add(&mut self, what: impl Into<String>, value: impl Into<Value>) {
        self.0.entry(what.into()).or_default().push(value.into());
    }

    fn add_setting(&mut self, name: &str, value: impl Into<Value>) {
        if may_choose_the_state(name) {
            self.add(format!("backend's {name}"), value);
        }
    }

    fn add_backend(&mut self, kind: String, settings: serde_json::Map<String, Value>) {
        self.add("kind of backend", kind);
        for (name, value) in settings {
            self.add_setting(&name, value);
        }
    }

    fn add_generated(&mut self, block: &Block) {
        if !matches!(block.section.flag("disable"), Ok(Some(true)))
            && let Ok(Some(contents)) = block.section.text("contents")
            && let Some(backend) = backend_in(&SourceFile::new("generated.tf", contents))
        {
            self.add_backend(backend.kind, backend.settings);
        }
    }

    fn add_arguments(&mut self, section: &Section) {
        // Where the environment chooses a whole list or map, another one may hold anything.
        for name in ["arguments", "env_vars"] {
            if let Some(Ok(whole)) = section.get(name).map(|setting| &setting.value)
                && value::is_varied(whole)
            {
                self.add(format!("choice of {name}"), whole.clone());
            }
        }
        let mut words = section.texts("arguments").unwrap_or_default().into_iter();
        while let Some(word) = words.next() {
            if word == value::VARIED {
                self.add("choice of arguments", word);
                continue;
            }
            let option = word.trim_start_matches('-');
            let (name, attached) = match option.split_once('=') {
                Some((name, value)) => (name, Some(value.to_owned())),
                None => (option, None),
            };
            if !["backend-config", "state", "var", "var-file"].contains(&name) {
                continue;
            }
            let value = attached.or_else(|| words.next()).unwrap_or_default();
            if name.starts_with("var") {
                continue;
            }
            match value.split_once('=') {
                Some((setting, value)) if name != "state" => self.add_setting(setting, value),
                _ => self.add(format!("file for -{name}"), value),
            }
        }
        if let Ok(mut env) = section.map("env_vars")
            && let Some(workspace) = env.remove(WORKSPACE_VARIABLE)
        {
            self.add(WORKSPACE_VARIABLE, workspace);
        }
    }
}
