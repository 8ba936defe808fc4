//! The Krylov methods.

use crate::sparse::compressed;
use crate::support::sums;
use crate::support::*;
use multiword::iterative::{
    self, Ilu0, Jacobi, Operator, Options, Outcome, Settings, Solution, Stop,
};
use multiword::prelude::*;
use multiword::{Dd, Error, Qd, blas};
use ndarray::{Array1, Array2, ArrayRef1, Axis, array, s};
use num_complex::Complex;
use num_traits::{Float, ToPrimitive};
use std::ops::ControlFlow;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Method {
    Cg,
    Minres,
    Bicgstab,
    Gmres,
}
use Method::*;

const METHODS: [Method; 4] = [Cg, Minres, Bicgstab, Gmres];

impl Method {
    fn run<T: Checked>(
        self,
        a: &impl Operator<ArrayRef1<T>>,
        b: &Array1<T>,
        options: &impl Settings<Array1<T>>,
    ) -> Outcome<Array1<T>> {
        match self {
            Cg => iterative::cg(a, b, options),
            Minres => iterative::minres(a, b, options),
            Bicgstab => iterative::bicgstab(a, b, options),
            Gmres => iterative::gmres(a, b, options),
        }
    }

    /// A matrix of the widest kind that the method takes.
    fn matrix<T: Checked>(self, rng: &mut Rng, n: usize) -> Array2<T> {
        let noise = random::<T, _>(rng, (n, n)).mapv(|x| x * number(0.1));
        let mut a = if self.needs_hermitian() { &noise + &adjoint(&noise) } else { noise };
        for (i, entry) in a.diag_mut().iter_mut().enumerate() {
            let sign = if self == Minres && i % 3 == 0 { -1.0 } else { 1.0 };
            *entry += number(sign * (3.0 + 20.0 * rng.f64()));
        }
        a
    }

    fn needs_hermitian(self) -> bool {
        matches!(self, Cg | Minres)
    }
}

/// The relative residual, in exact arithmetic.
fn true_residual<T: Checked>(a: &Array2<T>, x: &Array1<T>, b: &Array1<T>) -> f64 {
    let column = |x: &Array1<T>| x.clone().insert_axis(Axis(1));
    let length = |sums: Array2<sums::Sum>| sums.iter().map(sums::Sum::square).sum::<Exact>().sqrt();
    length(sums::gemm(-T::one(), a, &column(x), T::one(), &column(b)))
        .over(&length(sums::matrix(&column(b))))
        .to_f64()
}

fn epsilon<T: Checked>() -> f64 {
    T::Real::epsilon().to_f64().unwrap()
}

fn times_two_to<T: Checked>(exponent: i32) -> impl Fn(T) -> T + Copy {
    move |x| x.times_real(Tested::two_to(exponent))
}

/// The matrix with its entries out of the method's sight.
fn closure<T: Checked>(a: &Array2<T>) -> impl Operator<ArrayRef1<T>> + Sync {
    move |x: &ArrayRef1<T>, y: &mut ArrayRef1<T>| blas::gemv(T::one(), a, x, T::zero(), y)
}

fn integers<T: Checked>(rng: &mut Rng, shape: (usize, usize)) -> Array2<T> {
    Array2::from_shape_simple_fn(shape, || {
        T::from_parts(number(rng.i8(-9..10)), number(rng.i8(-9..10)))
    })
}

fn laplacian(n: usize) -> Array2<f64> {
    Array2::from_shape_fn((n, n), |(i, j)| [2.0 + i as f64 / 64.0, -1.0, 0.0][i.abs_diff(j).min(2)])
}

macro_rules! for_every_kind {
    ($($name:ident),*) => {$(
        for_six!($name, single = f32, double = f64, complex_dd = super::Complex<super::Dd>, complex_ds = super::Complex<multiword::Ds>);
    )*};
}

fn converge_on_every_operator<T: Checked>() {
    let rng = &mut Rng::with_seed(1);
    let default = epsilon::<T>().powf(0.75);
    for method in METHODS {
        let (a, b) = (method.matrix::<T>(rng, 40), random::<T, _>(rng, 40));
        let options = Options::default().restart(25);
        let solution = method.run(&a, &b, &options).unwrap();
        assert!(
            true_residual(&a, &solution.x, &b) <= default && solution.residual <= default,
            "{method:?}"
        );
        assert!(solution.history.len() == solution.iterations + 1 && solution.history[0] == 1.0);
        let hidden = everywhere(|| method.run(&closure(&a), &b, &options).unwrap().x);
        assert!(true_residual(&a, &hidden, &b) <= default, "{method:?}");
        assert!(
            true_residual(&a, &method.run(&compressed(&a).to_csc(), &b, &options).unwrap().x, &b)
                <= default
        );

        for exponent in [-1, 1].map(|sign| sign * <T::Real>::TOP * 3 / 10) {
            let scale = |x: T| x.times_real(Tested::two_to(exponent));
            let scaled = method.run(&a, &b.mapv(scale), &options).unwrap();
            assert!(
                scaled.iterations.abs_diff(solution.iterations) <= 2
                    && true_residual(&a, &scaled.x, &b.mapv(scale)) <= default
            );
            assert!(method.run(&a.mapv(scale), &b, &options).is_ok(), "{method:?} {exponent}");
        }
    }
}

/// A system of small integers and of short rank, which a few last bits may make nonsingular.
fn nearly_singular<T: Checked>(rng: &mut Rng, method: Method) -> (Array2<T>, Array1<T>) {
    let n = rng.usize(2..6);
    let shape = (n, rng.usize(1..n));
    let left = integers::<T>(rng, shape);
    let right = if method.needs_hermitian() { left.clone() } else { integers(rng, shape) };
    let mut a = left.matmul(&adjoint(&right));
    if rng.bool() {
        let bits = rng.i32(<T::Real>::BITS / 4..<T::Real>::BITS);
        a.diag_mut().mapv_inplace(|x| x + times_two_to(7 - bits)(T::one()));
    }
    (a, integers(rng, (n, 1)).remove_axis(Axis(1)))
}

fn ok_holds_in_exact_arithmetic<T: Checked>() {
    let (rng, mut converged) = (&mut Rng::with_seed(3), 0);
    for trial in 0..400 {
        let method = METHODS[trial % 4];
        let (a, b) = nearly_singular::<T>(rng, method);
        if b.iter().all(T::is_zero) {
            continue;
        }
        let tolerance = epsilon::<T>().powf([0.25, 0.5, 0.75, 1.0][rng.usize(..4)]);
        let options = Options::default().tolerance(tolerance).max_iterations(100);
        let stored =
            [method.run(&a, &b, &options), method.run(&compressed(&a).to_csc(), &b, &options)];
        let hidden = method.run(&closure(&a), &b, &options);
        for solution in stored.iter().chain([&hidden]).flatten() {
            let residual = true_residual(&a, &solution.x, &b);
            assert!(residual <= tolerance, "{method:?} {a} {b}: {residual:e} > {tolerance:e}");
            converged += 1;
        }
        for Solution { x, residual, .. } in
            stored.into_iter().filter_map(|run| Some(*run.err()?.best))
        {
            let truth = true_residual(&a, &x, &b);
            assert!(truth > tolerance && truth < 1.001, "{method:?} {a} {b}: {truth:e}");
            assert!((residual / truth - 1.0).abs() < 0.1, "{method:?} {a} {b}: {residual:e}");
        }
    }
    assert!(converged > 100, "only {converged} runs were judged");
}

/// The rounding bound is far above these tolerances, so only an exact residual can say `Ok`.
fn what_has_converged_is_ok<T: Checked>() {
    let rng = &mut Rng::with_seed(4);
    let x = integers::<T>(rng, (12, 1)).remove_axis(Axis(1));
    for method in METHODS {
        let mut a = integers::<T>(rng, (12, 12));
        a = &a + &adjoint(&a) + Array2::from_diag_elem(12, number::<T>(200));
        let b = a.matmul(&x);
        let exact = method.run(&a, &b, &Options::default().tolerance(0.0).guess(&x)).unwrap();
        assert!(exact.iterations == 0 && exact.residual == 0.0);

        let tolerance = 4.0 * epsilon::<T>();
        let tight = method.run(&compressed(&a), &b, &Options::default().tolerance(tolerance));
        assert!(true_residual(&a, &tight.unwrap().x, &b) <= tolerance, "{method:?}");

        // In these units, the norm of A times that of x is far above that of b.
        let step = <T::Real>::BITS.min(96) / 6;
        let unit = |i: usize| (i % 3) as i32 * step;
        let graded = Array2::from_shape_fn((12, 12), |(i, j)| {
            times_two_to(unit(i) + unit(j) - 2 * step)(a[[i, j]])
        });
        let b = Array1::from_shape_fn(12, |i| times_two_to(unit(i) - step)(b[i]));
        let (jacobi, tolerance) = (Jacobi::new(&graded.diag()).unwrap(), 100.0 * epsilon::<T>());
        let options = Options::default().tolerance(tolerance).preconditioner(&jacobi);
        for run in [method.run(&graded, &b, &options), method.run(&closure(&graded), &b, &options)]
        {
            assert!(true_residual(&graded, &run.unwrap().x, &b) <= tolerance, "{method:?}");
        }
    }
}

fn the_scale_of_the_matrix_does_not_matter<T: Checked>() {
    let a = laplacian(20).mapv(number::<T>);
    let b = integers::<T>(&mut Rng::with_seed(5), (20, 1)).remove_axis(Axis(1));
    let (top, tolerance) = (<T::Real>::TOP, epsilon::<T>().powf(0.6));
    let options = Options::default().tolerance(tolerance);
    for (method, exponent) in METHODS.into_iter().flat_map(|method| {
        [top - 4, top * 9 / 10, top / 3, -top / 3, -top * 9 / 10, -top - 8].map(|e| (method, e))
    }) {
        let (a, b) = (a.mapv(times_two_to(exponent)), b.mapv(times_two_to(exponent)));
        let sparse = compressed(&a);
        let (jacobi, ilu) = (Jacobi::of_sparse(&sparse).unwrap(), Ilu0::new(&sparse).unwrap());
        let runs = [
            method.run(&a, &b, &options),
            method.run(&closure(&a), &b, &options),
            method.run(&sparse, &b, &options.preconditioner(&jacobi)),
            method.run(&sparse, &b, &options.preconditioner(&ilu)),
        ];
        for (index, run) in runs.into_iter().enumerate() {
            let x = run.unwrap_or_else(|error| panic!("{method:?} {exponent} {index}: {error}")).x;
            assert!(true_residual(&a, &x, &b) <= tolerance, "{method:?} {exponent} {index}");
        }
    }
}

fn a_singular_system_leaves_a_modest_least_squares_solution<T: Checked>() {
    let rng = &mut Rng::with_seed(6);
    for trial in 0..60 {
        // The columns of a Hadamard matrix are the eigenvectors, and the last is a null vector.
        let n = [2, 4, 8][trial % 3];
        let q = Array2::from_shape_fn((n, n), |(i, j)| {
            number::<T>([1, -1][(i & j).count_ones() as usize % 2])
        });
        let q = if trial % 2 == 0 { q } else { Array2::eye(n) };
        let values = Array1::from_shape_fn(n, |i| number(if i + 1 < n { rng.u8(1..9) } else { 0 }));
        let weights = Array1::from_shape_simple_fn(n, || f64::from(rng.u8(1..9)));
        let least = weights[n - 1] / weights.dot(&weights).sqrt();
        let a = q.matmul(&Array2::from_diag(&values)).matmul(&q);
        let b = q.matmul(&weights.mapv(number::<T>));
        for method in [Minres, Gmres] {
            for run in [
                method.run(&a, &b, &Options::default()),
                method.run(&closure(&a), &b, &Options::default()),
            ] {
                let x = run.unwrap_err().best.x;
                let (residual, norm) =
                    (true_residual(&a, &x, &b), blas::nrm2(&x).to_f64().unwrap());
                assert!(
                    residual < least * 1.01 && norm < 1e3,
                    "{method:?} {a} {b}: {residual} {x}"
                );
            }
        }
    }
}

for_every_kind!(
    converge_on_every_operator,
    ok_holds_in_exact_arithmetic,
    what_has_converged_is_ok,
    the_scale_of_the_matrix_does_not_matter,
    a_singular_system_leaves_a_modest_least_squares_solution
);

#[test]
fn rounding_noise_is_not_taken_for_a_residual() {
    let singular = array![[64, -72], [-72, 81]].mapv(Dd::from);
    let mut nearly = Array2::from_elem((2, 2), Dd::from(64));
    nearly[[1, 1]] += Dd::two_to(-84);
    for (a, b) in [(singular, array![-1, 1]), (nearly, array![4, 3])] {
        let (b, options) = (b.mapv(Dd::from), Options::default());
        for method in METHODS {
            for run in [method.run(&a, &b, &options), method.run(&closure(&a), &b, &options)] {
                assert!(
                    run.ok().is_none_or(|run| true_residual(&a, &run.x, &b) < 2e-24),
                    "{method:?}"
                );
            }
        }
    }
}

#[test]
fn the_matrix_is_judged_as_stored_and_not_as_rounded_to_the_vectors() {
    let (a, b) = (compressed(&array![[1.0 + 2f64.powi(-30)]]), array![1f32]);
    let error = Cg.run(&a, &b, &Options::default().tolerance(1e-12)).unwrap_err();
    assert_eq!(error.best.residual, 2f64.powi(-30));
}

#[test]
fn a_run_at_the_limit_of_rounding_stops_soon() {
    // A beam's stiffness matrix. No `f64` solution has a residual near the tolerance.
    let n = 150;
    let a =
        Array2::from_shape_fn((n, n), |(i, j)| [6.0, -4.0, 1.0, 0.0][i.abs_diff(j).min(3)] / 3.0);
    for method in [Cg, Minres] {
        let error =
            method.run(&compressed(&a), &Array1::<f64>::ones(n), &Options::default()).unwrap_err();
        let first_claim = error.best.history.iter().position(|&claim| claim < 2e-12).unwrap();
        assert_eq!(error.stop, Stop::Stagnation, "{method:?}");
        assert!(error.best.iterations < 5 * first_claim, "{method:?}: {first_claim}, {error}");
    }
}

#[test]
fn an_error_names_its_cause_and_only_remedies_that_can_work() {
    let (a, b) = (laplacian(9).mapv(Qd::from), Array1::from_elem(9, Qd::PI));
    let options = Options::default();
    let negate = |x: &ArrayRef1<Qd>, y: &mut ArrayRef1<Qd>| y.assign(&x.mapv(|x| -x));
    for method in [Cg, Minres] {
        let error = method.run(&a, &b, &options.preconditioner(&negate)).unwrap_err();
        assert_eq!(error.stop, Stop::NotPositiveDefinite);
        assert!(error.to_string().contains(": the preconditioner is not positive definite"));
        assert!(matches!(error.into(), Error::IndefinitePreconditioner { iterations: 0, .. }));
    }
    let message = |run: Outcome<Array1<Qd>>| run.unwrap_err().to_string();
    assert!(message(Cg.run(&-&a, &b, &options)).contains(": the matrix is not positive definite"));
    let messages = [
        (message(Gmres.run(&Array2::zeros((9, 9)), &b, &options)), "singular"),
        (message(Cg.run(&a, &b, &options.tolerance(1e-90))), "loosen the tolerance"),
        (
            message(Cg.run(&a.mapv(times_two_to(500)), &b.mapv(times_two_to(-500)), &options)),
            "underflows",
        ),
    ];
    for (message, cause) in messages {
        assert!(message.contains(cause) && !message.contains("wider"), "{message}");
    }
}

#[test]
fn a_preconditioner_that_cannot_be_built_says_why() {
    let hollow = compressed(&array![[2.0, 0.0, 1.0], [0.0, 3.0, 1.0], [1.0, 1.0, 0.0]]);
    let complex = compressed(&array![[1.0, 0.0], [0.0, 1.0]]).map(|&x| Complex::new(x, x));
    let huge = compressed(&array![[1e100]]);
    let errors = [
        (Jacobi::<Dd>::of_sparse(&hollow).err(), "diagonal entry of row 2"),
        (Ilu0::<Dd>::new(&hollow).err(), "diagonal entry of row 2"),
        (Ilu0::<Dd>::new(&compressed(&Array2::<f64>::ones((2, 2)))).err(), "row 1 cancelled"),
        (Jacobi::<Dd>::of_sparse(&complex).err(), "imaginary part"),
        (Ilu0::<Dd>::new(&complex).err(), "imaginary part"),
        (Jacobi::<f32>::of_sparse(&huge).err(), "overflows"),
        (Ilu0::<f32>::new(&huge).err(), "overflows"),
    ];
    for (error, cause) in errors {
        let message = error.expect(cause).to_string();
        assert!(message.contains(cause) && !message.contains("singular"), "{message}");
    }
}

#[test]
fn a_slice_of_a_sparse_matrix_is_a_matrix_like_any_other() {
    let tall = array![[7.0, 7.0], [4.0, 1.0], [1.0, 3.0], [7.0, 7.0]];
    let (a, b) = (tall.slice(s![1..3, ..]).mapv(Dd::from), array![Dd::PI, Dd::E]);
    let by_columns = compressed(&tall.t()).to_csc();
    for slice in
        [compressed(&tall).slice_outer(1..3).to_owned(), by_columns.slice_outer(1..3).to_owned()]
    {
        let (options, ilu) = (Options::default().tolerance(1e-31), Ilu0::new(&slice).unwrap());
        let solution = Gmres.run(&slice, &b, &options.preconditioner(&ilu)).unwrap();
        assert!(solution.iterations <= 2 && true_residual(&a, &solution.x, &b) <= 1e-31);
        let mut quotients = b.clone();
        Jacobi::of_sparse(&slice).unwrap().apply(&a.diag(), &mut quotients);
        assert_eq!(quotients, Array1::<Dd>::ones(2));
    }
}

/// `Method::run` is the third way, through the bound `Settings`.
#[test]
fn options_are_inferred_or_named() {
    type Solver = fn(&Array2<Dd>, &Array1<Dd>, &Options) -> Outcome<Array1<Dd>>;
    let (a, b) = (laplacian(9).mapv(Dd::from), Array1::<Dd>::ones(9));
    let (named, options): (Solver, Options) = (iterative::cg, Options::default());
    let inferred = iterative::cg(&a, &b, &Default::default()).unwrap();
    assert_eq!(inferred.x, named(&a, &b, &options).unwrap().x);
}

#[test]
fn preconditioners_and_narrow_entries() {
    let (a, b) = (compressed(&laplacian(200)), Array1::<Qd>::ones(200));
    let (jacobi, ilu) = (Jacobi::of_sparse(&a).unwrap(), Ilu0::new(&a).unwrap());
    let halve = |x: &ArrayRef1<Qd>, y: &mut ArrayRef1<Qd>| y.assign(&(x * Qd::from(0.5)));
    let options = Options::default().tolerance(1e-55);
    for method in METHODS {
        let runs = [
            method.run(&a, &b, &options.preconditioner(&jacobi)),
            method.run(&a, &b, &options.preconditioner(&halve)),
            method.run(&a, &b, &options.preconditioner(&ilu)),
        ]
        .map(Result::unwrap);
        assert!(
            runs.iter()
                .all(|run| true_residual(&laplacian(200).mapv(Qd::from), &run.x, &b) <= 1e-55)
        );
        // On a tridiagonal matrix the incomplete factorization is complete.
        assert_eq!(runs[2].iterations, 1, "{method:?}");
    }
}

#[test]
fn trivial_systems_end_at_once() {
    let (a, x) = (laplacian(9).mapv(Dd::from), Array1::from_iter((0..9).map(Dd::from)));
    for method in METHODS {
        let zero = method.run(&a, &Array1::zeros(9), &Options::default().guess(&x)).unwrap();
        assert!(zero.iterations == 0 && zero.x == Array1::<Dd>::zeros(9));
        let solved = method.run(&a, &a.matmul(&x), &Options::default().guess(&x)).unwrap();
        assert!(solved.iterations == 0 && solved.x == x);
        assert_eq!(method.run(&Array2::eye(9), &x, &Options::default()).unwrap().iterations, 1);
        assert!(method.run(&Array2::<Dd>::eye(0), &Array1::zeros(0), &Options::default()).is_ok());
    }
    for method in [Bicgstab, Gmres] {
        let skew = array![[0, 1], [-1, 0]].mapv(Dd::from);
        assert!(
            method.run(&skew, &array![Dd::ONE, Dd::PI], &Options::default()).is_ok(),
            "{method:?}"
        );
    }
}

#[test]
fn a_run_that_stops_says_why_and_keeps_its_best() {
    let (a, b) = (laplacian(60).mapv(Dd::from), random::<Dd, _>(&mut Rng::with_seed(2), 60));
    for method in METHODS {
        let limited =
            method.run(&a, &b, &Options::default().max_iterations(5).restart(20)).unwrap_err();
        let best = &limited.best;
        assert_eq!((limited.stop, best.iterations), (Stop::IterationLimit, 5));
        let least = best.history.iter().copied().fold(1.0, f64::min);
        assert!(
            (true_residual(&a, &best.x, &b) / least - 1.0).abs() < 1e-9 && least < 1.0,
            "{method:?}"
        );
        assert!(matches!(Error::from(limited), Error::Unconverged { iterations: 5, .. }));

        let mut calls = 0;
        let stop_at_three = Options::default().callback(|progress| {
            calls += 1;
            if progress.iteration == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        assert_eq!(method.run(&a, &b, &stop_at_three).unwrap_err().stop, Stop::Callback);
        assert_eq!(calls, 3);

        // The recurrence gets there, and the true residual cannot.
        let beyond = method.run(&a, &b, &Options::default().tolerance(1e-45)).unwrap_err();
        assert!(
            beyond.stop == Stop::Stagnation && beyond.best.residual < 1e-29,
            "{method:?}: {beyond}"
        );
        let inconsistent = Array2::from_diag(&array![Dd::ONE, Dd::ZERO]);
        assert!(method.run(&inconsistent, &Array1::ones(2), &Options::default()).is_err());

        let mut poisoned = a.clone();
        poisoned[[3, 4]] = Dd::NAN;
        assert_eq!(
            method.run(&poisoned, &b, &Options::default()).unwrap_err().stop,
            Stop::NotFinite
        );
        assert_eq!(
            method.run(&a, &(&b * Dd::INFINITY), &Options::default()).unwrap_err().stop,
            Stop::NotFinite
        );
        assert!(
            panic_message(|| method.run(&a, &Array1::ones(3), &Options::default()))
                .contains("[60, 60] and [3]")
        );
    }
    assert_eq!(Cg.run(&-&a, &b, &Options::default()).unwrap_err().stop, Stop::NotPositiveDefinite);
}
