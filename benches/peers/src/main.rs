//! `Dd` beside other double-word crates, in one run: `benches/peers/run`.

#[path = "../../common/mod.rs"]
mod common;

use common::clock::{cost, describe, on_threads};
use common::jobs::{self, Layout};
use common::{Job, random};
use faer::{Accum, Mat, Par, Side, fx128};
use multiword::Dd;
use multiword::prelude::*;
use ndarray::Array2;
use qd::Quad;
use twofloat::TwoFloat;

fn row(name: &str, ours: Job, peer: &str, theirs: Job) {
    let (ours, theirs) = (cost(ours), cost(theirs));
    println!("| {name} | {ours:.1} | {peer} | {theirs:.1} | {:.2} |", theirs / ours);
}

fn for_faer(a: &Array2<Dd>) -> Mat<fx128> {
    Mat::from_fn(a.nrows(), a.ncols(), |i, j| fx128 { 0: a[[i, j]].words()[0], 1: a[[i, j]].words()[1] })
}

fn products() {
    for n in [32, 128, 512, 1024] {
        let [a, b, mut c] = [(); 3].map(|()| for_faer(&random((n, n))));
        let theirs = Job::new(n * n * n, move || {
            faer::linalg::matmul::matmul(&mut c, Accum::Replace, &a, &b, fx128::from_f64(1.0), Par::Seq)
        });
        row(&format!("GEMM, n = {n}"), jobs::gemm::<Dd>(n, n, n), "faer", theirs);
    }
    let a = random::<Dd, _>((128, 128));
    row("GEMM, n = 128", jobs::gemm::<Dd>(128, 128, 128), "ndarray's `dot`", Job::new(128 * 128 * 128, move || a.dot(&a)));
}

fn factorization<R, S>(name: &str, a: Array2<Dd>, ours: fn(&Array2<Dd>) -> R, theirs: fn(&Mat<fx128>) -> S)
where
    (R, S): 'static,
{
    let (n, copy) = (a.nrows(), for_faer(&a));
    row(&format!("{name}, n = {n}"), Job::new(n * n * n, move || ours(&a)), "faer", Job::new(n * n * n, move || theirs(&copy)));
}

fn factorizations() {
    let [large, small] = [512, 256].map(|n| move || random((n, n)));
    factorization("LU", large(), |a| a.lu().unwrap(), |a| a.partial_piv_lu());
    factorization("Cholesky", jobs::dominant(512, Layout::Plain), |a| a.cholesky().unwrap(), |a| a.llt(Side::Lower).unwrap());
    factorization("QR", large(), |a| a.qr().unwrap(), |a| a.qr());
    factorization("eigh", small(), |a| a.eigh().unwrap(), |a| a.self_adjoint_eigen(Side::Lower).unwrap());
    factorization("eigh", random((40, 40)), |a| a.eigh().unwrap(), |a| a.self_adjoint_eigen(Side::Lower).unwrap());
    factorization("eigvalsh", small(), |a| a.eigvalsh().unwrap(), |a| a.self_adjoint_eigenvalues(Side::Lower).unwrap());
    factorization("singular values", small(), |a| a.singular_values().unwrap(), |a| a.singular_values().unwrap());
    factorization("SVD", small(), |a| a.svd().unwrap(), |a| a.thin_svd().unwrap());
    factorization("eigvals", small(), |a| a.eigvals().unwrap(), |a| a.eigenvalues().unwrap());
    factorization("eig", small(), |a| a.eig().unwrap(), |a| a.eigen().unwrap());
}

/// A user's plain loop over slices.
fn scalar_loop<T: Copy + Send + 'static>(convert: fn([f64; 2]) -> T, body: impl Fn(&[T], &[T], &mut [T]) + Send + 'static) -> Job {
    const LEN: usize = 1024;
    let [x, y, mut z] = [(); 3].map(|()| random::<Dd, _>(LEN).mapv(|x| convert(x.abs().words())).to_vec());
    Job::new(LEN, move || body(&x, &y, std::hint::black_box(&mut z)))
}

macro_rules! each_entry {
    (|$x:ident, $y:pat_param| $value:expr) => {
        |x, y, z| z.iter_mut().zip(x.iter().zip(y)).for_each(|(z, (&$x, &$y))| *z = $value)
    };
}

fn scalars() {
    macro_rules! compare {
        ($($name:literal: $ours:expr, $qd:expr, $twofloat:expr;)*) => {$(
            let ours = || scalar_loop(Dd::from_words, $ours);
            row($name, ours(), "qd", scalar_loop(|[high, low]| Quad(high, low), $qd));
            row($name, ours(), "twofloat", scalar_loop(|[high, low]| TwoFloat::new_add(high, low), $twofloat));
        )*};
    }
    // qd's `+` is the cheaper addition, which loses digits when terms cancel.
    compare! {
        "scalar +": each_entry!(|x, y| x + y), each_entry!(|x, y| x.add_accurate(y)), each_entry!(|x, y| x + y);
        "scalar *": each_entry!(|x, y| x * y), each_entry!(|x, y| x * y), each_entry!(|x, y| x * y);
        "scalar /": each_entry!(|x, y| x / y), each_entry!(|x, y| x / y), each_entry!(|x, y| x / y);
        "scalar sqrt": each_entry!(|x, _| x.sqrt()), each_entry!(|x, _| x.sqrt()), each_entry!(|x, _| x.sqrt());
        "scalar exp": each_entry!(|x, _| x.exp()), each_entry!(|x, _| x.exp()), each_entry!(|x, _| x.exp());
        "scalar dot product":
            |x, y, z| z[0] = x.iter().zip(y).fold(z[1], |sum, (&x, &y)| sum + x * y),
            |x, y, z| z[0] = x.iter().zip(y).fold(z[1], |sum, (&x, &y)| sum.add_accurate(x * y)),
            |x, y, z| z[0] = x.iter().zip(y).fold(z[1], |sum, (&x, &y)| sum + x * y);
    }
}

fn main() {
    fastrand::seed(1);
    faer::set_global_parallelism(Par::Seq);
    println!("{}\n\n| cost | Dd | peer | its cost | ratio |\n|---|---|---|---|---|", describe());
    on_threads(1, || {
        products();
        factorizations();
        scalars();
    });
}
