//! Work that runs side by side because it mostly waits for Terraform.

use std::io;
use std::thread::ScopedJoinHandle;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

/// Deployments that are planned at once, each with up to two Terraform processes.
const WORKERS: usize = 3;

/// Does `work` for each item on a pool of its own, which leaves the global pool free for computing.
pub fn side_by_side<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> io::Result<Vec<R>> {
    // A pool of one thread would also confine the computing within `work` to it.
    if let [only] = items {
        return Ok(vec![work(only)]);
    }
    let pool = ThreadPoolBuilder::new()
        .num_threads(items.len().clamp(1, WORKERS))
        .build()
        .map_err(io::Error::other)?;
    Ok(pool.install(|| items.par_iter().with_max_len(1).map(&work).collect()))
}

/// A thread's result. Its panic goes on in this thread.
pub fn joined<T>(thread: ScopedJoinHandle<T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
