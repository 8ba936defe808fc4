//! Scalar operators against the SIMD kernels. An optimised build compiles the operators in the
//! caller's crate, which a debug build does not, so `.ci/release` runs this small program again.

use multiword::{Dd, Ds, MultiWord, Qd, Qs, Real, Td, Ts, Word, vector};
use ndarray::{Array1, ArrayRef1, Zip};

/// Every pair of some ordinary, extreme and special numbers.
fn pairs<T: Real>() -> [Array1<T>; 2] {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut values =
        vec![T::zero(), T::one(), T::infinity(), T::nan(), T::max_value(), T::min_positive_value()];
    values
        .extend((0..30).map(|_| T::from_double(rng.f64() * 2f64.powi(rng.i32(-60..60))) / T::PI()));
    values.extend(values.clone().into_iter().map(|x| -x));
    let n = values.len();
    [1, n].map(|period| Array1::from_shape_fn(n * n, |i| values[i / period % n]))
}

#[track_caller]
fn check<W: Word, const K: usize>(
    scalar: impl Fn(MultiWord<W, K>, MultiWord<W, K>) -> MultiWord<W, K>,
    simd: impl Fn(
        &ArrayRef1<MultiWord<W, K>>,
        &ArrayRef1<MultiWord<W, K>>,
        &mut ArrayRef1<MultiWord<W, K>>,
    ),
) where
    MultiWord<W, K>: Real,
{
    let [x, y] = pairs();
    let mut z = x.clone();
    simd(&x, &y, &mut z);
    Zip::from(&x).and(&y).and(&z).for_each(|&x, &y, z| {
        let found = scalar(x, y);
        let is_same =
            bytemuck::bytes_of(&found) == bytemuck::bytes_of(z) || (found.is_nan() && z.is_nan());
        assert!(is_same, "{x:e} and {y:e} give {found:e}, not {z:e}");
    });
}

macro_rules! tests {
    ($($name:ident: $type:ty, $word:ty;)*) => {$(
        #[test]
        fn $name() {
            check(|x: $type, y| x + y, vector::add);
            check(|x: $type, y| x - y, vector::sub);
            check(|x: $type, y| x * y, vector::mul);
            check(|x: $type, y| x / y, vector::div);
            check(|x: $type, _| x.sqrt(), |x, _, z| vector::sqrt(x, z));
            check(|x: $type, y| x.mul_add(y, x), |x, y, z| vector::mul_add(x, y, x, z));
            // A word as operand has a network of its own, so the results agree only to rounding.
            let [x, y] = pairs::<$type>();
            for (&x, word) in x.iter().zip(y.mapv(<$word>::from)) {
                for (found, full) in [(x + word, x + <$type>::from(word)), (x * word, x * <$type>::from(word))] {
                    let allowed = full.abs() * <$type>::EPSILON * 256.0 + <$word>::MIN_POSITIVE;
                    let is_same = found == full || (found.is_nan() && full.is_nan());
                    assert!(is_same || (found - full).abs() <= allowed, "{x:e} and {word:e}");
                }
            }
        }
    )*};
}

tests! {
    dd: Dd, f64;
    td: Td, f64;
    qd: Qd, f64;
    ds: Ds, f32;
    ts: Ts, f32;
    qs: Qs, f32;
}
