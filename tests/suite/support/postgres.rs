//! A real PostgreSQL on a free loopback port, stopped on drop.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::process::{command, run};
use super::servers::backend_block;

/// PostgreSQL refuses to run as root, so root starts it as this user.
const NOBODY: u32 = 65534;

pub struct Postgres {
    programs: PathBuf,
    folder: TempDir,
    port: u16,
}

impl Postgres {
    pub const PASSWORD: &str = "hunter2hunter2";

    pub fn start() -> Self {
        let mut server = Self {
            programs: install(),
            folder: tempfile::tempdir().unwrap(),
            port: 0,
        };
        let password = server.folder.path().join("password");
        fs::write(&password, Self::PASSWORD).unwrap();
        if rustix::process::geteuid().is_root() {
            for path in [server.folder.path(), &password] {
                chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        // 0.12's driver does not know SCRAM.
        let options = [
            "-U",
            "postgres",
            "--auth=password",
            "--pwfile=password",
            "--no-sync",
            "--no-locale",
        ];
        run(server.program("initdb").args(options)).exits(0);
        // Another process can take a port after we free it and before the server binds it.
        for _attempt in 0..3 {
            let free = TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr());
            server.port = free.unwrap().port();
            let options = format!("-h 127.0.0.1 -p {} -k '' -F", server.port);
            let start = ["start", "--wait", "--log=log", "-o", &options];
            if run(server.program("pg_ctl").args(start)).code == 0 {
                return server;
            }
        }
        let log = fs::read_to_string(server.folder.path().join("log"));
        panic!("PostgreSQL did not start:\n{}", log.unwrap());
    }

    /// A `terraform` block that keeps the states in the database `postgres`.
    pub fn backend(&self) -> String {
        backend_block("pg", &[("conn_str", &self.url())])
    }

    /// Runs `work` while another session holds the lock of every state.
    pub fn while_locked<T>(&self, work: impl FnOnce() -> T) -> T {
        let mut session = self.program("psql");
        session.args(["-X", "-A", "-t", "-v", "ON_ERROR_STOP=1", &self.url()]);
        let mut session = session
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut input = session.stdin.take().unwrap();
        let query = "SELECT bool_and(pg_try_advisory_lock(id)) FROM terraform_remote_state.states;";
        writeln!(input, "{query}").unwrap();
        let mut lines = BufReader::new(session.stdout.take().unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), "t");
        let result = work();
        drop(input);
        session.wait().unwrap();
        result
    }

    fn url(&self) -> String {
        let (password, port) = (Self::PASSWORD, self.port);
        format!("postgres://postgres:{password}@127.0.0.1:{port}/postgres?sslmode=disable")
    }

    fn program(&self, name: &str) -> Command {
        let mut program = command(self.programs.join(name));
        program
            .env("PGDATA", "data")
            .current_dir(self.folder.path());
        if rustix::process::geteuid().is_root() {
            program.uid(NOBODY).gid(NOBODY);
        }
        program
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = self
            .program("pg_ctl")
            .args(["stop", "--mode=immediate"])
            .output();
    }
}

/// The folder of PostgreSQL's programs: those on the PATH, or else conda-forge's.
fn install() -> PathBuf {
    if let Ok(found) = which::which("pg_ctl") {
        return found.canonicalize().unwrap().parent().unwrap().to_owned();
    }
    // Not in the tests' cache, since no other user can enter root's home.
    let user = rustix::process::geteuid().as_raw();
    let top = std::env::temp_dir().join(format!("tfuplift-tests-postgresql-{user}"));
    fs::create_dir_all(&top).unwrap();
    assert_eq!(
        top.symlink_metadata().unwrap().uid(),
        user,
        "{top:?} is someone else's"
    );
    let lock = File::create(top.join("lock")).unwrap();
    lock.lock().unwrap();
    let (prefix, receipt) = (top.join("prefix"), top.join("installed"));
    if !receipt.exists() {
        let create = [
            "create",
            "--yes",
            "--quiet",
            "--override-channels",
            "-c",
            "conda-forge",
        ];
        run(Command::new("micromamba")
            .args(create)
            .arg("--prefix")
            .arg(&prefix)
            .arg("postgresql=18"))
        .exits(0);
        fs::write(receipt, "").unwrap();
    }
    prefix.join("bin")
}
