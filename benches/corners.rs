//! Every routine, for every element type, at sizes and layouts that nobody tuned to, worst first.
//!
//! `cargo bench --bench corners [-- WORD...]`. Words that name a type (`Qd`, `Complex<f64>`), a
//! routine or a size narrow the run to those. `unlimited` adds the calls that take over half a second.

mod common;

use common::clock::{describe, on_threads, peak, seconds};
use common::jobs::{self, Layout, Routine};
use half::{bf16, f16};
use multiword::internals::Backend;
use multiword::{Dd, Ds, Element, Qd, Qs, Real, Td, Ts};
use num_complex::Complex;
use std::time::Duration;

const SIZES: [usize; 8] = [1, 3, 7, 33, 100, 257, 1000, 3000];
const BUDGET: Duration = Duration::from_millis(2);
const LONGEST_SECONDS: f64 = 0.5;
/// Added to both sides of a gap, so that the bare call does not top every table.
const CALL_SECONDS: f64 = 1e-7;
/// Rows that are printed for each size.
const SHOWN: usize = 25;

/// Routines, the tidy size that they are compared with, and the power of `n` in their work.
struct Family(Vec<Routine>, usize, i32);

fn of_any<T: Element>() -> Vec<Family> {
    vec![
        Family(jobs::level1_routines::<T>(), 1024, 1),
        Family(jobs::level2_routines::<T>(), 256, 2),
        Family(jobs::shape_routines::<T>(), 256, 2),
        Family(jobs::level3_routines::<T>(), 128, 3),
        Family(jobs::dense_routines::<T>(), 128, 3),
        Family(jobs::hermitian_routines::<T>(), 128, 3),
    ]
}

fn of_real<T: Real>() -> Vec<Family> {
    let entrywise = [jobs::function_routines::<T>(), jobs::scalar_routines::<T>()].concat();
    of_any::<T>().into_iter().chain([Family(entrywise, 1024, 1)]).collect()
}

fn of_accurate<T: jobs::Narrow>() -> Vec<Family> {
    let [sum, dot, norm, residual, matmul] = jobs::accurate_routines::<T>();
    vec![
        Family(vec![sum, dot, norm], 1024, 1),
        Family(vec![residual], 256, 2),
        Family(vec![matmul], 128, 3),
    ]
}

fn types() -> Vec<(&'static str, Vec<Family>)> {
    macro_rules! listed {
        ($($type:ty),*) => { vec![
            $((stringify!($type), of_real::<$type>()),)*
            $((concat!("Complex<", stringify!($type), ">"), of_any::<Complex<$type>>()),)*
        ] };
    }
    let mut types = listed!(Dd, Td, Qd, Ds, Ts, Qs, f64, f32);
    types.extend([
        ("f64", of_accurate::<f64>()),
        ("f32", of_accurate::<f32>()),
        ("f16", of_accurate::<f16>()),
        ("bf16", of_accurate::<bf16>()),
    ]);
    types
}

/// One timing. Its gap is its time over the time at its neighbour's cost. The neighbour is the tidy
/// size for the plain case, and the plain case for the others.
struct Corner {
    n: usize,
    name: String,
    seconds: f64,
    cost: f64,
    gap: f64,
}

fn survey(name: &str, routine: Routine, n: usize, tidy: f64) -> Vec<Corner> {
    let time = |threads, layout| {
        let (backend, job) = (Backend::current(), routine.1(n, layout));
        (job.work, on_threads(threads, || backend.install(|| seconds(job, BUDGET))))
    };
    let corner = |case: &str, (work, unit): (f64, f64), neighbour: f64| Corner {
        n,
        name: format!("{} | {name} | {case}", routine.0),
        seconds: work * unit,
        cost: unit * peak(),
        gap: (work * unit + CALL_SECONDS) / (work * neighbour / peak() + CALL_SECONDS),
    };
    let plain = corner("plain", time(1, Layout::Plain), tidy);
    let views = [Layout::Transposed, Layout::Strided, Layout::Reversed];
    let mut corners =
        Vec::from(views.map(|layout| {
            corner(&format!("{layout:?}").to_lowercase(), time(1, layout), plain.cost)
        }));
    corners.push(corner("two threads", time(2, Layout::Plain), plain.cost));
    if let Some(avx2) = Backend::available()[1..].iter().find(|backend| backend.name() == "AVX2") {
        corners.push(avx2.install(|| corner("AVX2", time(1, Layout::Plain), plain.cost)));
    }
    corners.push(plain);
    corners
}

fn main() {
    let (words, types) = (Vec::from_iter(std::env::args().skip(1)), types());
    let routines = || types.iter().flat_map(|(_, families)| families).flat_map(|family| &family.0);
    // Of each kind of name, those that were given, or else all.
    let chosen = |all: Vec<String>| {
        let given = Vec::from_iter(all.iter().filter(|name| words.contains(name)).cloned());
        if given.is_empty() { all } else { given }
    };
    let wanted = [
        chosen(types.iter().map(|(name, _)| name.to_string()).collect()),
        chosen(routines().map(|routine| routine.0.to_owned()).collect()),
        chosen(SIZES.map(|n| n.to_string()).into()),
    ]
    .concat();
    let is_wanted = |name: &str| wanted.iter().any(|wanted| wanted == name);
    let longest =
        if words.iter().any(|word| word == "unlimited") { f64::INFINITY } else { LONGEST_SECONDS };

    println!("{}", describe());
    let mut corners = Vec::new();
    for (name, families) in types.iter().filter(|(name, _)| is_wanted(name)) {
        eprintln!("timing {name}");
        for Family(routines, tidy_size, power) in families {
            for &routine in routines.iter().filter(|routine| is_wanted(routine.0)) {
                let job = routine.1(*tidy_size, Layout::Plain);
                let (work, unit) = (job.work, on_threads(1, || seconds(job, BUDGET)));
                let estimate = |n: usize| work * unit * (n as f64 / *tidy_size as f64).powi(*power);
                for n in SIZES
                    .into_iter()
                    .filter(|&n| is_wanted(&n.to_string()) && estimate(n) < longest)
                {
                    corners.extend(survey(name, routine, n, unit * peak()));
                }
            }
        }
    }
    // Tiny inputs pay for the call, so each size has a table of its own.
    corners.sort_by(|p, q| p.n.cmp(&q.n).then(q.gap.total_cmp(&p.gap)));
    for size in corners.chunk_by(|p, q| p.n == q.n) {
        let median = size[size.len() / 2].gap;
        println!("\n## n = {}: {} cases, median gap {median:.2}\n", size[0].n, size.len());
        println!(
            "| routine | type | case | microseconds | cost | gap |\n|---|---|---|---|---|---|"
        );
        for Corner { name, seconds, cost, gap, .. } in size.iter().take(SHOWN) {
            println!("| {name} | {:.2} | {cost:.1} | {gap:.1} |", seconds * 1e6);
        }
    }
}
