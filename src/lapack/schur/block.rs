//! The diagonal blocks of a Schur form, which have one or two rows.

use crate::element::Element;
use crate::element::size::{exponent, ldexp, leading_abs, mul_add};
use crate::shape::require_square;
use crate::vector;
use ndarray::{ArrayRef2, aview_mut1, aview1};
use num_complex::Complex;
use num_traits::Float;
use std::ops::Range;

/// A 2 by 2 matrix, by rows.
pub type Square<T> = [[T; 2]; 2];

/// The 2 by 2 block whose first row and column are `k`.
pub fn square_at<T: Copy>(a: &ArrayRef2<T>, k: usize) -> Square<T> {
    [[a[[k, k]], a[[k, k + 1]]], [a[[k + 1, k]], a[[k + 1, k + 1]]]]
}

/// The diagonal block whose last row is the one before `end`.
pub fn block_before<T: Element>(t: &ArrayRef2<T>, end: usize) -> Range<usize> {
    if end > 1 && !t[[end - 1, end - 2]].is_zero() { end - 2..end } else { end - 1..end }
}

/// The diagonal blocks, from the top.
pub fn blocks<T: Element>(t: &ArrayRef2<T>) -> Vec<Range<usize>> {
    let (mut blocks, mut end) = (Vec::new(), t.nrows());
    while end > 0 {
        blocks.push(block_before(t, end));
        end = blocks[blocks.len() - 1].start;
    }
    blocks.reverse();
    blocks
}

/// A row near the middle at which a block starts, unless there is only one block.
pub fn middle<T: Element>(t: &ArrayRef2<T>) -> Option<usize> {
    let (n, half) = (t.nrows(), t.nrows() / 2);
    let row = if half > 0 && !t[[half, half - 1]].is_zero() { half + 1 } else { half };
    (0 < row && row < n).then_some(row)
}

pub fn to_complex<T: Element>(x: T) -> Complex<T::Real> {
    Complex::new(x.real_part(), x.imaginary_part())
}

/// A real type drops the imaginary part.
pub fn from_complex<T: Element>(z: Complex<T::Real>) -> T {
    T::from_parts(z.re, z.im)
}

/// The size of the largest entry, or 0.
pub fn largest_entry<'a, T: Element>(entries: impl IntoIterator<Item = &'a T>) -> f64 {
    entries.into_iter().fold(0.0, |largest, &x| leading_abs(x).max(largest))
}

/// The least size that is told from zero.
pub fn tiny<T: Element>() -> f64 {
    leading_abs(T::Real::min_positive_value())
}

/// The principal square root.
pub fn sqrt<T: Element>(x: T) -> T {
    if !T::IS_COMPLEX {
        return T::from_real(x.real_part().sqrt());
    }
    let mut root = [x];
    vector::sqrt(&aview1(&[x]), &mut aview_mut1(&mut root));
    root[0]
}

/// The eigenvalues of a 2 by 2 matrix.
pub enum Roots<T: Element> {
    /// Values of the matrix's own type, and an eigenvector of the first.
    Apart([T; 2], [T; 2]),
    /// A real matrix's conjugate pair, by the one above the real axis.
    Pair(Complex<T::Real>),
}

impl<T: Element> Roots<T> {
    /// No product leaves the range, and no sum cancels but the discriminant (as in `lanv2`).
    pub fn of([[a, b], [c, d]]: Square<T>) -> Self {
        let half_gap = ldexp(a - d, -1);
        let mean = leading_abs(b).sqrt() * leading_abs(c).sqrt();
        let (scale, of_b) = (exponent(leading_abs(half_gap).max(mean)), exponent(leading_abs(b)));
        let p = ldexp(half_gap, -scale);
        let product =
            if mean == 0.0 { T::zero() } else { ldexp(b, -of_b) * ldexp(c, of_b - 2 * scale) };
        let discriminant = mul_add(p, p, product);
        if !T::IS_COMPLEX && discriminant.real_part() < num_traits::zero() {
            let imaginary = ldexp(sqrt(-discriminant), scale);
            return Self::Pair(Complex::new((d + half_gap).real_part(), imaginary.real_part()));
        }
        let root = sqrt(discriminant);
        let z =
            if (p.conjugate() * root).real_part().is_sign_negative() { p - root } else { p + root };
        // Each value is a small step from its own diagonal entry, so a graded matrix keeps its small one.
        let step = if z.is_zero() { z } else { ldexp(product.divide(z), scale) };
        Self::Apart([a + step, d - step], [ldexp(z, scale), c])
    }

    pub fn values(self) -> [Complex<T::Real>; 2] {
        match self {
            Self::Apart(values, _) => values.map(to_complex),
            Self::Pair(value) => [value, value.conj()],
        }
    }
}

/// The eigenvalues of a Schur form, in the order of its diagonal. A real form gives exact conjugate
/// pairs, with the positive imaginary part first.
///
/// ```
/// # use multiword::{Dd, lapack};
/// let values = lapack::schur_eigenvalues(&ndarray::array![[1, 4], [-1, 1]].mapv(Dd::from));
/// assert!(values[0].re == 1.0 && values[0].im == 2.0);
/// ```
#[track_caller]
pub fn schur_eigenvalues<T: Element>(t: &ArrayRef2<T>) -> Vec<Complex<T::Real>> {
    let mut values = Vec::with_capacity(require_square("schur_eigenvalues", t.shape()));
    for block in blocks(t) {
        match block.len() {
            1 => values.push(to_complex(t[[block.start, block.start]])),
            _ => values.extend(Roots::of(square_at(t, block.start)).values()),
        }
    }
    values
}
