//! A stack in a temporary folder, driven by the real binaries as an operator would.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

use super::process::{Ran, command, run, tfuplift};
use super::programs::{Tf, plugins, registry_plugins};

/// Clones and siblings share one temporary folder, which is deleted when the last of them is dropped.
#[derive(Clone)]
pub struct Stack {
    root: Arc<TempDir>,
    dir: PathBuf,
    providers: Vec<String>,
    env: Vec<(String, String)>,
}

impl Stack {
    /// An empty folder `stack` in a new temporary folder. Providers are named as in `["null", "template@1.0.0"]`.
    pub fn new(providers: &[&str]) -> Self {
        let providers = providers.iter().map(ToString::to_string).collect();
        let root = Arc::new(tempfile::tempdir().unwrap());
        Self {
            root,
            dir: PathBuf::new(),
            providers,
            env: Vec::new(),
        }
        .sibling("stack")
    }

    /// A stack of one `main.tf`, applied with 0.11.
    pub fn applied(providers: &[&str], main_tf: &str) -> Self {
        let stack = Self::new(providers);
        stack
            .write("main.tf", main_tf)
            .init(Tf::V0_11)
            .apply(Tf::V0_11);
        stack
    }

    /// Another folder beside this one, with the same providers.
    pub fn sibling(&self, name: &str) -> Self {
        let dir = self.root().join(name);
        fs::create_dir_all(&dir).unwrap();
        Self {
            dir,
            ..self.clone()
        }
    }

    /// The same stack, with a variable set for every program run in it.
    pub fn with_env(&self, name: &str, value: &str) -> Self {
        let mut stack = self.clone();
        stack.env.push((name.to_owned(), value.to_owned()));
        stack
    }

    /// The same stack, with other providers in its plugin folder.
    pub fn with_providers(&self, providers: &[&str]) -> Self {
        Self {
            providers: providers.iter().map(ToString::to_string).collect(),
            ..self.clone()
        }
    }

    pub fn in_workspace(&self, name: &str) -> Self {
        self.with_env("TF_WORKSPACE", name)
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The temporary folder that holds the stack and its siblings.
    pub fn root(&self) -> PathBuf {
        self.root.path().canonicalize().unwrap()
    }

    /// The flat plugin folder with the stack's providers.
    pub fn plugins(&self) -> PathBuf {
        plugins(&self.providers)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.dir.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.dir.join(name)).unwrap()
    }

    /// Copies in the files that [`files_in`] lists.
    pub fn copy_from(&self, source: impl AsRef<Path>) -> &Self {
        for (name, bytes) in files_in(source.as_ref()) {
            self.write(name, bytes);
        }
        self
    }

    /// The operator's files, to compare before and after.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files_in(&self.dir)
    }

    /// Runs a real binary here, whatever its exit code.
    pub fn terraform(&self, tf: Tf, args: &[&str]) -> Ran {
        run(self.here(command(tf.path())).args(args))
    }

    /// `init` from scratch.
    #[track_caller]
    pub fn init(&self, tf: Tf) -> &Self {
        self.init_with(tf, &[])
    }

    #[track_caller]
    pub fn init_with(&self, tf: Tf, args: &[&str]) -> &Self {
        self.try_init(tf, args).exits(0);
        self
    }

    /// `init` from scratch, whatever its exit code.
    pub fn try_init(&self, tf: Tf, args: &[&str]) -> Ran {
        let _ = fs::remove_dir_all(self.dir.join(".terraform"));
        let plugins = format!(
            "-plugin-dir={}",
            registry_plugins(tf.binary().release, &self.providers).display()
        );
        self.terraform(
            tf,
            &[&["init", "-no-color", "-input=false", &plugins], args].concat(),
        )
    }

    #[track_caller]
    pub fn apply(&self, tf: Tf) -> &Self {
        self.apply_with(tf, &[])
    }

    #[track_caller]
    pub fn apply_with(&self, tf: Tf, args: &[&str]) -> &Self {
        self.terraform(
            tf,
            &[
                &["apply", "-no-color", "-input=false", "-auto-approve"],
                args,
            ]
            .concat(),
        )
        .exits(0);
        self
    }

    /// `plan -detailed-exitcode`: 0 without changes, 2 with.
    pub fn plan(&self, tf: Tf, args: &[&str]) -> Ran {
        self.terraform(
            tf,
            &[
                &["plan", "-no-color", "-input=false", "-detailed-exitcode"],
                args,
            ]
            .concat(),
        )
    }

    /// Initialises afresh with 0.12 or later, and gives the planned actions on managed resources by
    /// address, such as `update` or `delete,create`.
    #[track_caller]
    pub fn planned(&self, tf: Tf, args: &[&str]) -> BTreeMap<String, String> {
        self.init(tf);
        let plan = [
            &["plan", "-no-color", "-input=false", "-out=.terraform/plan"],
            args,
        ]
        .concat();
        self.terraform(tf, &plan).exits(0);
        let json = self
            .terraform(tf, &["show", "-json", ".terraform/plan"])
            .exits(0)
            .json();
        let actions = |change: &Value| {
            items(&change["change"]["actions"])
                .map(text)
                .collect::<Vec<_>>()
                .join(",")
        };
        items(&json["resource_changes"])
            .filter(|change| change["mode"] == "managed" && actions(change) != "no-op")
            .map(|change| (text(&change["address"]), actions(change)))
            .collect()
    }

    #[track_caller]
    pub fn pull(&self, tf: Tf) -> Value {
        self.terraform(tf, &["state", "pull"]).exits(0).json()
    }

    #[track_caller]
    pub fn local_state(&self) -> Value {
        serde_json::from_str(&self.read("terraform.tfstate")).unwrap()
    }

    /// The sorted ids of the managed objects in a state of format 3 or 4.
    pub fn ids_in(state: &Value) -> Vec<String> {
        let format_3 = items(&state["modules"])
            .flat_map(|module| module["resources"].as_object().into_iter().flatten())
            .filter(|(key, _)| !key.starts_with("data."))
            .map(|(_, entry)| &entry["primary"]["id"]);
        let format_4 = items(&state["resources"])
            .filter(|resource| resource["mode"] == "managed")
            .flat_map(|resource| items(&resource["instances"]))
            .map(|instance| {
                &instance
                    .get("attributes")
                    .unwrap_or(&instance["attributes_flat"])["id"]
            });
        let mut ids: Vec<_> = format_3.chain(format_4).map(text).collect();
        ids.sort();
        ids
    }

    #[track_caller]
    pub fn object_ids(&self) -> Vec<String> {
        Self::ids_in(&self.local_state())
    }

    /// The local state's root outputs, with every scalar as a string so that 0.11's and 0.12's compare.
    #[track_caller]
    pub fn outputs(&self) -> BTreeMap<String, Value> {
        let state = self.local_state();
        let outputs = state
            .get("outputs")
            .unwrap_or(&state["modules"][0]["outputs"]);
        let outputs = outputs.as_object().into_iter().flatten();
        outputs
            .map(|(name, output)| (name.clone(), with_text_scalars(&output["value"])))
            .collect()
    }

    /// Runs `tfuplift VERB DIR ARGS…` with 0.11, 0.12 and the stack's plugin folder.
    pub fn tfuplift(&self, verb: &str, args: &[&str]) -> Ran {
        run(&mut self.tfuplift_command(verb, args, &[Tf::V0_11.path(), Tf::V0_12.path()]))
    }

    /// The same call with other binaries or wrappers, not yet started.
    pub fn tfuplift_command(&self, verb: &str, args: &[&str], binaries: &[PathBuf]) -> Command {
        let mut command = self.here(tfuplift());
        command
            .arg(verb)
            .arg(&self.dir)
            .args(args)
            .arg("--plugin-dir")
            .arg(self.plugins());
        for binary in binaries {
            command.arg("--terraform").arg(binary);
        }
        command
    }

    fn here(&self, mut command: Command) -> Command {
        command
            .current_dir(&self.dir)
            .envs(self.env.iter().cloned());
        command
    }
}

/// A folder in `tests`.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests")
        .join(name)
}

/// Every file below `dir` by relative path, except in `.terraform`, `.tfuplift` and `.git`.
pub fn files_in(dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    ignore::WalkBuilder::new(dir)
        .standard_filters(false)
        .filter_entry(|entry| {
            !matches!(
                entry.file_name().to_str(),
                Some(".terraform" | ".tfuplift" | ".git")
            )
        })
        .build()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
        .map(|path| {
            (
                path.strip_prefix(dir).unwrap().to_owned(),
                fs::read(&path).unwrap(),
            )
        })
        .collect()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(scalar: &Value) -> String {
    scalar
        .as_str()
        .map_or_else(|| scalar.to_string(), str::to_owned)
}

fn with_text_scalars(value: &Value) -> Value {
    match value {
        Value::Array(list) => list.iter().map(with_text_scalars).collect(),
        Value::Object(map) => map
            .iter()
            .map(|(key, item)| (key.clone(), with_text_scalars(item)))
            .collect(),
        scalar => text(scalar).into(),
    }
}
