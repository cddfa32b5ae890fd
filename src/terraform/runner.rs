//! Runs binaries in a controlled environment, and reports each run as events.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{fmt, io};

use super::binary::Binary;
use super::cancel::Cancel;
use super::environment::Environment;
use super::invocation::Invocation;
use super::process::{self, Limits, OnLine, ProcessEnd};

/// Prefixes of the variables with which the operator's shell could change what we run.
const NOT_INHERITED: [&str; 5] = [
    "TF_CLI_ARGS",
    "TF_DATA_DIR",
    "TF_WORKSPACE",
    "TF_LOG",
    "TF_PLUGIN_CACHE_DIR",
];
const ALWAYS_SET: [(&str, &str); 4] = [
    ("CHECKPOINT_DISABLE", "1"),
    ("TF_IN_AUTOMATION", "1"),
    ("TF_INPUT", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
];

/// Whether Terraform sees this variable of the runner's environment.
pub fn is_passed_on(name: &OsStr) -> bool {
    let has_prefix = |prefix: &&str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
    !NOT_INHERITED.iter().any(has_prefix) && ALWAYS_SET.iter().all(|(own, _)| name != *own)
}

/// Clones share the cancel token and the receiver of events, and may run at the same time.
#[derive(Clone)]
pub struct Runner {
    environment: Arc<Environment>,
    cancel: Cancel,
    sink: Arc<dyn Fn(Event) + Send + Sync>,
}

/// Tells the events of concurrent runs apart. Unique within this process.
pub type RunId = u64;

/// Arrives on the thread that called `run`. Its text is neither masked nor free of control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// `command` can be pasted into a shell in `dir`.
    Started {
        id: RunId,
        command: String,
        dir: PathBuf,
    },
    /// A line of stdout or stderr, without its line end.
    Line { id: RunId, text: String },
    Finished {
        id: RunId,
        duration: Duration,
        outcome: RunOutcome,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunOutcome {
    Exited(i32),
    Interrupted,
    /// It could not start, timed out, or died of a signal.
    Failed,
}

/// The result of a process that exited by itself, with any exit code.
#[derive(Clone)]
pub struct Output {
    pub code: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("interrupted")]
    Interrupted,
    #[error("cannot run {} in {}: {source}", program.display(), dir.display())]
    Io {
        program: PathBuf,
        dir: PathBuf,
        source: io::Error,
    },
    #[error("{} was ended by signal {signal}", program.display())]
    Signalled { program: PathBuf, signal: i32 },
    #[error("{} gave no answer in {} seconds", program.display(), after.as_secs())]
    TimedOut { program: PathBuf, after: Duration },
    #[error("tfuplift never passes {option} to {command}")]
    Refused { command: String, option: String },
    /// From [`Runner::run_ok`] only. `message` is the binary's own, and is not masked.
    #[error("{command} failed with exit code {code}:\n{message}")]
    Failed {
        command: String,
        code: i32,
        message: String,
    },
}

/// A call of any program.
#[derive(Default)]
pub(super) struct Job {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub env: Vec<(OsString, OsString)>,
    pub dir: PathBuf,
    pub shown: String,
    pub stdin: Option<File>,
    pub quiet: bool,
    pub uninterruptible: bool,
    pub limits: Option<Limits>,
}

impl Runner {
    /// A runner with a new token, whose events go nowhere.
    pub fn new(environment: Environment) -> Self {
        Self {
            environment: Arc::new(environment),
            cancel: Cancel::new(),
            sink: Arc::new(drop),
        }
    }

    /// This runner with another token, such as a new one for cleaning up after a cancel.
    pub fn with_cancel(&self, cancel: Cancel) -> Self {
        Self {
            cancel,
            ..self.clone()
        }
    }

    pub fn with_events(&self, sink: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self {
            sink: Arc::new(sink),
            ..self.clone()
        }
    }

    /// This runner with more environment variables for the programs that it starts.
    pub fn with_variables(&self, variables: &[(String, String)]) -> Self {
        let mut runner = self.clone();
        if !variables.is_empty() {
            let mut environment = Environment::clone(&self.environment);
            for (name, value) in variables {
                environment = environment.with(name, value);
            }
            runner.environment = environment.into();
        }
        runner
    }

    pub fn without_variable(&self, name: &str) -> Self {
        Self {
            environment: Environment::clone(&self.environment).without(name).into(),
            ..self.clone()
        }
    }

    pub fn cancel_token(&self) -> &Cancel {
        &self.cancel
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Runs Terraform and waits. Any exit code is `Ok`; a run that a cancel reached is `Interrupted`
    /// even if it exits 0. A state push is `Interrupted` only if it never started.
    pub fn run(&self, binary: &Binary, invocation: Invocation) -> Result<Output, RunError> {
        if let Some(option) = invocation.unsafe_option() {
            return Err(RunError::Refused {
                command: invocation.name(),
                option: option.to_owned(),
            });
        }
        self.execute(Job::terraform(&binary.path, invocation))
    }

    /// As [`Self::run`], but an exit code that means a failure is [`RunError::Failed`].
    pub fn run_ok(&self, binary: &Binary, invocation: Invocation) -> Result<Output, RunError> {
        let command = format!("{binary} {}", invocation.name());
        let (quiet, is_success) = (invocation.quiet, invocation.is_success());
        let output = self.run(binary, invocation)?;
        if is_success(output.code) {
            return Ok(output);
        }
        // The stdout of a quiet run may be a state.
        let message = if quiet {
            output.stderr.trim().to_owned()
        } else {
            output.error_text()
        };
        Err(RunError::Failed {
            command,
            code: output.code,
            message,
        })
    }

    pub(super) fn execute(&self, job: Job) -> Result<Output, RunError> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        if self.cancel.is_cancelled() {
            return Err(RunError::Interrupted);
        }
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let start = Instant::now();
        (self.sink)(Event::Started {
            id,
            command: job.shown.clone(),
            dir: job.dir.clone(),
        });
        let result = self.start_and_wait(id, job);
        let outcome = match &result {
            Ok(output) => RunOutcome::Exited(output.code),
            Err(RunError::Interrupted) => RunOutcome::Interrupted,
            Err(_) => RunOutcome::Failed,
        };
        (self.sink)(Event::Finished {
            id,
            duration: start.elapsed(),
            outcome,
        });
        result
    }

    fn start_and_wait(&self, id: RunId, job: Job) -> Result<Output, RunError> {
        let command = duct::cmd(&job.program, &job.args)
            .dir(&job.dir)
            .full_env(self.variables(&job));
        let command = match job.stdin {
            Some(file) => command.stdin_file(file),
            None => command.stdin_null(),
        };
        let emit = |line: &[u8]| {
            let text = String::from_utf8_lossy(line)
                .trim_end_matches(['\r', '\n'])
                .to_owned();
            (self.sink)(Event::Line { id, text });
        };
        let on_line: Option<OnLine> = if job.quiet { None } else { Some(&emit) };
        let end = if job.uninterruptible {
            process::run_to_the_end(command, on_line)
        } else {
            process::run(command, &self.cancel, job.limits, on_line)
        };
        let program = job.program;
        match end {
            Ok(ProcessEnd::Exited {
                status,
                stdout,
                stderr,
            }) => match status.code() {
                Some(code) => Ok(Output {
                    code,
                    stdout,
                    stderr: String::from_utf8_lossy_owned(stderr),
                }),
                None => Err(RunError::Signalled {
                    program,
                    signal: status.signal().unwrap_or_default(),
                }),
            },
            Ok(ProcessEnd::Interrupted) => Err(RunError::Interrupted),
            Ok(ProcessEnd::TimedOut(after)) => Err(RunError::TimedOut { program, after }),
            Err(source) => Err(RunError::Io {
                program,
                dir: job.dir,
                source,
            }),
        }
    }

    fn variables(&self, job: &Job) -> BTreeMap<OsString, OsString> {
        let mut variables = BTreeMap::new();
        for (name, value) in self.environment.vars() {
            if is_passed_on(name) {
                variables.insert(name.clone(), value.clone());
            }
        }
        for (name, value) in ALWAYS_SET {
            variables.insert(name.into(), value.into());
        }
        // Terraform takes `path.cwd` from PWD, so a folder given through a link keeps that spelling.
        if let Ok(dir) = std::path::absolute(&job.dir) {
            variables.insert("PWD".into(), dir.into());
        }
        variables.extend(job.env.iter().cloned());
        variables
    }
}

impl Job {
    pub fn terraform(program: &Path, invocation: Invocation) -> Self {
        Self {
            program: program.to_owned(),
            args: invocation.argv(),
            env: invocation.variables().collect(),
            shown: invocation.command_line(program),
            uninterruptible: invocation.writes_state(),
            quiet: invocation.quiet,
            dir: invocation.dir,
            stdin: invocation.stdin,
            limits: None,
        }
    }
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.code == 0
    }

    pub fn stdout_text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.stdout)
    }

    /// What a failed run said: its stderr, or else its stdout, where 0.11 puts some errors.
    pub fn error_text(&self) -> String {
        match self.stderr.trim() {
            "" => self.stdout_text().trim().to_owned(),
            stderr => stderr.to_owned(),
        }
    }
}

/// Without stdout, which may be a state.
impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Output")
            .field("code", &self.code)
            .field("stderr", &self.stderr)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Runner {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Runner")
            .field("cancel", &self.cancel)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for RunOutcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exit {code}"),
            Self::Interrupted => f.write_str("interrupted"),
            Self::Failed => f.write_str("failed"),
        }
    }
}
