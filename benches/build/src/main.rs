//! Times a few routines, to compare a user's debug build with a release build.

use multiword::{Dd, prelude::*};
use ndarray::{Array1, Array2};
use std::time::Instant;

fn time<R>(name: &str, run: impl Fn() -> R) {
    let once = |_| {
        let start = Instant::now();
        std::hint::black_box(run());
        start.elapsed()
    };
    println!("{name}: {:.1?}", (0..3).map(once).min().expect("three runs"));
}

fn main() {
    let n = 256;
    let entry = |(i, j): (usize, usize)| Dd::from((i * j + i + j) % 251).sin();
    let a = Array2::from_shape_fn((n, n), entry) + Array2::<Dd>::eye(n) * Dd::from(n);
    let b = Array1::ones(n);
    time("matmul", || a.matmul(&a));
    time("solve", || a.solve(&b).expect("the matrix is regular"));
    time("cholesky", || a.cholesky().expect("the matrix is positive definite"));
    time("qr", || a.qr().expect("the matrix is finite"));
    time("eigh", || a.eigh().expect("the matrix is finite"));
}
