//! The rotation that diagonalizes a symmetric matrix of order 2.

use crate::element::Real;
use crate::element::size::{exponent, ldexp, leading_abs};

/// The eigenvalues of `[[a, b], [b, d]]`, and the cosine and sine of Jacobi's rotation. The vectors are
/// `(c, -s)` and `(s, c)`.
pub fn diagonalize_pair<R: Real>(a: R, b: R, d: R) -> ([R; 2], R, R) {
    if b.is_zero() {
        return ([a, d], R::one(), R::zero());
    }
    let (gap, twice) = (d - a, ldexp(b, 1));
    let scale = exponent(leading_abs(gap).max(leading_abs(twice)));
    let (gap, twice) = (ldexp(gap, -scale), ldexp(twice, -scale));
    let tangent = twice / (gap + gap.mul_add(gap, twice * twice).sqrt().copysign(gap));
    let c = tangent.mul_add(tangent, R::one()).sqrt().recip();
    ([tangent.mul_add(-b, a), tangent.mul_add(b, d)], c, tangent * c)
}
