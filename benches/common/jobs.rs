//! A job for each public routine.

use super::{Job, random};
use multiword::blas::{self, Conjugate, Diagonal, Side, Triangle};
use multiword::prelude::*;
use multiword::{Dd, Element, Real, accurate, vector};
use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, Axis, Ix2, Shape, ShapeBuilder, s};
use num_complex::Complex;

/// How matrices and vectors lie in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Plain,
    Transposed,
    Strided,
    Reversed,
}

impl Layout {
    fn arrange<T>(self, m: usize, n: usize, fill: impl Fn(Shape<Ix2>) -> Array2<T>) -> Array2<T> {
        let shape = |n| (m, n).set_f(self == Self::Transposed);
        match self {
            Self::Plain | Self::Transposed => fill(shape(n)),
            Self::Strided => fill(shape(2 * n)).slice_move(s![.., ..;2]),
            Self::Reversed => fill(shape(n)).slice_move(s![..;-1, ..;-1]),
        }
    }

    pub fn matrix<T: Element>(self, m: usize, n: usize) -> Array2<T> {
        self.arrange(m, n, random)
    }

    pub fn vector<T: Element>(self, n: usize) -> Array1<T> {
        self.matrix(1, n).index_axis_move(Axis(0), 0)
    }
}

/// A routine on three vectors with positive entries, for each entry.
pub fn vectors<T: Element, R: 'static>(
    n: usize,
    layout: Layout,
    run: fn(&ArrayRef1<T>, &ArrayRef1<T>, &mut ArrayRef1<T>) -> R,
) -> Job {
    let (mut x, y, mut z) = (layout.vector::<T>(n), layout.vector(n), layout.vector(n));
    x.mapv_inplace(|x| T::from_real(x.modulus()));
    Job::new(n, move || run(&x, &y, &mut z))
}

/// A routine on a matrix and two vectors, for each of `share` times `n^2` multiply-adds.
pub fn level2<T: Element>(
    n: usize,
    layout: Layout,
    share: f64,
    run: fn(&mut ArrayRef2<T>, &ArrayRef1<T>, &mut ArrayRef1<T>),
) -> Job {
    let (mut a, x, mut y) = (dominant(n, layout), layout.vector(n), layout.vector(n));
    Job::new(((n * n) as f64 * share).ceil() as usize, move || run(&mut a, &x, &mut y))
}

/// A routine on three matrices, for each of `share` times `n^3` multiply-adds.
pub fn level3<T: Element>(
    n: usize,
    layout: Layout,
    share: f64,
    run: fn(&ArrayRef2<T>, &ArrayRef2<T>, &mut ArrayRef2<T>),
) -> Job {
    let (a, b, mut c) = (layout.matrix(n, n), layout.matrix(n, n), layout.matrix(n, n));
    Job::new(((n * n * n) as f64 * share).ceil() as usize, move || run(&a, &b, &mut c))
}

/// A matrix whose triangles are well conditioned.
pub fn dominant<T: Element>(n: usize, layout: Layout) -> Array2<T> {
    let mut a = layout.matrix(n, n);
    a.diag_mut().fill(T::from_double(n as f64 + 1.0));
    a
}

pub fn product<T: Element>(a: Array2<T>, b: Array2<T>) -> Job {
    let mut c = Array2::zeros((a.nrows(), b.ncols()));
    Job::new(a.len() * b.ncols(), move || blas::gemm(T::one(), &a, &b, T::zero(), &mut c))
}

pub fn gemm<T: Element>(m: usize, k: usize, n: usize) -> Job {
    product::<T>(random((m, k)), random((k, n)))
}

/// The product of two matrices whose entry `(i, j)` is a uniform one times `weight(i, j)`.
pub fn weighted<T: Real>(n: usize, weight: fn(usize, usize) -> f64) -> Job {
    let matrix = || {
        random::<T, _>((n, n))
            * Array2::from_shape_fn((n, n), |(i, j)| T::from_double(weight(i, j)))
    };
    product(matrix(), matrix())
}

/// A routine's name, and its job for a size and layout.
pub type Routine = (&'static str, fn(usize, Layout) -> Job);

pub fn level1_routines<T: Element>() -> Vec<Routine> {
    vec![
        ("dot", |n, l| vectors::<T, _>(n, l, |x, y, _| blas::dot(x, y))),
        ("nrm2", |n, l| vectors::<T, _>(n, l, |x, _, _| blas::nrm2(x))),
        ("sum", |n, l| vectors::<T, _>(n, l, |x, _, _| blas::sum(x))),
        ("asum", |n, l| vectors::<T, _>(n, l, |x, _, _| blas::asum(x))),
        ("iamax", |n, l| vectors::<T, _>(n, l, |x, _, _| blas::iamax(x))),
        ("axpy", |n, l| vectors::<T, _>(n, l, |x, y, z| blas::axpy(y[0], x, z))),
        ("scal", |n, l| vectors::<T, _>(n, l, |_, _, z| blas::scal(-T::one(), z))),
        ("rot", |n, l| {
            let (mut x, mut y, turn) =
                (l.vector::<T>(n), l.vector(n), blas::rotg(T::one(), T::from_double(3.0)));
            Job::new(n, move || blas::rot(&mut x, &mut y, turn.c, turn.s))
        }),
        ("copy", |n, l| vectors::<T, _>(n, l, |x, _, z| blas::copy(x, z))),
        ("mul_add", |n, l| vectors::<T, _>(n, l, |x, y, z| vector::mul_add(x, y, x, z))),
        ("add", |n, l| vectors::<T, _>(n, l, vector::add)),
        ("mul", |n, l| vectors::<T, _>(n, l, vector::mul)),
        ("div", |n, l| vectors::<T, _>(n, l, vector::div)),
        ("sqrt", |n, l| vectors::<T, _>(n, l, |x, _, z| vector::sqrt(x, z))),
    ]
}

pub fn level2_routines<T: Element>() -> Vec<Routine> {
    const LOWER: Triangle = Triangle::Lower;
    vec![
        ("gemv", |n, l| level2::<T>(n, l, 1.0, |a, x, y| blas::gemv(T::one(), a, x, T::zero(), y))),
        ("symv", |n, l| {
            level2::<T>(n, l, 1.0, |a, x, y| blas::symv(LOWER, T::one(), a, x, T::zero(), y))
        }),
        ("trmv", |n, l| {
            level2::<T>(n, l, 0.5, |a, x, y| {
                y.assign(x);
                blas::trmv(LOWER, Conjugate::No, Diagonal::NonUnit, a, y);
            })
        }),
        ("trsv", |n, l| {
            level2::<T>(n, l, 0.5, |a, x, y| {
                y.assign(x);
                blas::trsv(LOWER, Conjugate::No, Diagonal::NonUnit, a, y);
            })
        }),
        ("ger", |n, l| level2::<T>(n, l, 1.0, |a, x, y| blas::ger(x[0], x, y, a))),
        ("syr", |n, l| level2::<T>(n, l, 0.5, |a, x, _| blas::syr(LOWER, x[0], x, a))),
        ("syr2", |n, l| level2::<T>(n, l, 1.0, |a, x, y| blas::syr2(LOWER, x[0], x, y, a))),
    ]
}

/// Products in which one dimension is 5 and two are `n`, and a batch of small ones.
pub fn shape_routines<T: Element>() -> Vec<Routine> {
    vec![
        ("thin", |n, l| product::<T>(l.matrix(n, n), l.matrix(n, 5))),
        ("flat", |n, l| product::<T>(l.matrix(5, n), l.matrix(n, n))),
        ("shallow", |n, l| product::<T>(l.matrix(n, 5), l.matrix(5, n))),
        ("batch", |n, _| {
            let a = random::<T, _>(((n * n).div_ceil(64), 4, 4));
            Job::new(4 * a.len(), move || a.matmul(&a))
        }),
    ]
}

pub fn level3_routines<T: Element>() -> Vec<Routine> {
    const LOWER: Triangle = Triangle::Lower;
    vec![
        ("gemm", |n, l| level3::<T>(n, l, 1.0, |a, b, c| blas::gemm(T::one(), a, b, T::zero(), c))),
        ("matmul", |n, l| level3::<T>(n, l, 1.0, |a, b, _| drop(a.matmul(b)))),
        ("symm", |n, l| {
            level3::<T>(n, l, 1.0, |a, b, c| {
                blas::symm(Side::Left, LOWER, T::one(), a, b, T::zero(), c)
            })
        }),
        ("syrk", |n, l| {
            level3::<T>(n, l, 0.5, |a, _, c| blas::syrk(LOWER, T::one(), a, T::zero(), c))
        }),
        ("syr2k", |n, l| {
            level3::<T>(n, l, 1.0, |a, b, c| blas::syr2k(LOWER, T::one(), a, b, T::zero(), c))
        }),
        ("trmm", |n, l| {
            level3::<T>(n, l, 0.5, |a, b, c| {
                c.assign(b);
                blas::trmm(Side::Left, LOWER, Conjugate::No, Diagonal::NonUnit, T::one(), a, c);
            })
        }),
        ("trsm", |n, l| {
            let (a, b, mut c) = (dominant::<T>(n, l), l.matrix(n, n), l.matrix(n, n));
            Job::new((n * n * n).div_ceil(2), move || {
                c.assign(&b);
                blas::trsm(
                    Side::Left,
                    LOWER,
                    Conjugate::No,
                    Diagonal::NonUnit,
                    T::one(),
                    &a,
                    &mut c,
                );
            })
        }),
    ]
}

pub fn function_routines<T: Real>() -> Vec<Routine> {
    macro_rules! unary {
        ($($name:ident)*) => { vec![$((stringify!($name), |n, l| vectors::<T, _>(n, l, |x, _, z| vector::$name(x, z))),)*] };
    }
    let mut all: Vec<Routine> = unary!(exp exp2 exp_m1 ln log2 log10 ln_1p cbrt sin cos tan asin acos atan sinh cosh tanh asinh atanh);
    all.extend::<[Routine; 5]>([
        ("acosh", |n, l| {
            let (x, mut z) = (l.vector::<T>(n).mapv_into(|x| x.abs() + T::one()), l.vector(n));
            Job::new(n, move || vector::acosh(&x, &mut z))
        }),
        ("atan2", |n, l| vectors::<T, _>(n, l, vector::atan2)),
        ("hypot", |n, l| vectors::<T, _>(n, l, vector::hypot)),
        ("powf", |n, l| vectors::<T, _>(n, l, vector::powf)),
        ("powi", |n, l| vectors::<T, _>(n, l, |x, _, z| vector::powi(x, 7, z))),
    ]);
    all
}

/// The special functions, on both sides of zero, and the complex ones.
pub fn composite_routines<T: Real>() -> Vec<Routine> {
    macro_rules! special {
        ($($label:literal: $name:ident times $scale:literal),*) => {
            [$(($label, |n, l| {
                let (x, mut z) = (l.vector::<T>(n).mapv_into(|x| x.abs() * T::from_double($scale)), l.vector(n));
                Job::new(n, move || vector::$name(&x, &mut z))
            })),*]
        };
    }
    macro_rules! complex {
        ($($name:ident)*) => {
            [$((concat!("complex ", stringify!($name)), |n, l| vectors::<Complex<T>, _>(n, l, |_, y, z| vector::$name(y, z)))),*]
        };
    }
    let special: [Routine; 6] = special!(
        "gamma": gamma times 100.0, "gamma below zero": gamma times -100.0,
        "ln_gamma": ln_gamma times 100.0, "ln_gamma below zero": ln_gamma times -100.0,
        "erf": erf times 5.0, "erfc": erfc times 25.0
    );
    let unary: [Routine; 9] = complex!(sqrt exp ln sin cos tan asin acos atan);
    let others: [Routine; 4] = [
        ("complex div", |n, l| vectors::<Complex<T>, _>(n, l, vector::div)),
        ("complex powf", |n, l| vectors::<Complex<T>, _>(n, l, |_, y, z| vector::powf(y, y, z))),
        ("complex powi", |n, l| vectors::<Complex<T>, _>(n, l, |_, y, z| vector::powi(y, 7, z))),
        ("complex scalar div", |n, l| {
            vectors::<Complex<T>, _>(
                n,
                l,
                |x, y, z| ndarray::azip!((&x in x, &y in y, z in z) *z = x.divide(y)),
            )
        }),
    ];
    [&special[..], &unary, &others].concat()
}

/// Operators and methods in a user's plain loop.
pub fn scalar_routines<T: Real>() -> Vec<Routine> {
    macro_rules! loops {
        ($($name:literal: |$x:ident, $y:pat_param| $value:expr,)*) => {
            vec![$(($name, |n, l| vectors::<T, _>(n, l, |x, y, z| ndarray::azip!((&$x in x, &$y in y, z in z) *z = $value))),)*]
        };
    }
    loops! {
        "scalar +": |x, y| x + y,
        "scalar *": |x, y| x * y,
        "scalar /": |x, y| x / y,
        "scalar mul_add": |x, y| x.mul_add(y, x),
        "scalar sqrt": |x, _| x.sqrt(),
        "scalar exp": |x, _| x.exp(),
    }
}

/// What the accurate routines take.
pub trait Narrow: accurate::Input + From<Dd> {}
impl<T: accurate::Input + From<Dd>> Narrow for T {}

pub fn accurate_routines<T: Narrow>() -> [Routine; 5] {
    fn job<T: Narrow, R: 'static>(
        layout: Layout,
        (m, n): (usize, usize),
        work: usize,
        run: fn(&Array2<T>, &Array2<T>) -> R,
    ) -> Job {
        let [a, b] =
            [(); 2].map(|()| layout.arrange(m, n, |shape| random::<Dd, _>(shape).mapv(T::from)));
        Job::new(work, move || run(&a, &b))
    }
    [
        ("accurate::sum", |n, l| job::<T, _>(l, (1, n), n, |x, _| accurate::sum(&x.row(0)))),
        ("accurate::dot", |n, l| {
            job::<T, _>(l, (1, n), n, |x, y| accurate::dot(&x.row(0), &y.row(0)))
        }),
        ("accurate::nrm2", |n, l| job::<T, _>(l, (1, n), n, |x, _| accurate::nrm2(&x.row(0)))),
        ("accurate::residual", |n, l| {
            job::<T, _>(l, (n, n), n * n, |a, b| accurate::residual(a, &b.row(0), &a.row(0)))
        }),
        ("accurate::matmul", |n, l| {
            job::<T, _>(l, (n, n), n * n * n, |a, b| accurate::matmul(a, b))
        }),
    ]
}

/// A routine on a matrix and a vector, for each of `n^3`. The matrix's lower triangle is positive definite.
pub fn solver<T: Element, R: 'static>(
    n: usize,
    layout: Layout,
    run: fn(&Array2<T>, &Array1<T>) -> multiword::Result<R>,
) -> Job {
    let (a, b) = (dominant(n, layout), layout.vector(n));
    Job::new(n * n * n, move || run(&a, &b).expect("the matrix is well conditioned"))
}

/// A routine on a uniform matrix with a real diagonal, for each of `n^3`.
pub fn on_uniform<T: Element, R: 'static>(
    n: usize,
    layout: Layout,
    run: fn(&Array2<T>) -> multiword::Result<R>,
) -> Job {
    let mut a = layout.matrix::<T>(n, n);
    a.diag_mut().mapv_inplace(|x| T::from_real(x.real_part()));
    Job::new(n * n * n, move || run(&a).expect("the matrix is regular"))
}

pub fn dense_routines<T: Element>() -> Vec<Routine> {
    vec![
        ("lu", |n, l| on_uniform::<T, _>(n, l, |a| a.lu())),
        ("cholesky", |n, l| solver::<T, _>(n, l, |a, _| a.cholesky())),
        ("ldl", |n, l| on_uniform::<T, _>(n, l, |a| a.ldl())),
        ("qr", |n, l| on_uniform::<T, _>(n, l, |a| a.qr())),
        ("qr_pivoted", |n, l| on_uniform::<T, _>(n, l, |a| a.qr_pivoted())),
        ("solve", |n, l| solver::<T, _>(n, l, |a, b| a.solve(b))),
        ("solve_refined", |n, l| solver::<T, _>(n, l, |a, b| a.solve_refined(b))),
        ("inv", |n, l| solver::<T, _>(n, l, |a, _| a.inv())),
        ("lstsq", |n, l| solver::<T, _>(n, l, |a, b| a.lstsq(b))),
    ]
}

/// A routine on a graded matrix, for each of `n^3`. The scales of its rows and of its columns spread
/// over so many digits, in a mixed order.
fn on_graded<T: Element, R: 'static>(
    mut a: Array2<T>,
    [rows, columns]: [f64; 2],
    run: fn(&Array2<T>) -> multiword::Result<R>,
) -> Job {
    let n = a.nrows();
    let place = |i: usize| (37 * i % n) as f64 / n as f64;
    a.indexed_iter_mut().for_each(|((i, j), x)| {
        *x *= T::from_double(0.1f64.powf(rows * place(i) + columns * place(j)))
    });
    Job::new(n * n * n, move || run(&a).expect("the iteration settles"))
}

pub fn hermitian_routines<T: Element>() -> Vec<Routine> {
    vec![
        ("eigh", |n, l| on_uniform::<T, _>(n, l, |a| a.eigh())),
        ("eigvalsh", |n, l| on_uniform::<T, _>(n, l, |a| a.eigvalsh())),
        ("svd", |n, l| on_uniform::<T, _>(n, l, |a| a.svd())),
        ("singular_values", |n, l| on_uniform::<T, _>(n, l, |a| a.singular_values())),
        ("eigh_range of a tenth", |n, l| {
            on_uniform::<T, _>(n, l, |a| a.eigh_range(..a.nrows() / 10))
        }),
        ("eigh_generalized", |n, l| {
            let (mut a, b) = (l.matrix::<T>(n, n), dominant(n, l));
            a.diag_mut().mapv_inplace(|x| T::from_real(x.real_part()));
            Job::new(n * n * n, move || a.eigh_generalized(&b).expect("B is definite"))
        }),
        ("eigh, graded over 1e6", |n, l| on_graded::<T, _>(dominant(n, l), [3.0; 2], |a| a.eigh())),
        ("eigh, graded over 1e30", |n, l| {
            on_graded::<T, _>(dominant(n, l), [15.0; 2], |a| a.eigh())
        }),
        ("svd, graded over 1e6", |n, l| on_graded::<T, _>(l.matrix(n, n), [0.0, 6.0], |a| a.svd())),
        ("svd, graded over 1e30", |n, l| {
            on_graded::<T, _>(l.matrix(n, n), [0.0, 30.0], |a| a.svd())
        }),
    ]
}

/// The nodes of Legendre's rule, for each of `n^2`.
pub fn gauss_nodes<T: Real>(n: usize) -> Job {
    let entry = |k: usize| T::from_double(k as f64) / T::from_double((4 * k * k - 1) as f64).sqrt();
    let (diagonal, below) = (Array1::zeros(n), Array1::from_iter((1..n).map(entry)));
    Job::new(n * n, move || {
        multiword::dense::eigvalsh_tridiagonal(&diagonal, &below).expect("it is finite")
    })
}

/// Least squares, and matrices in wild units, which take the solvers' surer methods.
pub fn uneven_routines<T: Element>() -> Vec<Routine> {
    fn unit<T: Element>(i: usize) -> T {
        T::from_double(2f64.powi((i * 37 % 200) as i32))
    }
    fn fit<T: Element>(n: usize, weight: fn(usize) -> T) -> Job {
        let (mut a, b) = (random::<T, _>((4 * n, n)), random::<T, _>(4 * n));
        a.indexed_iter_mut().for_each(|((i, _), x)| *x *= weight(i));
        Job::new(n * n * n, move || a.lstsq(&b).expect("it is finite"))
    }
    vec![
        ("solve, a scaled band", |n, _| {
            let band = |i: usize, j: usize| T::from_double([4.0, -1.0, 0.0][i.abs_diff(j).min(2)]);
            let a = Array2::from_shape_fn((n, n), |(i, j)| unit::<T>(i) * band(i, j) * unit(j * j));
            let b = random::<T, _>(n);
            Job::new(n * n * n, move || a.solve(&b).expect("only its units are bad"))
        }),
        ("lstsq, 4n rows", |n, _| fit(n, |_| T::one())),
        ("lstsq, 4n weighted rows", |n, _| fit(n, unit::<T>)),
    ]
}

/// Eigenproblems with no symmetry, and functions of a matrix.
pub fn general_routines<T: Element>() -> Vec<Routine> {
    vec![
        ("eigvals", |n, l| on_uniform::<T, _>(n, l, |a| a.eigvals())),
        ("eig", |n, l| on_uniform::<T, _>(n, l, |a| a.eig())),
        ("schur", |n, l| on_uniform::<T, _>(n, l, |a| a.schur())),
        ("eig_generalized", |n, l| {
            let (a, b) = (l.matrix::<T>(n, n), l.matrix::<T>(n, n));
            Job::new(n * n * n, move || a.eig_generalized(&b).expect("the pencil is regular"))
        }),
        ("expm", |n, l| on_uniform::<T, _>(n, l, |a| a.expm())),
        ("logm", |n, l| solver::<T, _>(n, l, |a, _| a.logm())),
        ("sqrtm", |n, l| solver::<T, _>(n, l, |a, _| a.sqrtm())),
    ]
}

/// The product with a band of `per_row` scattered entries a row, for each stored entry.
pub fn sparse<S: Element, T: Element>(n: usize, per_row: usize) -> Job {
    let mut triplets = sprs::TriMat::new((n, n));
    for (index, &entry) in random::<S, _>(n * per_row).iter().enumerate() {
        triplets.add_triplet(
            index / per_row,
            (index / per_row + fastrand::usize(..500)) % n,
            entry,
        );
    }
    let (a, x, mut y) = (triplets.to_csr(), random::<T, _>(n), Array1::zeros(n));
    Job::new(a.nnz(), move || multiword::sparse::multiply(&a, &x, &mut y))
}
