//! The one place that hands work to rayon. It uses the caller's pool, and the work takes the
//! caller's [`Backend`] along.

use crate::arith::Backend;
use std::sync::{Mutex, PoisonError};

/// The least work, in lane operations, that repays waking another thread.
const WORK_FOR_A_THREAD: usize = 500_000;
/// A caller outside the pool also has to sleep and be woken, and needs this many times more.
const FROM_OUTSIDE: usize = 8;

/// How many threads to use for `work` lane operations.
#[inline]
pub fn count_for(work: usize) -> usize {
    if work < 2 * WORK_FOR_A_THREAD {
        return 1;
    }
    let overhead = if rayon::current_thread_index().is_some() { 1 } else { FROM_OUTSIDE };
    (work / (overhead * WORK_FOR_A_THREAD)).clamp(1, rayon::current_num_threads())
}

/// Calls `body` on each item. Up to `threads` threads take the items in turn.
#[inline]
pub fn for_each<I: Iterator + Send>(threads: usize, items: I, body: impl Fn(I::Item) + Sync) {
    let items = Mutex::new(items);
    let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    run_on(threads, &|| std::iter::from_fn(next).for_each(&body));
}

fn run_on(threads: usize, worker: &(dyn Fn() + Sync)) {
    if threads > 1 {
        fork(&mut || run_on(threads / 2, worker), &mut || run_on(threads - threads / 2, worker));
    } else {
        worker();
    }
}

/// Both results, from two threads if `work` repays it.
#[inline]
pub fn join<A: Send, B: Send>(
    work: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut first, mut second, mut results) = (Some(first), Some(second), (None, None));
    let run: fn(Job, Job) = if count_for(work) > 1 { fork } else { in_turn };
    run(&mut || results.0 = first.take().map(|job| job()), &mut || {
        results.1 = second.take().map(|job| job())
    });
    results.0.zip(results.1).expect("each job ran once")
}

/// Runs a long job of many parallel steps on one of the pool's threads, so that each step is
/// shared at once instead of being handed over from outside.
pub fn in_pool<R: Send>(work: usize, job: impl FnOnce() -> R + Send) -> R {
    join(work, job, || ()).0
}

/// A closure behind a pointer, so that rayon's generic code compiles once.
type Job<'a> = &'a mut (dyn FnMut() + Send);

fn in_turn(first: Job, second: Job) {
    first();
    second();
}

fn fork(first: Job, second: Job) {
    #[cfg(feature = "internals")]
    FORKS.set(FORKS.get() + 1);
    let backend = Backend::current();
    rayon::join(|| backend.install(first), || backend.install(second));
}

#[cfg(feature = "internals")]
thread_local! {
    /// How often this thread has offered work to another, so that a test can tell that it did.
    pub static FORKS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}
