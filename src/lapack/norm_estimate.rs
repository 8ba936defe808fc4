//! The norm of an inverse, from a few solves: the estimate of Hager and Higham (`lacn2`).

use super::Transpose;
use crate::blas;
use crate::element::Element;
use crate::element::size::{leading_modulus, phase};
use ndarray::{Array2, ArrayRef2};

/// The most steps of the ascent.
const STEPS: usize = 4;

/// A lower bound on `scale` times the 1-norm of a matrix of order `n`, seldom under a third of it.
///
/// `apply` multiplies a vector by the matrix or its adjoint. The vectors have about the size `scale`,
/// which the caller chooses so that neither they nor their images leave the range.
pub fn one_norm<T: Element>(
    n: usize,
    scale: f64,
    apply: &dyn Fn(Transpose, &mut ArrayRef2<T>),
) -> f64 {
    if n == 0 {
        return 0.0;
    }
    let image = |entry: &dyn Fn(usize) -> f64| {
        let mut x = Array2::from_shape_fn((n, 1), |(i, _)| T::from_double(entry(i) * scale));
        apply(Transpose::No, &mut x);
        let size = x.iter().map(|&x| leading_modulus(x)).sum::<f64>();
        (x, if size.is_nan() { f64::INFINITY } else { size })
    };
    let ((mut x, mut best), mut tried) = (image(&|_| 1.0 / n as f64), None);
    for _ in 0..STEPS {
        x.mapv_inplace(|x| phase(x) * T::from_double(scale));
        apply(Transpose::Adjoint, &mut x);
        let steepest = blas::iamax(&x.column(0));
        if steepest == tried {
            break;
        }
        let (next, size) = image(&|i| f64::from(Some(i) == steepest));
        if size <= best {
            break;
        }
        (x, best, tried) = (next, size, steepest);
    }
    // An alternating vector catches the matrices that mislead the ascent.
    let sign = |i: usize| if i.is_multiple_of(2) { 1.0 } else { -1.0 };
    best.max(image(&|i| sign(i) * (1.0 + i as f64 / n as f64) / (1.5 * n as f64)).1)
}
