//! Inputs large enough for threads to start, with the proof that they did.

use crate::support::*;
use multiword::blas::{self, Conjugate, Diagonal, Side, Triangle};
use multiword::internals::{Backend, FORKS};
use multiword::{Dd, Qd, accurate, vector};
use ndarray::{Array, Array1, Array2, Array3, Dimension, array};
use num_complex::Complex;

/// The result of `compute`, which must share its work, and get the bits that one thread gets.
#[track_caller]
fn shared<T: Checked, D: Dimension>(compute: impl Fn() -> Array<T, D> + Sync) -> Array<T, D> {
    let alone = on_threads(1, &compute);
    for threads in [2, 5] {
        let (result, forks) = on_threads(threads, || (compute(), FORKS.get()));
        assert!(forks > 0, "the work stayed on one thread");
        assert_same_bits(&alone, &result, "threads");
    }
    alone
}

/// Entries enough for two threads, in the cheapest operation.
fn enough<T: Checked>() -> usize {
    [1_100_000, 200_000, 60_000, 30_000][T::Real::WORDS - 1]
}

/// Random entries that repeat after 1009, which is quicker than drawing each.
fn repeating<T: Checked>(rng: &mut Rng, len: usize) -> Array1<T> {
    random::<T, _>(rng, 1009).iter().copied().cycle().take(len).collect()
}

fn reductions<T: Checked>() {
    let rng = &mut Rng::with_seed(1);
    let (x, y) = (repeating::<T>(rng, enough::<T>()), repeating::<T>(rng, enough::<T>()));
    shared(|| array![blas::dot(&x, &y)]);
    shared(|| array![blas::sum(&x)]);
    shared(|| array![blas::asum(&x)]);
    shared(|| array![blas::nrm2(&x)]);
    let ones = Array1::from_elem(x.len(), T::one());
    assert_eq!(shared(|| array![blas::dot(&ones, &ones)])[0], number(x.len() as f64));
}
for_six!(reductions, single = f32, double = f64, complex_dd = super::Complex<super::Dd>);

#[test]
fn accurate_reductions_and_products() {
    fn check<T: accurate::Input<Wide: Tested>>(x: Array1<T>) {
        shared(|| array![accurate::sum_wide(&x)]);
        shared(|| array![accurate::dot_wide(&x, &x.slice(ndarray::s![..;-1]))]);
        shared(|| array![accurate::nrm2_wide(&x)]);
        let a = x.slice(ndarray::s![..30_000]).into_shape_with_order((300, 100)).unwrap();
        shared(|| accurate::matmul_wide(&a, &a.t()));
    }
    let x = repeating::<f64>(&mut Rng::with_seed(2), 600_000);
    check(x.mapv(|x| x as f32));
    check(x.mapv(half::f16::from_f64));
    check(x);
}

#[test]
fn entry_by_entry_in_any_layout() {
    let rng = &mut Rng::with_seed(3);
    for shape in [(1, 60_000), (3, 20_000), (240, 250), (12_000, 5)] {
        let x = repeating::<Dd>(rng, 60_000).into_shape_with_order(shape).unwrap();
        for layout in 0..LAYOUTS {
            let (y, out) = (laid_out(&x, layout), rng.usize(..));
            let squares = shared(|| {
                let mut z = laid_out(&x, out);
                vector::mul(&x, &y, &mut z);
                z
            });
            assert_same_bits(&squares, &x.mapv(|x| x * x), "layouts");
        }
    }
    let x = repeating::<Dd>(rng, 5000);
    let logarithms = shared(|| {
        let mut z = x.clone();
        vector::ln(&x, &mut z);
        z
    });
    assert_same_bits(&logarithms, &x.mapv(Dd::ln), "a function");
    let x =
        repeating::<Dd>(rng, 60_000).into_shape_with_order((30, 40, 50)).unwrap().reversed_axes();
    let sums = shared(|| {
        let mut z = Array3::zeros(x.dim());
        vector::add(&x, &x, &mut z);
        z
    });
    assert_same_bits(&sums, &x.mapv(|x| x + x), "three axes");
}

#[test]
fn triangles() {
    let (rng, n) = (&mut Rng::with_seed(4), 260);
    let a = random::<Dd, _>(rng, (n, n)) + Array2::<Dd>::eye(n) * Dd::from(n);
    for (layout, triangle) in
        (0..LAYOUTS).zip([Triangle::Lower, Triangle::Upper].into_iter().cycle())
    {
        let on_copy = |routine: &(dyn Fn(&mut Array2<Dd>) + Sync)| {
            shared(|| {
                let mut c = laid_out(&a, layout);
                routine(&mut c);
                c
            })
        };
        for ((i, j), &found) in
            on_copy(&|c| blas::syr(triangle, Dd::ONE, &a.row(0), c)).indexed_iter()
        {
            let is_updated = i == j || (j < i) == (triangle == Triangle::Lower);
            assert_eq!(
                found,
                if is_updated { a[[0, i]].mul_add(a[[0, j]], a[[i, j]]) } else { a[[i, j]] }
            );
        }
        on_copy(&|c| blas::syrk(triangle, Dd::PI, &a, Dd::E, c));
        on_copy(&|c| {
            blas::trsm(Side::Left, triangle, Conjugate::No, Diagonal::NonUnit, Dd::ONE, &a, c)
        });
    }
}

#[test]
fn an_installed_back_end_stays_with_its_caller() {
    let (fastest, slowest) =
        (Backend::available()[0].name(), *Backend::available().last().unwrap());
    slowest.install(|| {
        assert_eq!(Backend::current().name(), "scalar");
        assert_eq!(std::thread::spawn(|| Backend::current().name()).join().unwrap(), fastest);
    });
    assert_eq!(Backend::current().name(), fastest);
    // The two jobs wait for each other, so the second runs on another thread.
    let barrier = std::sync::Barrier::new(2);
    let job = || (barrier.wait(), Backend::current().name()).1;
    let names =
        on_threads(2, || slowest.install(|| multiword::internals::join(usize::MAX, job, job)));
    assert_eq!(names, ("scalar", "scalar"));
}

#[test]
fn a_batch_of_small_products() {
    let a: Array3<Qd> = random(&mut Rng::with_seed(5), (400, 4, 4));
    shared(|| multiword::prelude::MatMul::matmul(&*a, &a));
}
