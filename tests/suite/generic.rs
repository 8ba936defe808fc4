//! What a new user writes first, in generic code and beside complex numbers.

use crate::sparse::compressed;
use crate::support::*;
use multiword::prelude::*;
use multiword::{Dd, Ds, Element, Multiplies, Qd, Real, Real64, complex};
use ndarray::{Array, Array2, Array3, ArrayRef, Axis, Dimension, array};
use num_complex::Complex;

fn real_is_bound_enough<T: Real>() {
    let a = array![3, -1, 2].mapv(T::from_int);
    let scaled = &a * T::from_int(2usize);
    assert_eq!(scaled.iter().sum::<T>(), T::from_int(8));
    assert_eq!(scaled.iter().product::<T>(), T::from_int(-48i8));
    assert_eq!(a.iter().copied().product::<T>().abs(), T::from_int(6));
    let mut sorted = [T::nan().abs(), T::one(), T::zero(), T::neg_zero()];
    sorted.sort_by(T::total_cmp);
    assert!(sorted[0].is_sign_negative() && sorted[2].is_one() && sorted[3].is_nan());
    assert_eq!(Complex::<T>::from_int(u128::MAX >> 1).re, -T::from_int(i128::MIN + 1));
}
for_six!(real_is_bound_enough, single = f32, double = f64);

fn literals_are_operands<T: Real64>() {
    let mut x = T::from_int(3) * 0.5 - 1.0;
    x /= 4.0;
    assert!(x == 0.125 && x > 1e-30 && x * x < x && (x + 1.0).floor() == T::one());
}
for_types!(literals_are_operands: double = f64, dd = multiword::Dd, td = multiword::Td, qd = multiword::Qd);

#[test]
fn a_real_number_stands_left_of_a_complex_one() {
    let (x, z) = (Qd::from(25), Complex::new(Qd::from(3), Qd::from(4)));
    let parts = [x + z, x - z, x * z, x / z].map(|z| [z.re, z.im].map(f64::from));
    assert_eq!(parts, [[28.0, 4.0], [22.0, -4.0], [75.0, 100.0], [3.0, -4.0]]);
    let tiny = z * Qd::from(1e-200);
    assert_eq!(Qd::PI / tiny, complex::div(Qd::PI.into(), tiny));
    assert!(!z.is_nan() && (Qd::NAN * z).is_nan() && (Qd::INFINITY + z).is_infinite());
}

#[test]
fn constants_come_from_a_word_or_from_normalised_words() {
    const PAIR: Ds = Ds::from_normalised_words([1.0, 1e-10]);
    assert_eq!(PAIR.words(), [1.0, 1e-10]);
    assert_eq!(Qd::from_normalised_words(Qd::PI.words()), Qd::PI);
    for words in [[1e-30, 1.0], [0.0, 1.0], [1.0, f64::NAN], [f64::INFINITY, 1.0]] {
        assert!(std::panic::catch_unwind(|| Dd::from_normalised_words(words)).is_err());
    }
}

/// A function that is generic over the dimensions still gets an array.
fn product<L: Multiplies<R>, R: Dimension>(
    a: &ArrayRef<Dd, L>,
    b: &ArrayRef<Dd, R>,
) -> Array<Dd, L::Product> {
    a.matmul(b)
}

#[test]
fn matmul_takes_two_vectors_a_batch_and_a_sparse_matrix() {
    let rng = &mut Rng::with_seed(1);
    let (x, y) = (array![1, 2, 3].mapv(Dd::from), array![4, -5, 6].mapv(Dd::from));
    assert_eq!(x.matmul(&y), 12.0);
    let integers = Array2::from_shape_simple_fn((5, 3), || rng.i32(-2..3));
    let (a, sparse) = (integers.mapv(Dd::from), compressed(&integers.mapv(f64::from)));
    for count in [0, 1, 4] {
        let batch = Array3::from_shape_simple_fn((count, 3, 2), || rng.i32(-9..9));
        let mut expected = Array3::zeros((count, 5, 2));
        for (index, b) in batch.outer_iter().enumerate() {
            expected.index_axis_mut(Axis(0), index).assign(&integers.dot(&b).mapv(Dd::from));
        }
        let batch = batch.mapv(Dd::from);
        assert_eq!(product(&a, &batch), expected);
        let doubles = [&batch, &expected].map(|x| x.mapv(f64::from));
        let residual = multiword::accurate::residual(&a.mapv(f64::from), &doubles[0], &doubles[1]);
        assert_eq!(residual, Array3::<f64>::zeros((count, 5, 2)));
        assert_eq!(sparse.to_csc().matmul(&batch), expected);
        assert_eq!(
            multiword::accurate::matmul(&a.mapv(f64::from), &batch.mapv(f64::from)),
            expected.mapv(f64::from)
        );
    }
    assert_eq!(sparse.matmul(&x), a.matmul(&x));
    assert_eq!(sparse.view().matmul(&a.t()), a.matmul(&a.t()));
    assert!(panic_message(|| sparse.matmul(&a)).contains("[5, 3] and [5, 3]"));
    assert!(panic_message(|| x.matmul(&a.column(0))).contains("[3] and [5]"));
}
