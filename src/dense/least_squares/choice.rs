//! Which decomposition suits a matrix, and which of two solutions to take.

use super::orthogonal::Orthogonal;
use super::weighted::{Units, Weighted};
use super::{Cutoff, Decomposition, Vectors};
use crate::dense::residual::{Residual, residuals};
use crate::dense::scaling::{Measured, Scaling, Sizes, Unbounded, spread};
use crate::element::Element;
use crate::element::size::{exponent, ldexp, leading_modulus};
use crate::error::Result;
use ndarray::{ArrayView1, ArrayView2};

/// The spread of exponents within which rows or columns count as being of one size.
const ALIKE: i32 = 5;

type Boxed<'a, T> = Box<dyn Decomposition<T> + 'a>;

/// The decompositions of one matrix.
pub struct Choice<'a, T> {
    /// It has the least norm in the user's units, if any can have.
    pub first: Boxed<'a, T>,
    /// It has the least norm in scaled units, where that is another solution.
    safer: Option<Boxed<'a, T>>,
    a: &'a Measured<'a, T>,
    rounding: f64,
}

/// The scaling that brings each column's largest entry near 1, if the rows have one size before and after.
fn by_columns(a: &Sizes) -> Option<Scaling> {
    let scaling = Scaling::by_columns(a);
    let before =
        Vec::from_iter(a.row_sizes.iter().filter(|&&size| size > 0.0).map(|&size| exponent(size)));
    let is_alike_after =
        || spread(&scaling.columns) == 0 || spread(&scaling.then_rows(a).rows) <= ALIKE;
    (spread(&before) <= ALIKE && is_alike_after()).then_some(scaling)
}

/// That scaling, if it leaves the entries even as well, so that reflections harm none of them.
pub fn even_scaling(a: &Sizes) -> Option<Scaling> {
    by_columns(a).filter(|scaling| scaling.is_flat(a))
}

impl<'a, T: Element> Choice<'a, T> {
    /// The entries have a relative error of `rounding`.
    pub fn new(a: &'a Measured<'a, T>, cutoff: Cutoff, rounding: f64) -> Result<Self> {
        let (m, n) = a.entries.dim();
        let noise = 4.0 * m.max(n) as f64 * rounding;
        let alone = |first: Boxed<'a, T>| Self { first, safer: None, a, rounding };
        // Where the two disagree on the rank, the user's units have led the pivots astray.
        let either = |user: Option<Weighted<'a, T>>, scaled: Boxed<'a, T>| match user {
            Some(user) if user.rank() == scaled.rank() => {
                Self { safer: Some(scaled), ..alone(Box::new(user)) }
            }
            _ => alone(scaled),
        };
        let orthogonal = |scaling, cutoff| Orthogonal::new(a, scaling, cutoff).map(Box::new);
        let weighted = |units| Weighted::new(a, units, rounding);

        if let Cutoff::Relative(cutoff) = cutoff {
            return Ok(alone(orthogonal(Scaling::uniform(a), cutoff)?));
        } else if let Some(scaling) = even_scaling(a) {
            if spread(&scaling.columns) <= ALIKE {
                return Ok(alone(orthogonal(Scaling::uniform(a), noise)?));
            }
            let scaled = orthogonal(scaling, noise)?;
            return Ok(either(
                (scaled.rank() < n).then(|| weighted(Units::User).ok()).flatten(),
                scaled,
            ));
        }
        let is_settled = |user: &Weighted<T>| {
            let scalings = [Scaling::equilibrating, Scaling::by_columns];
            (user.is_clear && user.rank() == n)
                || scalings.iter().all(|scaling| spread(&scaling(a).columns) <= ALIKE)
        };
        match weighted(Units::User) {
            Ok(user) if is_settled(&user) => Ok(alone(Box::new(user))),
            user => match (user, weighted(Units::Scaled)) {
                (Ok(user), Ok(scaled)) if user.is_clear && user.rank() > scaled.rank() => {
                    Ok(alone(Box::new(user)))
                }
                (user, Ok(scaled)) => Ok(either(user.ok(), Box::new(scaled))),
                (Ok(user), Err(_)) => Ok(alone(Box::new(user))),
                // Pivoting has not made the factors well conditioned, as can happen to a triangular matrix.
                (Err(error), Err(_)) => Ok(alone(orthogonal(by_columns(a).ok_or(error)?, noise)?)),
            },
        }
    }

    /// The solution of least norm in the user's units, unless that costs residual.
    pub fn solve(&self, b: ArrayView2<Unbounded<T>>) -> Vectors<T> {
        let mut x = self.first.solve(b);
        if let Some(safer) = &self.safer {
            let (other, weights) =
                (safer.solve(b), Scaling::by_columns(self.a).then_rows(self.a).rows);
            let [first, second] = [&x, &other].map(|x| residuals(self.a, b, x.view()));
            for k in (0..b.ncols()).filter(|&k| {
                self.is_worse(first.column(k), second.column(k), b.column(k), &weights)
            }) {
                x.column_mut(k).assign(&other.column(k));
            }
        }
        x
    }

    /// Whether a residual, with the rounding of its terms, is clearly longer than another.
    fn is_worse(
        &self,
        first: ArrayView1<Residual<T>>,
        second: ArrayView1<Residual<T>>,
        b: ArrayView1<Unbounded<T>>,
        weights: &[i32],
    ) -> bool {
        let top = Unbounded::largest_order(b);
        let length = |sizes: &mut dyn Iterator<Item = f64>| {
            sizes.map(|size| size * size).sum::<f64>().sqrt()
        };
        let [(residual, noise), (least, least_noise)] =
            [first.view(), second.view()].map(|column| {
                let residual =
                    length(&mut column.iter().map(|x| leading_modulus(x.value().to::<T>(-top))));
                (residual, self.rounding * length(&mut column.iter().map(|x| x.terms().to(-top))))
            });
        // A quarter of the digits of `b` is a fair price for the least norm. A heavy row's terms count as
        // its share of `b`, since a constraint has a zero there.

        let even = b.iter().zip(weights).map(|(b, shift)| b.order() + shift).max().unwrap_or(top);
        let size = ldexp(1.0_f64, even - weights.iter().min().unwrap_or(&0) - top)
            .min(least_noise / self.rounding)
            .max(1.0);
        let price = self.rounding * self.rounding.sqrt().sqrt().recip().max(1024.0);
        let allowed = (16.0 * least_noise).max(price * size);
        let is_fine = noise <= allowed && residual <= least * (1.0 + 1e-6) + allowed;
        !is_fine
    }
}
