//! The work, written once for every precision.

use crate::Failure;
use crate::arguments::Method;
use crate::problem::Problem;
use multiword::iterative::{self, Ilu0, Jacobi, Operator, Options, Progress};
use multiword::prelude::*;
use multiword::{Element, blas};
use ndarray::{Array1, Array2, ArrayRef1};
use num_traits::Float;
use sprs::{CsMat, TriMat};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// A solution, its residual history, and what went wrong if anything did.
type Attempt<T> = (Array1<T>, Vec<f64>, Option<String>);

/// Prints one row of the table, and returns the residual history.
pub fn report<T: Element>(name: &str, problem: &Problem) -> Result<Vec<f64>, Failure> {
    let a = problem.matrix::<T>()?;
    if a.nrows() > 1000 {
        eprintln!("  {name}: multiplying, then solving");
    }
    let rate = product_rate(&a) / 1e9;

    // Of a singular system's many answers, the one of least norm is in the row space.
    let ramp = Array1::from_shape_fn(a.nrows(), |i| T::from_double(1.0 + (i % 7) as f64));
    let answer = if problem.may_be_singular() { ramp.matmul(&a).mapv(T::conjugate) } else { ramp };
    let b = a.matmul(&answer);
    let start = Instant::now();
    let (x, history, trouble) = match problem.method {
        Method::Lu => direct(a.solve(&b), &b),
        Method::Lstsq => direct(a.lstsq(&b), &b),
        method => iterate(name, method, &a, &b),
    };
    let seconds = start.elapsed().as_secs_f64();

    let length = |x: &Array1<T>| blas::nrm2(x).convert::<f64>();
    let relative = |x: Array1<T>, exact: &Array1<T>| {
        length(&(x - exact)) / length(exact).max(f64::MIN_POSITIVE)
    };
    let residual = relative(a.matmul(&x), &b);
    let digits = (-relative(x, &answer).max(T::Real::epsilon().convert()).log10()).max(0.0);
    let iterations = history.len().checked_sub(1).map_or("-".into(), |count| count.to_string());
    let trouble = trouble.map_or(String::new(), |trouble| format!("   {trouble}"));
    println!(
        "{name:<5}{:>8.1}{iterations:>12}{residual:>10.0e}{seconds:>10.3}{rate:>17.1}{trouble}",
        digits.abs()
    );
    Ok(history)
}

/// Multiply-adds a second. A short product is repeated, since the first also sets up threads and memory.
fn product_rate<T: Element>(a: &Array2<T>) -> f64 {
    let (begun, mut least) = (Instant::now(), Duration::MAX);
    while begun.elapsed() < Duration::from_millis(200) || least == Duration::MAX {
        let start = Instant::now();
        std::hint::black_box(a.matmul(a));
        least = least.min(start.elapsed());
    }
    (a.nrows() as f64).powi(3) / least.as_secs_f64()
}

fn direct<T: Element>(result: multiword::Result<Array1<T>>, b: &Array1<T>) -> Attempt<T> {
    match result {
        Ok(x) => (x, Vec::new(), None),
        Err(error) => (Array1::zeros(b.len()), Vec::new(), Some(error.to_string())),
    }
}

fn iterate<T: Element>(name: &str, method: Method, dense: &Array2<T>, b: &Array1<T>) -> Attempt<T> {
    let sparse = compressed(dense);
    let a: &dyn Operator<ArrayRef1<T>> = if let Some(sparse) = &sparse { sparse } else { dense };
    let preconditioner: Option<Box<dyn Operator<ArrayRef1<T>>>> = match (method, &sparse) {
        (Method::Cg, Some(sparse)) => {
            Jacobi::of_sparse(sparse).ok().map(|jacobi| Box::new(jacobi) as _)
        }
        (Method::Bicgstab | Method::Gmres, Some(sparse)) => {
            Ilu0::new(sparse).ok().map(|ilu| Box::new(ilu) as _)
        }
        _ => None,
    };
    let identity = |x: &ArrayRef1<T>, y: &mut ArrayRef1<T>| y.assign(x);
    let mut last_shown = Instant::now();
    let options = Options::default()
        .tolerance(100.0 * T::Real::epsilon().convert::<f64>())
        .restart(200)
        .preconditioner(preconditioner.as_deref().unwrap_or(&identity))
        .callback(|Progress { iteration, residual, .. }| {
            if last_shown.elapsed() > Duration::from_secs(2) {
                eprintln!("  {name}: iteration {iteration}, residual {residual:.0e}");
                last_shown = Instant::now();
            }
            ControlFlow::Continue(())
        });
    let outcome = match method {
        Method::Cg => iterative::cg(a, b, &options),
        Method::Minres => iterative::minres(a, b, &options),
        Method::Bicgstab => iterative::bicgstab(a, b, &options),
        _ => iterative::gmres(a, b, &options),
    };
    match outcome {
        Ok(solution) => (solution.x, solution.history, None),
        Err(error) => {
            (error.best.x, error.best.history, Some(format!("not converged: {}", error.stop)))
        }
    }
}

/// The matrix without its zeros, if they are most of it.
fn compressed<T: Element>(a: &Array2<T>) -> Option<CsMat<T>> {
    let mut triplets = TriMat::new(a.dim());
    a.indexed_iter()
        .filter(|(_, x)| !x.is_zero())
        .for_each(|((i, j), &x)| triplets.add_triplet(i, j, x));
    (4 * triplets.nnz() < a.len()).then(|| triplets.to_csr())
}
