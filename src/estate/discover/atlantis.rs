//! The deployments that `atlantis.yaml` lists, with the options that its workflows give Terraform.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;

use super::draft::{DEFAULT_WORKSPACE, Doubts, Draft, Origin};
use super::folders::Folder;
use crate::config;
use crate::secrets::{Secrets, is_secret_name, pattern};

const FILE_NAME: &str = "atlantis.yaml";

static SHELL_VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$(?:(\w+)|\{(\w+)\})"));
/// The arguments of a `terraform init` or `terraform plan` in a script.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^[^#\n]*?\b(?:terraform|tofu)\S*\s+(?:init|plan)\b([^\n;&|>]*)")
});

#[derive(Default, Deserialize)]
struct Document {
    projects: Option<Vec<Project>>,
    workflows: Option<HashMap<String, Value>>,
}

#[derive(Deserialize)]
struct Project {
    dir: String,
    name: Option<String>,
    workspace: Option<String>,
    workflow: Option<String>,
}

#[derive(Default)]
pub struct Atlantis {
    projects: HashMap<PathBuf, Vec<Project>>,
    workflows: HashMap<String, Value>,
}

impl Atlantis {
    pub fn read(root: &Path, is_terraform: impl Fn(&Path) -> bool, doubts: &mut Doubts) -> Self {
        let path = root.join(FILE_NAME);
        if !path.exists() {
            return Self::default();
        }
        let document = parse(&path).unwrap_or_else(|reason| {
            doubts.insert(path.clone(), reason);
            Document::default()
        });
        let mut projects: HashMap<PathBuf, Vec<Project>> = HashMap::new();
        for project in document.projects.unwrap_or_default() {
            match root.join(&project.dir).canonicalize() {
                Ok(dir) if is_terraform(&dir) => projects.entry(dir).or_default().push(project),
                _ => {
                    let reason = format!("{FILE_NAME} lists it, but it holds no Terraform file");
                    doubts.insert(root.join(&project.dir), reason);
                }
            }
        }
        Self {
            projects,
            workflows: document.workflows.unwrap_or_default(),
        }
    }

    pub fn lists(&self, dir: &Path) -> bool {
        self.projects.contains_key(dir)
    }

    /// One deployment for each project of the stack that says more than its folder.
    pub fn drafts(&self, stack: &Folder, doubts: &mut Doubts) -> Vec<Draft> {
        let projects = self.projects.get(&stack.dir).map_or(&[][..], Vec::as_slice);
        let is_in_workspace = |project: &Project| project.workspace() != DEFAULT_WORKSPACE;
        let uses_workspaces = projects.iter().any(is_in_workspace);
        let mut drafts = Vec::new();
        for project in projects {
            let mut reader = Reader::new(stack, project);
            if uses_workspaces {
                reader.draft.entry.workspace = Some(project.workspace().to_owned());
            }
            match reader.read(&self.workflows) {
                Ok(()) if uses_workspaces || reader.has_options => drafts.push(reader.draft),
                Ok(()) => {}
                Err(reason) => {
                    doubts.insert(
                        stack.dir.clone(),
                        format!("its workflow in {FILE_NAME} {reason}"),
                    );
                }
            }
        }
        drafts
    }
}

fn parse(path: &Path) -> Result<Document, String> {
    let source = config::read_source(path).map_err(|_| "it cannot be read as UTF-8 text")?;
    // Every project may refer to the same defaults.
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { enforce_alias_anchor_ratio: false },
    };
    // The parser's message quotes the file, which may hold secrets.
    serde_saphyr::from_str_with_options(&source.text, options).map_err(|error| {
        let line = error.location().map_or(1, |place| place.line());
        format!("line {line} is not what Atlantis reads")
    })
}

impl Project {
    fn workspace(&self) -> &str {
        self.workspace.as_deref().unwrap_or(DEFAULT_WORKSPACE)
    }
}

/// Follows the steps of one project's plan.
struct Reader<'a> {
    stack: &'a Folder,
    project: &'a Project,
    /// The variables that a step's shell would expand.
    shell: BTreeMap<String, String>,
    draft: Draft,
    has_options: bool,
}

impl<'a> Reader<'a> {
    fn new(stack: &'a Folder, project: &'a Project) -> Self {
        let mut draft = Draft::new(stack);
        draft.origin = Origin::Atlantis;
        draft.entry.name = project.name.clone().filter(|name| !name.is_empty());
        let shell = [
            ("WORKSPACE", project.workspace()),
            ("PROJECT_NAME", project.name.as_deref().unwrap_or_default()),
            ("REPO_REL_DIR", &draft.entry.stack),
            ("DIR", "."),
        ];
        let shell = shell
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .into();
        Self {
            stack,
            project,
            shell,
            draft,
            has_options: false,
        }
    }

    /// The error says what the workflow does that cannot be followed.
    fn read(&mut self, workflows: &HashMap<String, Value>) -> Result<(), String> {
        let mut evidence = format!("{FILE_NAME} lists it.");
        let mut steps = &vec![Value::from("plan")];
        if let Some(name) = &self.project.workflow {
            let workflow = workflows.get(name).ok_or("is defined on the server")?;
            steps = workflow["plan"]["steps"].as_array().unwrap_or(steps);
            evidence = format!("{FILE_NAME} lists it, with the workflow {name}.");
        }
        self.draft.entry.evidence.push(evidence);
        for step in steps {
            self.step(step)?;
        }
        Ok(())
    }

    fn step(&mut self, step: &Value) -> Result<(), String> {
        if let Some(name) = step["env"]["name"].as_str() {
            self.set_environment(name, &step["env"]["value"])?;
        }
        for command in ["init", "plan"] {
            let arguments = step[command]["extra_args"].as_array().into_iter().flatten();
            let arguments: Vec<&str> = arguments.filter_map(Value::as_str).collect();
            // Atlantis hands the arguments to a shell as one line.
            self.arguments(&arguments.join(" "))?;
        }
        if let Some(script) = step["run"].as_str().or(step["run"]["command"].as_str()) {
            for command in COMMAND.captures_iter(&script.replace("\\\n", " ")) {
                self.arguments(&command[1])?;
            }
        }
        // Its own plan step adds this file last, if it exists.
        let usual = format!("env/{}.tfvars", self.project.workspace());
        if (step == "plan" || step.get("plan").is_some()) && self.stack.dir.join(&usual).is_file() {
            self.variable_file(&usual)?;
        }
        Ok(())
    }

    fn set_environment(&mut self, name: &str, value: &Value) -> Result<(), String> {
        let text = match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
            _ => None,
        };
        let needed = || {
            text.as_deref()
                .ok_or(format!("computes {name} when it runs"))
        };
        match name {
            "TF_CLI_ARGS" | "TF_CLI_ARGS_init" | "TF_CLI_ARGS_plan" => {
                return self.arguments(needed()?);
            }
            "TF_WORKSPACE" => self.draft.entry.workspace = Some(self.expanded(needed()?)),
            _ if name.starts_with("TF_CLI_ARGS") || name == "TF_DATA_DIR" => return Ok(()),
            _ => {
                let Some(text) = self.if_plain(name, text.as_deref()) else {
                    return Ok(());
                };
                let variable = name.strip_prefix("TF_VAR_").map(str::to_owned);
                self.draft.set_variables.extend(variable);
                self.draft.entry.env.insert(name.to_owned(), text.clone());
                self.shell.insert(name.to_owned(), text);
            }
        }
        self.has_options = true;
        Ok(())
    }

    fn arguments(&mut self, line: &str) -> Result<(), String> {
        let words = shlex::split(line).ok_or("has an unclosed quote")?;
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let Some(option) = word.strip_prefix("--").or(word.strip_prefix('-')) else {
                continue;
            };
            let (name, value) = option
                .split_once('=')
                .map_or((option, None), |(name, value)| (name, Some(value)));
            if ["backend-config", "var-file", "var", "state"].contains(&name) {
                let value = value.or_else(|| words.next()).unwrap_or_default();
                self.option(name, &self.expanded(value))?;
            }
        }
        Ok(())
    }

    fn expanded(&self, text: &str) -> String {
        let value = |found: &Captures| {
            let name = found[0].trim_matches(['$', '{', '}']);
            self.shell
                .get(name)
                .map_or(&found[0], String::as_str)
                .to_owned()
        };
        SHELL_VARIABLE.replace_all(text, value).into_owned()
    }

    fn option(&mut self, option: &str, value: &str) -> Result<(), String> {
        self.has_options = true;
        match (option, value.split_once('=')) {
            ("var-file", _) => self.variable_file(value)?,
            // Terraform ignores it for a remote backend.
            ("state", _) if self.stack.is_local() => {
                self.draft.entry.state = Some(self.file(value)?)
            }
            ("var", Some((name, value))) => {
                if let Some(value) = self.if_plain(name, Some(value)) {
                    self.draft.set_variables.insert(name.to_owned());
                    self.draft.entry.vars.insert(name.to_owned(), value);
                }
            }
            ("backend-config", Some((name, value))) => {
                if let Some(value) = self.if_plain(name, Some(value)) {
                    self.draft
                        .entry
                        .backend_config
                        .push(format!("{name}={value}"));
                    self.draft.backend.insert(name.to_owned(), value.into());
                } else if config::backend_settings::locating().any(|known| known == name) {
                    return Err(format!(
                        "computes the backend's {name} when it runs, or keeps it secret"
                    ));
                }
            }
            ("backend-config", None) => {
                let path = self.file(value)?;
                let settings = config::read_settings(&self.stack.dir.join(&path));
                self.draft.backend.extend(settings.unwrap_or_default());
                self.draft.entry.backend_config.push(path);
            }
            _ => {}
        }
        Ok(())
    }

    fn variable_file(&mut self, given: &str) -> Result<(), String> {
        let path = self.file(given)?;
        match config::read_settings(&self.stack.dir.join(&path)) {
            Ok(values) => self.draft.set_variables.extend(values.keys().cloned()),
            Err(_) => self.draft.has_unknown_values = true,
        }
        self.draft
            .entry
            .var_files
            .retain(|earlier| *earlier != path);
        self.draft.entry.var_files.push(path);
        self.has_options = true;
        Ok(())
    }

    fn file(&mut self, given: &str) -> Result<String, String> {
        let real_path = self.stack.dir.join(given).canonicalize();
        self.draft
            .files
            .push(real_path.map_err(|_| "names a file that is not here")?);
        Ok(given.trim_start_matches("./").to_owned())
    }

    /// The value, unless it is computed or may be secret. Then the operator is asked for it.
    fn if_plain(&mut self, name: &str, value: Option<&str>) -> Option<String> {
        let is_secret = |value: &str| {
            is_secret_name(name.trim_start_matches("TF_VAR_"))
                || Secrets::default().mask(value) != value
        };
        let plain = value.filter(|value| !value.contains(['$', '`']) && !is_secret(value));
        if plain.is_none() {
            let gap = format!(
                "The workflow sets {name}, which is computed or may be secret. Give it when you run tfuplift."
            );
            self.draft.entry.gaps.push(gap);
        }
        plain.map(str::to_owned)
    }
}
