//! The paper's comparison under criterion:
//! `cargo bench --features slow-dev-dependencies --bench paper -- gemm/Qd`.

mod common;

use common::paper::{ROUTINES, VARIANTS, comparisons};
use criterion::{BenchmarkId, Criterion, Throughput};
use std::time::Duration;

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("the first pool");
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .sample_size(10)
        .configure_from_args();
    for (name, variants) in comparisons() {
        for (variant, jobs) in VARIANTS.into_iter().zip(variants) {
            for (routine, mut job) in ROUTINES.into_iter().zip(jobs) {
                let mut group = criterion.benchmark_group(routine);
                group.throughput(Throughput::Elements(job.work as u64));
                group.bench_function(BenchmarkId::new(name, variant), |bencher| {
                    bencher.iter(&mut job.run)
                });
            }
        }
    }
    criterion.final_summary();
}
