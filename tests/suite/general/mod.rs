//! Eigenproblems with no symmetry, and the functions of a matrix: by residuals and by known answers.

mod eig;
mod families;
mod functions;
mod pencil;
mod roots;

use crate::support::matrices::*;
use crate::support::*;
use multiword::Element;
use ndarray::{Array2, ArrayRef1, ArrayRef2};
use num_complex::Complex;
use num_traits::{Float, ToPrimitive, Zero};

/// The type of a matrix's eigenvalues.
type Value<T> = Complex<<T as Element>::Real>;

fn complex<T: Checked>(a: &ArrayRef2<T>) -> Array2<Value<T>> {
    a.mapv(|x| Complex::new(x.real_part(), x.imaginary_part()))
}

fn size<R: Tested>(z: Complex<R>) -> f64 {
    z.re.hypot(z.im).to_f64().unwrap()
}

fn times_two_to<T: Checked>(a: &ArrayRef2<T>, exponent: impl Fn(usize, usize) -> i32) -> Array2<T> {
    Array2::from_shape_fn(a.dim(), |(i, j)| a[[i, j]].times_real(Tested::two_to(exponent(i, j))))
}

/// Each expected value has a found one of its own, within its tolerance.
#[track_caller]
fn assert_values<R: Tested>(
    found: &ArrayRef1<Complex<R>>,
    expected: &[Complex<R>],
    tolerance: impl Fn(Complex<R>) -> f64,
    what: &str,
) {
    let mut found = found.to_vec();
    assert_eq!(found.len(), expected.len(), "{what}");
    for &value in expected {
        let nearest = (0..found.len())
            .min_by(|&i, &j| size(found[i] - value).total_cmp(&size(found[j] - value)));
        let error = size(found.swap_remove(nearest.unwrap()) - value);
        assert!(
            error <= tolerance(value),
            "{what}: {value:e} is off by {error:e}, not {:e}",
            tolerance(value)
        );
    }
}

/// Values off the real axis come side by side as exact conjugates. Returns the first place of each pair.
#[track_caller]
fn conjugate_pairs<R: Tested>(values: &ArrayRef1<Complex<R>>) -> Vec<usize> {
    let pairs = Vec::from_iter((0..values.len()).filter(|&k| values[k].im > R::zero()));
    assert!(pairs.iter().all(|&k| values[k + 1] == values[k].conj()));
    assert_eq!(values.iter().filter(|z| !z.im.is_zero()).count(), 2 * pairs.len());
    pairs
}

/// The `k`th of the `n` roots of 1.
fn root_of_unity<R: Tested>(k: usize, n: usize) -> Complex<R> {
    let angle = R::PI() * number((2 * k) as f64) / number(n as f64);
    Complex::new(Float::cos(angle), Float::sin(angle))
}
