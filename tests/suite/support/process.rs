//! Runs programs in a clean environment, and checks what they did.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use tfuplift::internals::Environment;

/// This process's variables, without any that could lead a child to a real account, a proxy or the
/// developer's own Terraform settings.
pub fn environment() -> Environment {
    let is_personal = |name: &str| {
        ["TF_", "AWS_", "CONSUL_"]
            .iter()
            .any(|start| name.starts_with(start))
            || name.ends_with("_PROXY")
    };
    let environment = std::env::vars_os()
        .filter(|(name, _)| !is_personal(&name.to_string_lossy().to_uppercase()))
        .fold(Environment::default(), |environment, (name, value)| {
            environment.with(name, value)
        })
        .with("CHECKPOINT_DISABLE", "1")
        .with("TFUPLIFT_REGISTRY_URL", "off")
        // Terraform and its providers then spend less time on collecting garbage.
        .with("GOGC", "400")
        .with("TF_CLI_CONFIG_FILE", "/dev/null")
        // 0.11 knows only this name for it.
        .with("TERRAFORM_CONFIG", "/dev/null")
        .with("AWS_EC2_METADATA_DISABLED", "true")
        .with("AWS_ACCESS_KEY_ID", "test")
        .with("AWS_SECRET_ACCESS_KEY", "test");
    // Two thirds of a small plan go into the keys for talking to each provider. The benchmarks keep them.
    if env!("CARGO_CRATE_NAME") == "suite" {
        environment.with("TF_DISABLE_PLUGIN_TLS", "1")
    } else {
        environment
    }
}

/// A program with [`environment`] and no input.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .envs(environment().vars())
        .stdin(Stdio::null());
    command
}

/// The built `tfuplift`, with no arguments yet.
pub fn tfuplift() -> Command {
    command(env!("CARGO_BIN_EXE_tfuplift"))
}

/// Writes an executable shell script.
pub fn script(path: &Path, body: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    // A child writes it: a fork in another test could inherit our descriptor and make the file busy.
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
    run(command("sh").args(["-c", write]).arg(path).arg(body)).exits(0);
}

/// What a program did.
#[derive(Debug)]
pub struct Ran {
    pub command: String,
    /// -1 after a signal.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Ran {
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    let shown = words
        .map(OsStr::to_string_lossy)
        .collect::<Vec<_>>()
        .join(" ");
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {shown}: {error}"));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let code = output.status.code().unwrap_or(-1);
    Ran {
        command: shown,
        code,
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}", self.command, self.text());
        self
    }

    #[track_caller]
    pub fn says(self, phrase: &str) -> Self {
        assert!(
            self.text().contains(phrase),
            "{} did not say {phrase:?}:\n{}",
            self.command,
            self.text()
        );
        self
    }

    /// Both streams.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}", self.text()))
    }
}
