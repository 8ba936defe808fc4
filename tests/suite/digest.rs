//! The same bits on every CPU: a digest of every routine's results, against a committed one.
//!
//! The other tests show that results are right. After a change that is meant to move bits, rewrite
//! the file with `REWRITE_DIGEST=1 cargo test --test suite digest`, and run `.ci/arm`.

use crate::support::*;
use multiword::blas::{self, Conjugate, Diagonal, Side, Triangle};
use multiword::internals::Backend;
use multiword::iterative::{self, Options};
use multiword::prelude::*;
use multiword::{Dd, Ds, Qd, Qs, Td, Ts, accurate, sparse, vector};
use ndarray::{Array1, Array2, s};
use num_complex::Complex;
use num_traits::One;
use std::fmt::Write;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vectors/digest.txt");

/// A line for each type and routine.
#[derive(Default)]
struct Digest {
    text: String,
    type_name: &'static str,
}

impl Digest {
    fn add<'a, T: Checked>(&mut self, routine: &str, values: impl IntoIterator<Item = &'a T>) {
        // FNV-1a.
        let hash = bits(values)
            .into_iter()
            .flat_map(u64::to_le_bytes)
            .fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
                (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
            });
        writeln!(self.text, "{} {routine} {hash:016x}", self.type_name).unwrap();
    }
}

/// Adds `out` as each call leaves a fresh copy of it.
macro_rules! written {
    ($digest:ident, $out:ident: $($module:ident::$routine:ident $arguments:tt;)*) => {$(
        let mut copy = $out.clone();
        {
            let $out = &mut copy;
            $module::$routine $arguments;
        }
        $digest.add(stringify!($routine), &copy);
    )*};
}

fn linear_algebra<T: Checked>(digest: &mut Digest, rng: &mut Rng) {
    let (alpha, beta, lower) = (entry::<T>(rng), entry::<T>(rng), Triangle::Lower);
    let [x, y, z]: [Array1<T>; 3] = [(); 3].map(|()| random(rng, 4500));
    digest.add("dot", &[blas::dot(&x, &y), blas::dotc(&x, &y), blas::sum(&x)]);
    digest.add("nrm2", &[blas::nrm2(&x), blas::asum(&x)]);
    let turn = blas::rotg(alpha, beta);
    written! { digest, z:
        blas::axpy(alpha, &x, z); blas::scal(alpha, z); blas::rot(&mut x.clone(), z, turn.c, turn.s);
        vector::add(&x, &y, z); vector::sub(&x, &y, z); vector::mul(&x, &y, z);
        vector::div(&x, &y, z); vector::mul_add(&x, &y, &x, z); vector::sqrt(&x, z);
    }

    // Large enough for each type's fast route, with entries that the guard refuses and peels.
    let n = 101;
    let [mut a, mut b, c]: [Array2<T>; 3] = [(); 3].map(|()| random(rng, (n, n)));
    a.diag_mut().mapv_inplace(|x| x + number(40));
    b.slice_mut(s![20..60, ..10]).mapv_inplace(|x| x.times_real(Tested::two_to(-40)));
    let (x, y) = (c.row(0), c.row(1).to_owned());
    written! { digest, y:
        blas::gemv(alpha, &a, &x, beta, y); blas::symv(lower, alpha, &a, &x, beta, y);
        blas::hemv(lower, alpha, &a, &x, beta, y);
        blas::trmv(lower, Conjugate::Yes, Diagonal::NonUnit, &a, y);
        blas::trsv(lower, Conjugate::Yes, Diagonal::NonUnit, &a, y);
    }
    written! { digest, c:
        blas::ger(alpha, &x, &y, c); blas::gerc(alpha, &x, &y, c);
        blas::syr(lower, alpha, &x, c); blas::her(lower, turn.c, &x, c);
        blas::syr2(lower, alpha, &x, &y, c); blas::her2(lower, alpha, &x, &y, c);
        blas::gemm(alpha, &a, &b, beta, c);
        blas::symm(Side::Left, lower, alpha, &a, &b, beta, c); blas::hemm(Side::Right, lower, alpha, &a, &b, beta, c);
        blas::syrk(lower, alpha, &a, beta, c); blas::herk(lower, turn.c, &a, One::one(), c);
        blas::syr2k(lower, alpha, &a, &b, beta, c); blas::her2k(lower, alpha, &a, &b, turn.c, c);
        blas::trmm(Side::Left, lower, Conjugate::No, Diagonal::Unit, alpha, &a, c);
        blas::trsm(Side::Right, lower, Conjugate::No, Diagonal::NonUnit, alpha, &a, c);
    }

    digest.add("solve", &a.solve(&y).unwrap());
    digest.add("ln_det", &[a.ln_det().unwrap().ln_abs]);
    digest.add("cholesky", &(&a + &adjoint(&a)).cholesky().unwrap().solve(&y));
    let hermitian = &c + &adjoint(&c);
    digest.add("ldl", &hermitian.ldl().unwrap().solve(&y));
    digest.add("qr", &c.qr().unwrap().q());
    let small = c.slice(s![..37, ..37]);
    digest.add("inv", &small.inv().unwrap());
    digest.add("lstsq", &c.slice(s![.., ..37]).lstsq(&y).unwrap());
    // A band in wild units, which takes the solvers' surer methods.
    let unit = |i: usize| T::Real::two_to((i * 7 % 13) as i32 * <T::Real>::TOP / 128);
    let uneven = Array2::from_shape_fn((30, 24), |(i, j)| {
        if (i % 24).abs_diff(j) < 3 {
            a[[i % 24, j]].times_real(unit(i) * unit(j * j))
        } else {
            T::zero()
        }
    });
    digest.add("det", &[uneven.slice(s![..24, ..]).ln_det().unwrap().ln_abs]);
    digest.add("weighted", &uneven.lstsq(&y.slice(s![..30])).unwrap());
    digest.add("eigh", &hermitian.slice(s![..37, ..37]).eigh().unwrap().vectors);
    digest.add("svd", &small.svd().unwrap().u);
    let (pencil, definite) = (hermitian.slice(s![..20, ..20]), a.slice(s![..20, ..20]));
    let definite = &definite + &adjoint(&definite);
    digest.add("eigh_range", &hermitian.slice(s![..37, ..37]).eigh_range(2..5).unwrap().vectors);
    digest.add("eigh_generalized", &pencil.eigh_generalized(&definite).unwrap().vectors);
    let scales =
        Array1::from_shape_fn(20, |i| T::from_real(Tested::two_to(-((7 * i) as i32 % 20))));
    let graded = &pencil * &scales * scales.view().insert_axis(ndarray::Axis(1));
    digest.add("graded_eigh", &graded.eigh().unwrap().vectors);
    digest.add("graded_svd", &graded.svd().unwrap().u);
    let (on, below) = (graded.diag().mapv(T::real_part), graded.slice(s![1.., ..]));
    digest.add(
        "eigvalsh_tridiagonal",
        &multiword::dense::eigvalsh_tridiagonal(&on, &below.diag()).unwrap(),
    );
    digest.add("eig", &c.slice(s![..50, ..50]).eig().unwrap().vectors);
    let (first, second) = (c.slice(s![..9, ..9]), a.slice(s![..9, ..9]));
    digest.add("schur", &first.schur().unwrap().t);
    digest.add("eig_generalized", &first.eig_generalized(&second).unwrap().vectors);
    digest.add("expm", &first.expm().unwrap());
    digest.add("logm", &second.logm().unwrap());
    digest.add("sqrtm", &second.sqrtm().unwrap());
    digest.add("roots", &multiword::dense::roots(&first.row(0)).unwrap());

    let mut band = sprs::TriMat::new((n, n));
    for ((i, j), &value) in
        (&a + &adjoint(&a)).indexed_iter().filter(|((i, j), _)| i.abs_diff(*j) < 4)
    {
        band.add_triplet(i, j, value);
    }
    let (band, z, options) = (band.to_csr(), y.clone(), Options::default());
    written! { digest, z: sparse::multiply(&band, &y, z); }
    digest.add("cg", &iterative::cg(&band, &y, &options).unwrap().x);
    digest.add("minres", &iterative::minres(&band, &y, &options).unwrap().x);
    digest.add("bicgstab", &iterative::bicgstab(&band, &y, &options).unwrap().x);
    digest.add("gmres", &iterative::gmres(&band, &y, &options).unwrap().x);
}

fn functions<T: Tested>(digest: &mut Digest, rng: &mut Rng) {
    let specials =
        [T::zero(), -T::zero(), T::infinity(), T::nan(), T::max_value(), T::two_to(T::BOTTOM)];
    let x = Array1::from_iter(
        (0..300).map(|i| T::awkward(rng) * T::two_to(i % 7 * (i % 5 - 2))).chain(specials),
    );
    let (y, z) = (x.slice(s![..;-1]), x.clone());
    macro_rules! unary {
        ($($name:ident)*) => { written! { digest, z: $(vector::$name(&x, z);)* } };
    }
    unary!(exp exp2 exp_m1 ln log2 log10 ln_1p cbrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh);
    unary!(gamma ln_gamma erf erfc);
    written! { digest, z: vector::powf(&x, &y, z); vector::powi(&x, -7, z); vector::hypot(&x, &y, z); vector::atan2(&x, &y, z); }
    digest.add(
        "scalars",
        &Vec::from_iter(x.iter().zip(y).map(|(&x, &y)| x.mul_add(y, x / y) % (x * y).abs().sqrt())),
    );

    let x = Array1::from_iter(x.iter().zip(y).map(|(&x, &y)| Complex::new(x, y)));
    let y = x.slice(s![..;-1]);
    macro_rules! complex {
        ($($name:ident($($argument:expr),*))*) => {$(
            digest.add(concat!("complex ", stringify!($name)), &vector::owned::$name(&x, $($argument),*));
        )*};
    }
    complex!(div(&y) sqrt() exp() ln() powf(&y) powi(-7) sin() cos() tan() asin() acos() atan());
}

fn accurate_sums<T: accurate::Input<Wide: Tested>>(
    digest: &mut Digest,
    rng: &mut Rng,
    near: fn(f64) -> T,
) {
    let a = random::<f64, _>(rng, (40, 4500)).mapv(near);
    let (x, y) = (a.row(0), a.row(1));
    digest.add(
        "accurate::dot",
        &[accurate::dot_wide(&x, &y), accurate::sum_wide(&x), accurate::nrm2_wide(&x)],
    );
    digest.add("accurate::matmul", &accurate::matmul_wide(&a, &a.t()));
    digest.add("accurate::residual", &accurate::residual_wide(&a, &x, &a.column(0)));
}

fn compute() -> String {
    let (mut digest, rng) = (Digest::default(), &mut Rng::with_seed(1));
    macro_rules! each {
        ($($type:ty),*) => {$(
            digest.type_name = stringify!($type);
            linear_algebra::<$type>(&mut digest, rng);
            functions::<$type>(&mut digest, rng);
        )*};
    }
    each!(Dd, Td, Qd, Ds, Ts, Qs);
    digest.type_name = "Complex<Dd>";
    linear_algebra::<Complex<Dd>>(&mut digest, rng);
    digest.type_name = "Complex<Qd>";
    linear_algebra::<Complex<Qd>>(&mut digest, rng);
    digest.type_name = "f64";
    accurate_sums(&mut digest, rng, |x| x);
    digest.type_name = "f32";
    accurate_sums(&mut digest, rng, |x| x as f32);
    digest.text
}

#[test]
fn every_back_end_gives_the_committed_bits() {
    if std::env::var_os("REWRITE_DIGEST").is_some() {
        std::fs::write(FILE, compute()).unwrap();
    }
    let committed = std::fs::read_to_string(FILE).unwrap();
    for backend in Backend::available() {
        let found = backend.install(compute);
        let changed = Vec::from_iter(found.lines().filter(|line| !committed.contains(line)));
        assert!(changed.is_empty(), "on {} these differ: {changed:#?}", backend.name());
        assert_eq!(found.lines().count(), committed.lines().count());
    }
}
