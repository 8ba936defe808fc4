//! The tables of the performance page.

use crate::common::clock::{cost, on_threads, seconds};
use crate::common::jobs::{self, Layout, Routine};
use crate::common::paper::{ROUTINES, VARIANTS, comparisons, forced};
use crate::common::{Job, random};
use crate::{Filter, plot};
use multiword::internals::{Backend, Forced};
use multiword::prelude::*;
use multiword::{Dd, Ds, Qd, Qs, Td, Ts};
use num_complex::Complex;
use std::time::Duration;

/// An array of one expression for each type, which it calls `T`.
macro_rules! each {
    ($expression:expr) => { each!([Dd, Td, Qd] $expression) };
    ([$($type:ty),*] $expression:expr) => { [$({ type T = $type; $expression }),*] };
}

pub fn header(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

fn figure(value: f64) -> String {
    format!("{value:.*}", if value < 3.0 { 2 } else { (value < 30.0).into() })
}

fn row<const N: usize>(filter: &Filter, name: &str, figures: impl FnOnce() -> [f64; N]) {
    if filter.admits(name) {
        println!("| {name} | {} |", figures().map(figure).join(" | "));
    }
}

/// A row for each routine, with a column for each type.
fn routines<const N: usize>(filter: &Filter, lists: [Vec<Routine>; N], n: usize, layout: Layout) {
    for (index, (name, _)) in lists[0].iter().enumerate() {
        let view = if layout == Layout::Plain {
            String::new()
        } else {
            format!(", {layout:?}").to_lowercase()
        };
        row(filter, &format!("{name}, n = {n}{view}"), || {
            lists.each_ref().map(|list| cost(list[index].1(n, layout)))
        });
    }
}

pub fn gemm(filter: &Filter) {
    header(&["cost of a multiply-add", "Dd", "Td", "Qd", "Ds", "Ts", "Qs"]);
    let shapes = [2, 4, 8, 16, 32, 64, 128, 257, 512, 1024, 2048].map(|n| [n; 3]);
    for [m, k, n] in shapes.into_iter().chain([[1024, 64, 1024], [64, 1024, 64], [1000, 30, 1000]])
    {
        let name = if m == k { format!("n = {n}") } else { format!("{m} x {k} x {n}") };
        row(filter, &name, || each!([Dd, Td, Qd, Ds, Ts, Qs] cost(jobs::gemm::<T>(m, k, n))));
    }
    let fused = |n| each!([Dd, Td, Qd, Ds, Ts, Qs] cost(forced::<T>(Forced::Fused(None), n, n)));
    for n in [4, 16, 32, 64, 128, 512, 1024] {
        row(filter, &format!("fused kernel, n = {n}"), || fused(n));
    }
    if let Some(avx2) = Backend::available().iter().find(|backend| backend.name() == "AVX2") {
        row(filter, "AVX2, n = 512", || {
            avx2.install(|| each!([Dd, Td, Qd, Ds, Ts, Qs] cost(jobs::gemm::<T>(512, 512, 512))))
        });
        row(filter, "AVX2, fused kernel, n = 512", || avx2.install(|| fused(512)));
    }
}

/// Draws GEMM's cost against `n`.
pub fn plot() {
    let sizes = [8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 2048];
    let costs = sizes.map(|n| (n, each!(cost(jobs::gemm::<T>(n, n, n)))));
    let curve =
        |index: usize| costs.map(|(n, costs)| ((n as f64).log2(), costs[index].log2())).into();
    let label =
        |power: f64| if power.fract() == 0.0 { power.exp2().to_string() } else { String::new() };
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/gemm.svg");
    let axes = [plot::Axis("n", label), plot::Axis("cost of a multiply-add", label)];
    plot::draw(
        path.as_ref(),
        "GEMM on one thread",
        axes,
        &[("Dd", curve(0)), ("Td", curve(1)), ("Qd", curve(2))],
    )
    .expect("the folder is writable");
}

pub fn data(filter: &Filter) {
    type Weight = fn(usize, usize) -> f64;
    let kinds: [(&str, Weight); 8] = [
        ("uniform", |_, _| 1.0),
        ("Gaussian", |_, _| {
            (0..3).map(|_| (1.0 - fastrand::f64()).ln() * -2.0).sum::<f64>().sqrt()
        }),
        ("triangular", |i, j| f64::from(j <= i)),
        ("graded", |i, j| (0.6 * i as f64 - 0.4 * j as f64).exp2()),
        ("nearly diagonal", |i, j| if i == j { 1.0 } else { 1e-12 }),
        ("scattered over 2^40", |_, _| (40.0 * fastrand::f64()).exp2()),
        ("decaying band", |i, j| (-0.5 * i.abs_diff(j) as f64).exp2()),
        ("scattered over 2^400", |_, _| (400.0 * fastrand::f64()).exp2()),
    ];
    header(&["GEMM at n = 512", "Dd", "Td", "Qd"]);
    for (name, weight) in kinds {
        row(filter, name, || each!(cost(jobs::weighted::<T>(512, weight))));
    }
    row(filter, "complex", || each!(cost(jobs::gemm::<Complex<T>>(512, 512, 512))));
}

pub fn blas(filter: &Filter) {
    header(&["cost of an entry or multiply-add", "Dd", "Td", "Qd"]);
    routines(filter, each!(jobs::level1_routines::<T>()), 1024, Layout::Plain);
    for layout in [Layout::Plain, Layout::Transposed] {
        routines(filter, each!(jobs::level2_routines::<T>()[..1].to_vec()), 128, layout);
    }
    routines(filter, each!(jobs::level2_routines::<T>()), 512, Layout::Plain);
    routines(filter, each!(jobs::level3_routines::<T>()), 512, Layout::Plain);
    routines(filter, each!(jobs::scalar_routines::<T>()), 1024, Layout::Plain);
}

pub fn functions(filter: &Filter) {
    header(&["cost of an entry", "Dd", "Td", "Qd"]);
    routines(filter, each!(jobs::function_routines::<T>()), 1024, Layout::Plain);
    routines(filter, each!(jobs::composite_routines::<T>()), 1024, Layout::Plain);
}

pub fn accurate(filter: &Filter) {
    use half::{bf16, f16};
    header(&["cost of an entry or multiply-add", "f64", "f32", "f16", "bf16"]);
    let lists = each!([f64, f32, f16, bf16] jobs::accurate_routines::<T>());
    routines(filter, lists.map(|list| list[..3].to_vec()), 1024, Layout::Plain);
    routines(filter, lists.map(|list| list[3..].to_vec()), 512, Layout::Plain);
    println!();
    header(&["cost of an entry of a dot product", "`accurate::dot`", "the other"]);
    let dot =
        |n, run: fn(&_, &_, &mut _) -> f64| cost(jobs::vectors::<f64, _>(n, Layout::Plain, run));
    row(filter, "f64, 10 million entries, beside ndarray's `dot`", || {
        [
            dot(10_000_000, |x, y, _| multiword::accurate::dot(x, y)),
            dot(10_000_000, |x, y, _| x.dot(y)),
        ]
    });
    row(filter, "f32, 8192 entries, beside a Kahan loop", || {
        let (x, y) = (random::<f32, _>(8192).to_vec(), random::<f32, _>(8192).to_vec());
        let step = |(sum, lost): (f32, f32), (x, y): (&f32, &f32)| {
            let term = x * y - lost;
            (sum + term, (sum + term - sum) - term)
        };
        let ours =
            jobs::vectors::<f32, _>(8192, Layout::Plain, |x, y, _| multiword::accurate::dot(x, y));
        [cost(ours), cost(Job::new(8192, move || x.iter().zip(&y).fold((0.0, 0.0), step)))]
    });
}

pub fn solvers(filter: &Filter) {
    header(&["cost for each of n^3", "Dd", "Td", "Qd"]);
    let lists = each!(jobs::dense_routines::<T>());
    routines(filter, lists.clone(), 512, Layout::Plain);
    routines(filter, each!(jobs::uneven_routines::<T>()), 256, Layout::Plain);
    routines(filter, each!(jobs::general_routines::<T>()), 256, Layout::Plain);
    row(filter, "solve over solve_refined, n = 1000", || {
        lists.each_ref().map(|list| {
            cost(find(list, "solve")(1000, Layout::Plain))
                / cost(find(list, "solve_refined")(1000, Layout::Plain))
        })
    });
    println!();
    header(&["cost of a stored entry, n = 4000", "Dd", "Td", "Qd"]);
    for per_row in [5, 30] {
        row(filter, &format!("sparse product, {per_row} a row"), || {
            each!(cost(jobs::sparse::<T, T>(4000, per_row)))
        });
    }
    row(filter, "sparse product, 30 of f64 a row", || {
        each!(cost(jobs::sparse::<f64, T>(4000, 30)))
    });
}

pub fn hermitian(filter: &Filter) {
    header(&["cost for each of n^3", "Dd", "Td", "Qd"]);
    let lists = each!(jobs::hermitian_routines::<T>());
    routines(filter, lists.clone(), 256, Layout::Plain);
    for n in [40, 600] {
        routines(filter, lists.each_ref().map(|list| list[..1].to_vec()), n, Layout::Plain);
    }
    row(filter, "complex eigh, n = 256", || {
        each!(cost(jobs::on_uniform::<Complex<T>, _>(256, Layout::Plain, |a| a.eigh())))
    });
    row(filter, "eigvalsh_tridiagonal, n = 2000, for each of n^2", || {
        each!(cost(jobs::gauss_nodes::<T>(2000)))
    });
}

fn find(list: &[Routine], name: &str) -> fn(usize, Layout) -> Job {
    list.iter().find(|routine| routine.0 == name).expect("a routine of that name").1
}

pub fn threads(filter: &Filter) {
    let gain = |job: &(dyn Fn() -> Job + Sync)| {
        let [one, two] = [1, 2]
            .map(|threads| on_threads(threads, || seconds(job(), Duration::from_millis(400))));
        one / two
    };
    header(&["two threads over one", "Dd", "Td", "Qd"]);
    for n in [16, 64, 128, 512, 1024] {
        row(filter, &format!("gemm, n = {n}"), || each!(gain(&|| jobs::gemm::<T>(n, n, n))));
    }
    let lists = each!(
        [
            jobs::level1_routines::<T>(),
            jobs::level2_routines::<T>(),
            jobs::function_routines::<T>(),
            jobs::dense_routines::<T>(),
            jobs::hermitian_routines::<T>(),
            jobs::general_routines::<T>()
        ]
        .concat()
    );
    for (name, n) in [
        ("gemv", 2000),
        ("dot", 1_000_000),
        ("axpy", 1_000_000),
        ("exp", 100_000),
        ("lu", 1024),
        ("eigh", 600),
        ("eig", 600),
    ] {
        row(filter, &format!("{name}, n = {n}"), || {
            lists.each_ref().map(|list| gain(&|| find(list, name)(n, Layout::Plain)))
        });
    }
}

pub fn paper(filter: &Filter) {
    header(&[&["cost"], &VARIANTS[..], &["composed / first", "composed / library"]].concat());
    for (name, variants) in comparisons() {
        let mut variants = variants.map(IntoIterator::into_iter);
        for routine in ROUTINES {
            let jobs = variants.each_mut().map(|jobs| jobs.next().expect("a job for each routine"));
            row(filter, &format!("{name} {routine}"), || {
                let [composed, first, full, exact, library] = jobs.map(cost);
                [composed, first, full, exact, library, composed / first, composed / library]
            });
        }
    }
}
