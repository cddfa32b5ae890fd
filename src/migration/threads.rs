//! Work that runs side by side because it mostly waits for Terraform.

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::ScopedJoinHandle;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// Room for the two plans of a deployment, with their providers.
const BYTES_FOR_A_JOB: u64 = 1 << 30;

/// One job for each core, as far as the memory allows.
static USUAL_JOBS: LazyLock<usize> = LazyLock::new(|| {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let Ok(system) = System::new_with_specifics(memory) else {
        return 1;
    };
    let limit = system
        .cgroup_limits()
        .map_or(u64::MAX, |own| own.total_memory);
    let fitting = system.available_memory().min(limit) / BYTES_FOR_A_JOB;
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    cores.min(fitting as usize).max(1)
});

/// Does `work` for each item, starting them in order. The threads are its own, which leaves rayon's free for
/// computing.
pub fn side_by_side<T: Sync, R: Send>(
    jobs: Option<NonZeroUsize>,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    if items.len() <= 1 {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let mut done = Vec::new();
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(position) else {
                return done;
            };
            done.push((position, work(item)));
        }
    };
    let jobs = jobs.map_or_else(|| *USUAL_JOBS, NonZeroUsize::get);
    let mut results: Vec<(usize, R)> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..jobs.min(items.len()))
            .map(|_| scope.spawn(take_turns))
            .collect();
        threads.into_iter().flat_map(joined).collect()
    });
    results.sort_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// A thread's result. Its panic goes on in this thread.
pub fn joined<T>(thread: ScopedJoinHandle<T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
