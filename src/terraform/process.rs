//! One child in a process group of its own: its output, its deadline, and stopping it.

use std::io::{self, BufRead, BufReader, PipeWriter, Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use duct::Expression;
use rustix::process::{Pid, Signal, kill_process_group};

use super::cancel::{Cancel, Urgency};

/// Limits on the time and output of a program that may not be Terraform at all.
#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub bytes: u64,
}

pub enum ProcessEnd {
    Exited {
        status: ExitStatus,
        stdout: Vec<u8>,
        stderr: Vec<u8>,
    },
    Interrupted,
    TimedOut(Duration),
}

/// Takes each line of output as it comes, with its line end.
pub type OnLine<'a> = &'a dyn Fn(&[u8]);

enum Message {
    Line(Vec<u8>),
    Stdout(io::Result<Vec<u8>>),
    Stderr(io::Result<Vec<u8>>),
    Exited(io::Result<ExitStatus>),
    Cancel(Urgency),
}

/// Runs a command until it has exited and closed its output, or until it is stopped.
pub fn run(
    command: Expression,
    cancel: &Cancel,
    limits: Option<Limits>,
    on_line: Option<OnLine>,
) -> io::Result<ProcessEnd> {
    let group = Group::start()?;
    let (sender, messages) = mpsc::channel();
    let max_bytes = limits.map_or(u64::MAX, |limits| limits.bytes);
    let pipe = |done| collect(sender.clone(), max_bytes, on_line.is_some(), done);
    // The expression is dropped with this statement, and with it our ends of the pipes.
    let child = in_group(&command, group.id.as_raw_pid())
        .stdout_file(pipe(Message::Stdout)?)
        .stderr_file(pipe(Message::Stderr)?)
        .start()?;
    let exits = sender.clone();
    thread::spawn(move || exits.send(Message::Exited(child.wait().map(|output| output.status))));
    let _listening = cancel.listen(move |urgency| {
        let _ = sender.send(Message::Cancel(urgency));
    });

    let deadline = limits.map(|limits| Instant::now() + limits.time);
    let mut status = None;
    let mut stdout = None;
    let mut stderr = None;
    let mut interrupted = false;
    while status.is_none() || stdout.is_none() || stderr.is_none() {
        let time_left = deadline.map_or(Duration::MAX, |at| {
            at.saturating_duration_since(Instant::now())
        });
        match messages.recv_timeout(time_left) {
            Ok(Message::Line(line)) => {
                if let Some(on_line) = on_line {
                    on_line(&line);
                }
            }
            Ok(Message::Stdout(bytes)) => stdout = Some(bytes),
            Ok(Message::Stderr(bytes)) => stderr = Some(bytes),
            Ok(Message::Exited(result)) => status = Some(result),
            Ok(Message::Cancel(Urgency::Graceful)) => {
                interrupted = true;
                group.signal(Signal::INT);
                // A child that tried to prompt on the terminal is suspended, and gets SIGINT only once resumed.
                group.signal(Signal::CONT);
            }
            Ok(Message::Cancel(Urgency::Forced)) | Err(_) => break,
        }
    }
    match (status, stdout, stderr) {
        (Some(status), Some(stdout), Some(stderr)) if !interrupted => Ok(ProcessEnd::Exited {
            status: status?,
            stdout: stdout?,
            stderr: stderr?,
        }),
        (status, ..) => {
            group.signal(Signal::KILL);
            if status.is_none() {
                wait_for_exit(&messages);
            }
            match limits {
                Some(limits) if !cancel.is_cancelled() => Ok(ProcessEnd::TimedOut(limits.time)),
                _ => Ok(ProcessEnd::Interrupted),
            }
        }
    }
}

/// Waits for a killed child to exit. Gives up after five seconds without any message.
fn wait_for_exit(messages: &Receiver<Message>) {
    while let Ok(message) = messages.recv_timeout(Duration::from_secs(5)) {
        if matches!(message, Message::Exited(_)) {
            break;
        }
    }
}

/// Runs a command that must finish even if tfuplift is killed. Its output goes to temporary files,
/// because writing to a pipe that we no longer read would kill it halfway.
pub fn run_to_the_end(command: Expression, on_line: Option<OnLine>) -> io::Result<ProcessEnd> {
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    let redirected = in_group(&command, 0)
        .stdout_file(stdout.try_clone()?)
        .stderr_file(stderr.try_clone()?);
    let status = redirected.run()?.status;
    let read_back = |mut file: std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        if let Some(on_line) = on_line {
            for line in bytes.split_inclusive(|&byte| byte == b'\n') {
                on_line(line);
            }
        }
        io::Result::Ok(bytes)
    };
    Ok(ProcessEnd::Exited {
        status,
        stdout: read_back(stdout)?,
        stderr: read_back(stderr)?,
    })
}

/// Runs `work` on each item in a thread of its own. Waiting for children would block a shared pool.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let threads: Vec<_> = items
            .iter()
            .map(|item| scope.spawn(|| work(item)))
            .collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results
            .map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

/// Makes the command start in a process group. Group 0 means a new one.
fn in_group(command: &Expression, group: i32) -> Expression {
    command.unchecked().before_spawn(move |command| {
        command.process_group(group);
        Ok(())
    })
}

/// A pipe that a thread reads to its end, passing each line on if `stream` is set.
fn collect(
    sender: Sender<Message>,
    max_bytes: u64,
    stream: bool,
    done: fn(io::Result<Vec<u8>>) -> Message,
) -> io::Result<PipeWriter> {
    let (reader, writer) = io::pipe()?;
    thread::spawn(move || {
        let read = || {
            let mut reader = BufReader::with_capacity(1 << 16, reader.take(max_bytes));
            let mut all = Vec::new();
            loop {
                let start = all.len();
                if reader.read_until(b'\n', &mut all)? == 0 {
                    return Ok(all);
                }
                if stream {
                    let _ = sender.send(Message::Line(all[start..].to_vec()));
                }
            }
        };
        sender.send(done(read()))
    });
    Ok(writer)
}

/// A process group, led by a shell that waits on a pipe from us. If we are killed the pipe closes, and
/// the shell ends the group, whose provider plugins would otherwise run for ever. While the leader
/// lives, the group's id cannot pass to another process.
struct Group {
    id: Pid,
    leader: duct::Handle,
    /// Never written to. The leader waits for it to close.
    _watched_pipe: PipeWriter,
}

impl Group {
    fn start() -> io::Result<Self> {
        const WATCH: &str = "trap '' INT HUP; read line; kill -s INT 0; sleep 10; kill -s KILL 0";
        let (reader, writer) = io::pipe()?;
        let shell = duct::cmd!("/bin/sh", "-c", WATCH)
            .full_env([("PATH", "/usr/bin:/bin")])
            .dir("/");
        let leader = in_group(&shell, 0)
            .stdin_file(reader)
            .stdout_null()
            .stderr_null()
            .start()?;
        let id = leader
            .pids()
            .first()
            .and_then(|&pid| Pid::from_raw(pid.try_into().ok()?));
        let id = id.ok_or_else(|| io::Error::other("the process group has no leader"))?;
        Ok(Self {
            id,
            leader,
            _watched_pipe: writer,
        })
    }

    /// A group that has ended already needs no signal, so failure is ignored.
    fn signal(&self, signal: Signal) {
        let _ = kill_process_group(self.id, signal);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.leader.kill();
        let _ = self.leader.wait();
    }
}
