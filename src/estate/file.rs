//! Reads `tfuplift.toml`.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::entry::EstateEntry;
use crate::config::read_source;
use crate::syntax::{SourceFile, Span, SyntaxError};
use crate::version::Release;

pub const FILE_NAME: &str = "tfuplift.toml";

#[derive(Default)]
pub struct Contents {
    pub entries: Vec<EstateEntry>,
    pub target: Option<Release>,
    pub renames: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    to: Option<Spanned<String>>,
    #[serde(default)]
    rename: BTreeMap<String, String>,
    #[serde(default)]
    deployment: Vec<Deployment>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Deployment {
    stack: Spanned<PathBuf>,
    name: Option<Spanned<String>>,
    #[serde(default)]
    backend_config: Vec<String>,
    #[serde(default)]
    var_file: Vec<PathBuf>,
    #[serde(default)]
    var: BTreeMap<String, Spanned<toml::Value>>,
    #[serde(default)]
    env: BTreeMap<String, Spanned<toml::Value>>,
    workspace: Option<String>,
    state: Option<Spanned<PathBuf>>,
}

struct Reader<'a> {
    root: &'a Path,
    source: Arc<SourceFile>,
}

/// Reads the file in the folder `root`.
pub fn read(root: &Path) -> Result<Contents, SyntaxError> {
    let reader = Reader {
        root,
        source: read_source(&root.join(FILE_NAME))?,
    };
    let document: Document = toml::from_str(&reader.source.text)
        .map_err(|error| reader.error(error.span().unwrap_or_default(), error.message()))?;
    let (mut entries, mut labels) = (Vec::new(), HashSet::new());
    for deployment in document.deployment {
        let span = deployment.stack.span();
        let entry = reader.entry(deployment)?;
        if !labels.insert(entry.label.clone()) {
            let message = format!("{} is listed twice; give each its own name", entry.label);
            return Err(reader.error(span, message));
        }
        entries.push(entry);
    }
    let mut target = None;
    if let Some(to) = document.to {
        let release = to.get_ref().parse::<Release>();
        target = Some(release.map_err(|error| reader.error(to.span(), error.to_string()))?);
    }
    Ok(Contents {
        entries,
        target,
        renames: document.rename,
    })
}

impl Reader<'_> {
    fn error(&self, span: Range<usize>, message: impl Into<String>) -> SyntaxError {
        let location = self.source.locate(Span::new(span.start, span.end));
        SyntaxError::new(location, message.into())
    }

    fn entry(&self, deployment: Deployment) -> Result<EstateEntry, SyntaxError> {
        let folder = deployment.stack.get_ref();
        let span = deployment.stack.span();
        let line = self.source.locate(Span::new(span.start, span.end)).line();
        let stack = self.root.join(folder).canonicalize().map_err(|error| {
            let message = format!("cannot open this stack's folder: {error}");
            self.error(deployment.stack.span(), message)
        })?;
        let mut label = label_of(folder);
        if let Some(name) = &deployment.name {
            if name.get_ref().is_empty() || name.get_ref().contains(':') {
                return Err(self.error(name.span(), "a name must not be empty or hold a colon"));
            }
            label = format!("{label}:{}", name.get_ref());
        } else if let Some(workspace) = &deployment.workspace {
            label = format!("{label}:{workspace}");
        }
        if label.contains(['*', '?']) {
            let message = "an id must not hold * or ?, since --only could not name it alone";
            return Err(self.error(span, message));
        }
        let mut backend_config = Vec::new();
        for item in deployment.backend_config {
            backend_config.push(if item.contains('=') {
                item
            } else {
                stack.join(item).to_string_lossy().into_owned()
            });
        }
        for (name, value) in &deployment.env {
            if name.starts_with("TF_CLI_ARGS") || name == "TF_WORKSPACE" {
                let message = format!(
                    "{name} would not be passed on; use `workspace`, `var`, `var-file` or `backend-config`"
                );
                return Err(self.error(value.span(), message));
            }
        }
        if let (Some(state), Some(workspace)) = (&deployment.state, &deployment.workspace)
            && workspace != "default"
        {
            let message = "give `state` or `workspace`, not both: in a workspace, 0.11 ignores -state and later releases \
                           obey it, so also take -state out of your commands";
            return Err(self.error(state.span(), message));
        }
        let var_files = deployment.var_file.iter().map(|file| stack.join(file));
        Ok(EstateEntry {
            label,
            backend_config,
            var_files: var_files.collect(),
            vars: self.pairs(deployment.var)?,
            env: self.pairs(deployment.env)?,
            workspace: deployment.workspace,
            state: deployment.state.map(|file| stack.join(file.get_ref())),
            line: Some(line),
            unit: None,
            stack,
        })
    }

    fn pairs(
        &self,
        table: BTreeMap<String, Spanned<toml::Value>>,
    ) -> Result<Vec<(String, String)>, SyntaxError> {
        let mut pairs = Vec::new();
        for (name, value) in table {
            let text = match value.get_ref() {
                toml::Value::String(text) => text.clone(),
                toml::Value::Integer(number) => number.to_string(),
                toml::Value::Boolean(flag) => flag.to_string(),
                _ => {
                    let message =
                        "write this value in quotes, as a shell would give it to Terraform";
                    return Err(self.error(value.span(), message));
                }
            };
            pairs.push((name, text));
        }
        Ok(pairs)
    }
}

/// The folder as an id has it: `./stacks/app/` is `stacks/app`.
fn label_of(folder: &Path) -> String {
    let steps = folder
        .components()
        .filter(|step| *step != Component::CurDir);
    let plain: PathBuf = steps.collect();
    if plain.is_empty() {
        ".".to_owned()
    } else {
        plain.to_string_lossy().into_owned()
    }
}
