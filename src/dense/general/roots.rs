//! Roots of a polynomial: eigenvalues of its companion matrix, checked and if need be refined.

use super::balanced::{Balanced, in_pool, unscaled};
use crate::dense::operand::{Part, largest};
use crate::element::Element;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs, max_exponent};
use crate::error::{Error, Result};
use crate::lapack::schur::block::to_complex;
use crate::lapack::{Balance, Balancing};
use ndarray::{Array1, Array2, ArrayRef1, Axis};
use num_complex::Complex;
use num_traits::{One, Zero};

/// The backward error from which an eigenvalue is no better than a fresh guess.
const LOST: f64 = 1e-3;

/// The roots of a polynomial, from its coefficients with the highest degree first, as in NumPy.
///
/// Each is an exact root once every coefficient has changed by a few rounding errors of its own, so small
/// roots are as accurate as large ones. Real coefficients give exact conjugate pairs. Leading zeros lower the
/// degree. It fails if every coefficient is zero, or one is not finite.
///
/// ```
/// use multiword::{Dd, dense};
/// use ndarray::array;
///
/// let roots = dense::roots(&array![1, -2, 5].mapv(Dd::from))?;
/// assert!((roots[0].re - 1.0).abs() < 1e-30 && (roots[0].im - 2.0).abs() < 1e-30);
/// # Ok::<(), multiword::Error>(())
/// ```
pub fn roots<T: Element>(coefficients: &ArrayRef1<T>) -> Result<Array1<Complex<T::Real>>> {
    largest(coefficients.view().insert_axis(Axis(0)), Part::Whole)?;
    let mut terms = Vec::<T::Spectral>::from_iter(
        coefficients.iter().skip_while(|x| x.is_zero()).map(|x| x.convert()),
    );
    let degree = terms.len().checked_sub(1).ok_or(Error::ZeroPolynomial)?;
    while terms.pop_if(|term| term.is_zero()).is_some() {}
    let mut roots = in_pool::<T, _>(degree, || Polynomial::new(terms).roots())?;
    roots.resize(degree, Complex::zero());
    unscaled(roots, 0)
}

/// A polynomial whose first and last coefficients are not zero.
struct Polynomial<T> {
    terms: Vec<T>,
    /// The least concave function over the coefficients' exponents: the Newton polygon. Its slopes are
    /// about the exponents of the roots, from the largest down.
    heights: Vec<i32>,
}

impl<T: Element> Polynomial<T> {
    fn new(terms: Vec<T>) -> Self {
        let mut corners = Vec::<(i64, i64)>::new();
        for (k, &term) in (0..).zip(&terms).filter(|(_, term)| !term.is_zero()) {
            let height = i64::from(exponent(leading_abs(term)));
            while let [.., (k0, h0), (k1, h1)] = corners[..]
                && (h1 - h0) * (k - k0) <= (height - h0) * (k1 - k0)
            {
                corners.pop();
            }
            corners.push((k, height));
        }
        let mut heights = vec![corners[0].1 as i32];
        for (&(k0, h0), &(k1, h1)) in corners.iter().zip(&corners[1..]) {
            heights.extend((1..=k1 - k0).map(|step| (h0 + (h1 - h0) * step / (k1 - k0)) as i32));
        }
        Self { terms, heights }
    }

    fn slope(&self, k: usize) -> i32 {
        self.heights[k + 1] - self.heights[k]
    }

    fn roots(&self) -> Result<Vec<Complex<T::Real>>> {
        let (n, heights) = (self.terms.len() - 1, &self.heights);
        if n == 0 {
            return Ok(Vec::new());
        }
        // Scaled by the polygon, the companion matrix is in range whenever the roots are.
        let (shift, leading) =
            (self.slope(0) - max_exponent::<T::Real>() / 2, ldexp(self.terms[0], -heights[0]));
        let companion = Array2::from_shape_fn((n, n), |(i, j)| match i {
            0 => -ldexp(self.terms[j + 1], -heights[j] - shift).divide(leading),
            _ if i == j + 1 => ldexp(T::one(), self.slope(j) - shift),
            _ => T::zero(),
        });
        let values = Balanced::new(&companion, Balancing::of(Balance::Both, &companion))
            .into_values(shift)?;
        let (mut roots, poor): (Vec<_>, Vec<_>) =
            values.into_iter().partition(|&z| self.is_root(z));
        let good = roots.len();
        roots.extend(self.starting_points(&poor, &roots));
        self.refine(&mut roots, good)?;
        if !T::IS_COMPLEX {
            self.pair_up(&mut roots[good..]);
        }
        Ok(roots)
    }

    /// `p(z)` and `z p'(z)` under one scaling, and the relative change in the coefficients that makes `z` a root.
    fn evaluate(&self, z: Complex<T::Real>) -> (Complex<T::Real>, Complex<T::Real>, f64) {
        // Horner's rule, with the exponents kept apart so that no power leaves the range.
        let of_z = exponent(leading_abs(z));
        let w = ldexp(z, -of_z);
        let modulus = leading_abs(w.norm_sqr()).sqrt();
        let (mut value, mut slope, mut bound, mut scale) =
            (Complex::zero(), Complex::zero(), 0.0, 0);
        for &term in &self.terms {
            (value, slope, bound, scale) =
                (value * w, (slope + value) * w, bound * modulus, scale + of_z);
            let sizes = [(bound, scale), (leading_abs(term), 0)]
                .into_iter()
                .filter(|&(size, _)| size > 0.0);
            let top = sizes.map(|(size, scale)| exponent(size) + scale).max().unwrap_or(0);
            let term = ldexp(term, -top);
            (value, slope) =
                (ldexp(value, scale - top) + to_complex(term), ldexp(slope, scale - top));
            (bound, scale) = (ldexp(bound, scale - top) + leading_abs(term), top);
        }
        (value, slope, leading_abs(value) / bound)
    }

    /// The backward error that rounding explains. It is larger for a root so small that it lacks digits.
    fn tolerance(&self, z: Complex<T::Real>) -> f64 {
        8.0 * self.terms.len() as f64 * epsilon::<T>().max(f64::from_bits(1) / leading_abs(z))
    }

    fn is_root(&self, z: Complex<T::Real>) -> bool {
        !z.is_zero() && self.evaluate(z).2 <= self.tolerance(z)
    }

    /// The poor eigenvalues, moved off any symmetry. One that is lost starts on the polygon's circle for its rank.
    fn starting_points(
        &self,
        poor: &[Complex<T::Real>],
        good: &[Complex<T::Real>],
    ) -> Vec<Complex<T::Real>> {
        let point =
            |re: f64, im: f64| Complex::new(T::Real::from_double(re), T::Real::from_double(im));
        let mut turn = Complex::one();
        let start = |(index, &z): (usize, &Complex<T::Real>)| {
            // Its angle is no rational part of a circle.
            turn *= point(-0.6, 0.8);
            let error = self.evaluate(z).2;
            if error < LOST {
                return z + z * turn * point(error, 0.0);
            }
            let is_before =
                |(other, &w): (usize, _)| (leading_abs(w), index) > (leading_abs(z), other);
            let rank =
                poor.iter().chain(good).enumerate().filter(|&other| is_before(other)).count();
            ldexp(turn, self.slope(rank))
        };
        poor.iter().enumerate().map(start).collect()
    }

    /// Ehrlich and Aberth's iteration on the roots from `first` on: Newton's method, with the others divided out.
    fn refine(&self, roots: &mut [Complex<T::Real>], first: usize) -> Result<()> {
        let mut unsettled = Vec::from_iter(first..roots.len());
        // A multiple root gains a bit or so a pass.
        for _ in 0..100 + exponent(epsilon::<T>()).unsigned_abs() {
            unsettled.retain(|&i| {
                let z = roots[i];
                let (value, slope, error) = self.evaluate(z);
                // A root that has underflowed stays at zero.
                if z.is_zero() || error <= self.tolerance(z) {
                    return false;
                }
                let others: Complex<_> = roots
                    .iter()
                    .filter(|&&other| other != z)
                    .map(|other| z.divide(z - other))
                    .sum();
                roots[i] = z - z * value.divide(slope - value * others);
                true
            });
        }
        if unsettled.is_empty() { Ok(()) } else { Err(Error::NoConvergence) }
    }

    /// Makes refined roots of a real polynomial real, or exact conjugate pairs.
    fn pair_up(&self, roots: &mut [Complex<T::Real>]) {
        let height = |z: &Complex<T::Real>| match z.is_zero() || self.is_root(z.re.into()) {
            true => 0.0,
            false => (leading_abs(z.im) / leading_abs(*z)).copysign(if z.im > Zero::zero() {
                1.0
            } else {
                -1.0
            }),
        };
        let mut sorted = Vec::from_iter(roots.iter().map(|z| (height(z), *z)));
        sorted.sort_by(|first, second| second.0.total_cmp(&first.0));
        let pairs = sorted
            .iter()
            .zip(sorted.iter().rev())
            .take_while(|(upper, lower)| upper.0 > 0.0 && lower.0 < 0.0)
            .count();
        let real = sorted[pairs..roots.len() - pairs].iter().map(|(_, z)| z.re.into());
        let tidy = sorted[..pairs].iter().flat_map(|(_, z)| [*z, z.conj()]).chain(real);
        roots.iter_mut().zip(tidy).for_each(|(root, z)| *root = z);
    }
}
