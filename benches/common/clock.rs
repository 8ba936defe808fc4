//! Timing, in units of the core's peak rate of `f64` multiply-adds.

use super::Job;
use multiword::internals::{Backend, Simd, Task};
use std::collections::HashMap;
use std::hint::black_box;
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

/// Independent chains of multiply-adds, which keep every pipe busy. Returns how many it did.
struct Peak;

impl Task<f64> for Peak {
    type Output = usize;

    #[inline(always)]
    fn run<A: Simd<Word = f64>>(self, a: A) -> usize {
        const ROUNDS: usize = 20_000;
        let factor = a.number(black_box(0.5));
        let mut chains = black_box([a.number(1.0); 6]);
        for _ in 0..ROUNDS {
            for chain in &mut chains {
                *chain = a.mul_add(*chain, factor, factor);
            }
        }
        black_box(chains);
        ROUNDS * chains.len() * A::WIDTH
    }
}

/// Multiply-adds a second, lanes counted, on the current back end.
pub fn peak() -> f64 {
    static PEAKS: LazyLock<Mutex<HashMap<&str, f64>>> = LazyLock::new(Mutex::default);
    let backend = Backend::current();
    let job = || Job::new(backend.run(Peak), move || backend.run(Peak));
    let mut peaks = PEAKS.lock().expect("no timing panics");
    *peaks
        .entry(backend.name())
        .or_insert_with(|| seconds(job(), Duration::from_millis(300)).recip())
}

/// The least time for a unit of work, over batches that fill `budget`. The first call warms up.
pub fn seconds(mut job: Job, budget: Duration) -> f64 {
    let mut time = |calls: u32| {
        let start = Instant::now();
        (0..calls).for_each(|_| (job.run)());
        start.elapsed()
    };
    let first = time(1);
    let mut calls = 1;
    while first < budget / 4 && time(calls) < budget / 50 {
        calls *= 2;
    }
    let (start, mut best) = (Instant::now(), Duration::MAX);
    for batch in 0.. {
        best = best.min(time(calls));
        if start.elapsed() > budget && (batch >= 2 || first > 10 * budget) {
            break;
        }
    }
    best.as_secs_f64() / f64::from(calls) / job.work
}

/// Time for a unit of work, times the peak rate.
pub fn cost(job: Job) -> f64 {
    seconds(job, Duration::from_millis(150)) * peak()
}

/// Runs `body` in a pool of its own.
pub fn on_threads<R: Send>(threads: usize, body: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("a pool").install(body)
}

/// The CPU, where the system names it, with its back end and peak rate.
pub fn describe() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name| {
        info.lines()
            .filter_map(|line| line.split_once(':'))
            .find(|(key, _)| key.trim() == name)
            .map_or("unknown", |(_, value)| value.trim())
    };
    let cpu = format!(
        "{} (family {}, model {})",
        field("model name"),
        field("cpu family"),
        field("model")
    );
    format!(
        "{cpu}, {}, peak {:.1} G multiply-adds a second",
        Backend::current().name(),
        peak() / 1e9
    )
}
