//! Clocks and memory.

use std::assert_matches;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples: Vec<f64> = samples.into_iter().collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Runs a command with its output thrown away. It must not fail.
pub fn quietly(command: &mut Command) {
    let status = command.stdout(Stdio::null()).status().unwrap();
    assert!(
        matches!(status.code(), Some(0 | 2)),
        "{command:?}: {status}"
    );
}

/// The peak resident megabytes of the process itself, without its children. Linux only.
pub fn peak_megabytes(command: &mut Command) -> f64 {
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let mut peak = 0.0;
    while child.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .trim()
                .strip_suffix(" kB")?
                .parse()
                .ok()
        });
        peak = kilobytes.unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(1));
    }
    assert_matches!(child.wait().unwrap().code(), Some(0 | 2));
    peak / 1024.0
}

/// The clock ticks that a process has spent on a CPU. Linux only.
pub fn cpu_ticks(process: u32) -> u64 {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    stat.rsplit(')')
        .next()
        .unwrap()
        .split_whitespace()
        .skip(11)
        .take(2)
        .map(|ticks| ticks.parse::<u64>().unwrap())
        .sum()
}
