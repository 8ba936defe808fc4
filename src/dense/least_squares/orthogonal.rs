//! The complete orthogonal decomposition (`gelsy`), for a matrix whose rows are of one size.

use super::{Decomposition, Vectors};
use crate::blas::{Diagonal, Triangle};
use crate::dense::Qr;
use crate::dense::copy::{adjoint, copy, indexed, padded, scattered};
use crate::dense::norm::OneNorm;
use crate::dense::operand::Part;
use crate::dense::scaling::{Measured, Scaling, Unbounded, apply_scaled};
use crate::element::Element;
use crate::element::size::{leading_modulus, max_exponent};
use crate::error::Result;
use crate::lapack::{self, Transpose};
use ndarray::{Array2, ArrayView2, Order, s};

/// `A P = Q R` for the scaled matrix, with the rows of R past the rank dropped. Its solutions have the
/// least norm in the scaled units.
pub struct Orthogonal<T> {
    scaling: Scaling,
    qr: Qr<T>,
    rank: usize,
    /// The QR factors of the adjoint of what is left of R, unless that is square.
    turned: Option<Qr<T>>,
}

impl<T: Element> Orthogonal<T> {
    /// A pivot counts if it is above `cutoff` times the first.
    pub fn new(a: &Measured<T>, scaling: Scaling, cutoff: f64) -> Result<Self> {
        let (m, n) = a.entries.dim();
        let scaled = || {
            let transposed =
                Scaling { rows: scaling.columns.clone(), columns: scaling.rows.clone() };
            transposed.apply::<T, T>(a.entries.t(), 0).reversed_axes()
        };
        // Pivoting doubles the time, and a matrix that is far from the cut-off does not need it.
        if m >= n {
            let qr = Qr::in_place(scaled())?;
            if condition(&qr.r()) * 4.0 * (n as f64).sqrt() * cutoff < 1.0 {
                return Ok(Self { scaling, qr, rank: n, turned: None });
            }
        }
        let qr = Qr::pivoted_in_place(scaled())?;
        let r = qr.r();
        let rank = r
            .diag()
            .iter()
            .take_while(|&&x| leading_modulus(x) > cutoff * leading_modulus(r[[0, 0]]))
            .count();
        let turned = (rank < n).then(|| {
            Qr::in_place(copy(
                adjoint(r.slice(s![..rank, ..])).view(),
                Part::Whole,
                Order::ColumnMajor,
            ))
        });
        Ok(Self { scaling, qr, rank, turned: turned.transpose()? })
    }

    /// The scaled solution, from the first rows of `Q^H b`.
    fn expand(&self, top: ArrayView2<T>) -> Array2<T> {
        let x = match &self.turned {
            None => self.qr.solve_r(Transpose::No, &top),
            Some(turned) => {
                let mut x = padded(
                    turned.solve_r(Transpose::Adjoint, &top).view(),
                    self.scaling.columns.len(),
                );
                turned.apply_q(Transpose::No, &mut x);
                x
            }
        };
        scattered(x.view(), self.qr.permutation())
    }
}

impl<T: Element> Decomposition<T> for Orthogonal<T> {
    fn rank(&self) -> usize {
        self.rank
    }

    fn solve(&self, b: ArrayView2<Unbounded<T>>) -> Vectors<T> {
        let shifts = (&self.scaling.rows[..], &self.scaling.columns[..]);
        apply_scaled(shifts, max_exponent::<T::Real>() / 4, b, &|mut b| {
            self.qr.apply_q(Transpose::Adjoint, &mut b);
            self.expand(b.slice(s![..self.rank, ..]))
        })
    }

    fn inverse(&self) -> Vectors<T> {
        let x = self.expand(adjoint(self.qr.q().slice(s![.., ..self.rank])).view());
        indexed(x.view(), |j, i, x| {
            Unbounded::new(x, self.scaling.columns[j] + self.scaling.rows[i])
        })
    }

    fn null_vectors(&self) -> Vectors<T> {
        let n = self.scaling.columns.len();
        let mut basis = Array2::zeros((n, n - self.rank));
        basis.slice_mut(s![self.rank.., ..]).diag_mut().fill(T::one());
        if let Some(turned) = &self.turned {
            turned.apply_q(Transpose::No, &mut basis);
        }
        indexed(scattered(basis.view(), self.qr.permutation()).view(), |j, _, x| {
            Unbounded::new(x, self.scaling.columns[j])
        })
    }
}

/// An estimate for an upper triangular matrix, which is infinite if a pivot is zero.
fn condition<T: Element>(r: &Array2<T>) -> f64 {
    if r.diag().iter().any(T::is_zero) {
        return f64::INFINITY;
    }
    OneNorm::of(r.view(), Part::Whole).condition(r.nrows(), &|transpose, b| {
        lapack::solve_triangular(Triangle::Upper, transpose, Diagonal::NonUnit, r, b);
    })
}
