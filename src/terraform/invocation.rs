//! One call of Terraform. No constructor gives `apply` or `destroy`.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};

const DETAILED_EXIT_CODE: &str = "-detailed-exitcode";

/// A subcommand with its arguments, folder and variables. Those that take `-no-color` and
/// `-input=false` get them.
pub struct Invocation {
    subcommand: Subcommand,
    args: Vec<Argument>,
    env: Vec<(String, OsString)>,
    /// Comes after the options, as Terraform requires.
    operand: Option<PathBuf>,
    pub(super) dir: PathBuf,
    pub(super) stdin: Option<File>,
    pub(super) quiet: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Subcommand {
    Init,
    Get,
    Validate,
    Plan,
    Refresh,
    Import,
    Show,
    StatePull,
    StatePush,
    WorkspaceList,
    ProvidersSchema,
    Version,
}

/// An argument, and what the command log shows in its place.
struct Argument {
    value: OsString,
    shown: String,
}

impl Argument {
    fn plain(value: &OsStr) -> Self {
        Self {
            value: value.to_owned(),
            shown: value.to_string_lossy().into_owned(),
        }
    }

    fn secret(prefix: &str, secret: &OsStr) -> Self {
        let mut value = OsString::from(prefix);
        value.push(secret);
        Self {
            value,
            shown: format!("{prefix}***"),
        }
    }
}

impl Subcommand {
    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Init => &["init", "-no-color", "-input=false"],
            Self::Get => &["get", "-no-color"],
            Self::Validate => &["validate", "-no-color"],
            Self::Plan => &["plan", "-no-color", "-input=false"],
            Self::Refresh => &["refresh", "-no-color", "-input=false"],
            Self::Import => &["import", "-no-color", "-input=false"],
            Self::Show => &["show", "-no-color"],
            Self::StatePull => &["state", "pull"],
            Self::StatePush => &["state", "push"],
            Self::WorkspaceList => &["workspace", "list"],
            Self::ProvidersSchema => &["providers", "schema", "-json"],
            Self::Version => &["version"],
        }
    }
}

impl Invocation {
    pub fn init(dir: impl Into<PathBuf>) -> Self {
        Self::new(Subcommand::Init, dir)
    }

    /// An `init` that takes providers from `plugins`, a folder of ours. It gets a plugin cache of its own,
    /// because 0.14 and later would replace entries in the operator's cache with links into `plugins`.
    pub fn init_from(dir: impl Into<PathBuf>, plugins: &Path) -> std::io::Result<Self> {
        let cache = plugins.with_extension("cache");
        fs_err::create_dir_all(&cache)?;
        Ok(Self::init(dir)
            .option("-plugin-dir", plugins)
            .env("TF_PLUGIN_CACHE_DIR", cache))
    }

    pub fn get(dir: impl Into<PathBuf>) -> Self {
        Self::new(Subcommand::Get, dir)
    }

    pub fn validate(dir: impl Into<PathBuf>) -> Self {
        Self::new(Subcommand::Validate, dir)
    }

    pub fn plan(dir: impl Into<PathBuf>) -> Self {
        Self::new(Subcommand::Plan, dir)
    }

    /// Makes a plan exit with 0 only if it changes nothing at all, and with 2 if it does.
    pub fn detailed_exit_code(self) -> Self {
        self.arg(DETAILED_EXIT_CODE)
    }

    /// It writes a state, so it is only for a rehearsal's copy. That is named, as 0.12 ignores the backend's `path`.
    pub fn refresh(dir: impl Into<PathBuf>, copy_of_state: &Path) -> Self {
        Self::new(Subcommand::Refresh, dir)
            .option("-state", copy_of_state)
            .quiet()
    }

    /// It writes a state, so it is only for a rehearsal's copy. Add the address and the id last.
    pub fn import(dir: impl Into<PathBuf>, copy_of_state: &Path) -> Self {
        Self::new(Subcommand::Import, dir).option("-state", copy_of_state)
    }

    /// Add `-json` for 0.12 and later.
    pub fn show(dir: impl Into<PathBuf>, plan_file: impl Into<PathBuf>) -> Self {
        Self {
            operand: Some(plan_file.into()),
            ..Self::new(Subcommand::Show, dir)
        }
        .quiet()
    }

    pub fn state_pull(dir: impl Into<PathBuf>) -> Self {
        Self::new(Subcommand::StatePull, dir).quiet()
    }

    /// Once started, a push is never interrupted. It accepts only `-lock-timeout=` and `-ignore-remote-version`.
    pub fn state_push(dir: impl Into<PathBuf>, state_file: impl Into<PathBuf>) -> Self {
        Self {
            operand: Some(state_file.into()),
            ..Self::new(Subcommand::StatePush, dir)
        }
    }

    pub fn workspace_list(dir: impl Into<PathBuf>) -> Self {
        Self::new(Subcommand::WorkspaceList, dir)
    }

    pub fn providers_schema(dir: impl Into<PathBuf>) -> Self {
        Self::new(Subcommand::ProvidersSchema, dir).quiet()
    }

    pub fn version(dir: impl Into<PathBuf>) -> Self {
        Self::new(Subcommand::Version, dir)
    }

    fn new(subcommand: Subcommand, dir: impl Into<PathBuf>) -> Self {
        Self {
            subcommand,
            args: Vec::new(),
            env: Vec::new(),
            operand: None,
            dir: dir.into(),
            stdin: None,
            quiet: false,
        }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.args.push(Argument::plain(arg.as_ref()));
        self
    }

    /// The argument `name=value`, as in `option("-plugin-dir", path)`.
    pub fn option(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.arg([name.as_ref(), value.as_ref()].join("=".as_ref()))
    }

    /// One argument, of which only `prefix` is ever shown: `secret_arg("-var=token=", value)`.
    pub fn secret_arg(mut self, prefix: &str, secret: impl AsRef<OsStr>) -> Self {
        self.args.push(Argument::secret(prefix, secret.as_ref()));
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.to_owned(), value.as_ref().to_owned()));
        self
    }

    /// Where `init` keeps its data, in place of `.terraform`.
    pub fn data_dir(self, dir: impl AsRef<Path>) -> Self {
        self.env("TF_DATA_DIR", dir.as_ref())
    }

    pub fn workspace(self, name: &str) -> Self {
        self.env("TF_WORKSPACE", name)
    }

    /// The child's standard input, in place of the null device. A lock on the file stays held for as
    /// long as the child runs, even if tfuplift is killed.
    pub fn stdin(mut self, file: File) -> Self {
        self.stdin = Some(file);
        self
    }

    /// Lets Terraform ask questions, and gives it the lines of a file as the answers.
    pub fn answering(self, answers: File) -> Self {
        self.arg("-input=true").env("TF_INPUT", "1").stdin(answers)
    }

    /// Keeps the output out of the events. Subcommands that print a state or JSON are quiet already.
    pub fn quiet(mut self) -> Self {
        self.quiet = true;
        self
    }

    /// With `-detailed-exitcode`, a plan that has changes exits with 2.
    pub(super) fn is_success(&self) -> fn(i32) -> bool {
        if self.args.iter().any(|arg| arg.shown == DETAILED_EXIT_CODE) {
            |code| code == 0 || code == 2
        } else {
            |code| code == 0
        }
    }

    pub(super) fn writes_state(&self) -> bool {
        self.subcommand == Subcommand::StatePush
    }

    /// An option that would let a push skip its lock or its checks of the stored state, or let `init` write a state.
    pub(super) fn unsafe_option(&self) -> Option<&str> {
        self.args.iter().map(|arg| arg.shown.as_str()).find(|arg| {
            let name = arg.trim_start_matches('-').split('=').next();
            match self.subcommand {
                Subcommand::StatePush => {
                    !matches!(name, Some("lock-timeout" | "ignore-remote-version"))
                }
                Subcommand::Init => matches!(name, Some("force-copy" | "migrate-state")),
                _ => false,
            }
        })
    }

    pub(super) fn argv(&self) -> Vec<OsString> {
        let mut argv: Vec<_> = self.subcommand.words().iter().map(OsString::from).collect();
        argv.extend(self.args.iter().map(|arg| arg.value.clone()));
        if let Some(operand) = &self.operand {
            argv.push(operand.into());
        }
        argv
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = (OsString, OsString)> {
        self.env
            .iter()
            .map(|(name, value)| (name.into(), value.clone()))
    }

    /// `init`, `state pull` and the like.
    pub(super) fn name(&self) -> String {
        let words = self
            .subcommand
            .words()
            .iter()
            .copied()
            .filter(|word| !word.starts_with('-'));
        words.collect::<Vec<_>>().join(" ")
    }

    /// The call as one would type it in a shell, without its secrets.
    pub(super) fn command_line(&self, program: &Path) -> String {
        let mut words = Vec::new();
        for (name, value) in &self.env {
            words.push(format!("{name}={}", quote(&value.to_string_lossy())));
        }
        words.push(quote(&program.to_string_lossy()));
        words.extend(self.subcommand.words().iter().map(|word| quote(word)));
        words.extend(self.args.iter().map(|arg| quote(&arg.shown)));
        if let Some(operand) = &self.operand {
            words.push(quote(&operand.to_string_lossy()));
        }
        words.join(" ")
    }
}

/// Quotes a word for a shell. In `-name=value` the two parts are quoted separately, which is easier to read.
pub fn quote(word: &str) -> String {
    let quoted = |text: &str| {
        shlex::Quoter::new()
            .allow_nul(true)
            .quote(text)
            .unwrap_or_default()
            .into_owned()
    };
    match word.split_once('=') {
        Some((name, value)) if name.starts_with('-') => {
            format!("{}={}", quoted(name), quoted(value))
        }
        _ => quoted(word),
    }
}

impl fmt::Debug for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{} in {}",
            self.command_line("terraform".as_ref()),
            self.dir.display()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_line_can_be_pasted_and_holds_no_secret() {
        let plan = Invocation::plan("/stack")
            .workspace("it's")
            .option("-out", "/my plans/$x")
            .secret_arg("-var=token=", "hunter2");
        let words = shlex::split(&plan.command_line("/my bin/terraform".as_ref())).unwrap();
        assert_eq!(
            words.join("|"),
            "TF_WORKSPACE=it's|/my bin/terraform|plan|-no-color|-input=false|\
             -out=/my plans/$x|-var=token=***"
        );
        assert!(!format!("{plan:?}").contains("hunter2"));
        assert_eq!(plan.argv().last().unwrap(), "-var=token=hunter2");
    }
}
