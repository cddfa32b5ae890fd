//! Takes the paths of temporary folders out of a command, as they are long and gone by the time it is read.

use std::path::{Path, PathBuf};

use crate::migration::relative;
use crate::terraform::quote;

const SCRATCH: &str = "/.tfuplift/scratch/";
/// The folder of a run that mirrors the file system's root.
const COPY: &str = "copy";
/// With a temporary path, these only keep a copy apart from the stack.
const PLUMBING: [&str; 4] = [
    "TF_DATA_DIR",
    "TF_PLUGIN_CACHE_DIR",
    "TF_CLI_CONFIG_FILE",
    "-plugin-dir",
];

/// What a path in a temporary folder stands for.
pub struct Scratch {
    pub stack: PathBuf,
    /// What it is a copy of.
    pub original: Option<PathBuf>,
}

impl Scratch {
    pub fn around(path: &Path) -> Option<Self> {
        let (stack, rest) = path.to_str()?.split_once(SCRATCH)?;
        let in_run = Path::new(rest.split_once('/').unwrap_or_default().1);
        let copied = in_run.strip_prefix(COPY).ok();
        Some(Self {
            stack: stack.into(),
            original: copied.map(|path| Path::new("/").join(path)),
        })
    }
}

/// A copied file appears under its own path from `folder`, and any other temporary file by its name alone.
pub fn without_scratch(command: &str, folder: &Path) -> String {
    let Some(words) = shlex::split(command) else {
        return command.to_owned();
    };
    let real_folder = Scratch::around(folder).and_then(|scratch| scratch.original);
    let mut shown = Vec::new();
    for word in &words {
        let setting = word.split_once('=').filter(|(name, _)| !name.contains('/'));
        let (name, value) = setting.map_or((None, &**word), |(name, value)| (Some(name), value));
        let path = Path::new(value);
        let value = match Scratch::around(path) {
            None => path.to_owned(),
            Some(_) if name.is_some_and(|name| PLUMBING.contains(&name)) => continue,
            Some(Scratch {
                original: Some(file),
                ..
            }) => relative(real_folder.as_deref().unwrap_or(folder), &file),
            Some(_) => path.file_name().unwrap_or_default().into(),
        };
        let value = quote(&value.to_string_lossy());
        shown.push(name.map_or(value.clone(), |name| format!("{}={value}", quote(name))));
    }
    shown.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_on_a_copy_reads_as_one_on_the_stack() {
        let run = "/my live/.tfuplift/scratch/run-x1";
        let command = format!(
            "TF_WORKSPACE=prod TF_DATA_DIR='{run}/data' /bin/terraform plan -plugin-dir='{run}/plugins' \
             -var-file='{run}/copy/my live/env/a b.tfvars' -var='token=***' -out='{run}/saved.plan'"
        );
        assert_eq!(
            without_scratch(&command, format!("{run}/copy/my live").as_ref()),
            "TF_WORKSPACE=prod /bin/terraform plan -var-file='env/a b.tfvars' -var='token=***' -out=saved.plan"
        );
    }
}
