//! Eigenvalues and singular values of graded matrices, each accurate relative to itself.
//!
//! Both come down to a factor F that is well-conditioned once its columns are scaled: `A = F J F^H` for a
//! Hermitian matrix, and `A = Q F^H` for any other. A pivoted QR factorization of F then gives the rows
//! that Jacobi's method makes orthogonal (Drmač and Veselić).

use super::copy::{adjoint, copy, padded, scattered, upper};
use super::grading::line_sizes;
use super::operand::Part;
use super::scaling::{Scaled, min_full_exponent};
use super::{Eigh, Svd};
use crate::blas;
use crate::element::Element;
use crate::element::size::{exponent, ldexp, leading_abs};
use crate::error::Result;
use crate::lapack::divide_conquer::ascending;
use crate::lapack::jacobi::Jacobi;
use crate::lapack::rank_revealing::{Pivot, signed_cholesky};
use crate::lapack::{self, Transpose};
use ndarray::{Array2, ArrayView2, Axis, Order, ShapeBuilder, s};
use num_traits::Float;
use std::ops::Range;

/// The `wanted` pairs of the Hermitian matrix in a lower triangle, or all the values if none is wanted.
pub fn eigh<T: Element>(
    Scaled { mut matrix, exponent }: Scaled<Array2<T>>,
    wanted: Range<usize>,
) -> Result<Eigh<T>> {
    let n = matrix.nrows();
    let (rows, pivots) = signed_cholesky(&mut matrix, vec![1.0; n]);
    let found = Orthogonalized::of(
        SortedQr::of(matrix),
        |j| pivots[j] == Pivot::Negative,
        !wanted.is_empty(),
    )?;
    let values =
        Vec::from_iter(found.squares.iter().map(|&(square, scale)| ldexp(square, 2 * scale)));
    let order = ascending(&values);
    let (order, vectors) = match &order[wanted] {
        [] => (&order[..], Array2::zeros((n, 0))),
        chosen => (chosen, scattered(found.left(chosen).view(), &rows)),
    };
    Ok(Eigh { values: order.iter().map(|&i| ldexp(values[i], exponent)).collect(), vectors })
}

/// The decomposition of `X Y^H`, where X is square or tall and Y is square. X is well-conditioned once its
/// columns are scaled, and Y as it is. No Y stands for the identity.
pub fn svd<T: Element>(
    x: Scaled<Array2<T>>,
    y: Option<Array2<T>>,
    with_vectors: bool,
) -> Result<Svd<T>> {
    let (n, first) = (x.matrix.ncols(), SortedQr::of(x.matrix));
    let mut factor = scattered(adjoint(first.r().view()).view(), &first.columns);
    if let Some(y) = y {
        blas::gemm(T::one(), &y, &factor.clone(), T::zero(), &mut factor);
    }
    let found = Orthogonalized::of(SortedQr::of(factor), |_| false, with_vectors)?;
    let values =
        Vec::from_iter(found.squares.iter().map(|&(square, scale)| ldexp(square.sqrt(), scale)));
    let order = Vec::from_iter(ascending(&values).into_iter().rev());
    let s = order.iter().map(|&i| ldexp(values[i], x.exponent)).collect();
    if !with_vectors {
        return Ok(Svd { u: Array2::zeros((0, n)), s, vt: Array2::zeros((n, 0)) });
    }
    Ok(Svd {
        u: first.q_times(found.right(&order).view()),
        s,
        vt: adjoint(found.left(&order).view()),
    })
}

/// QR with the rows sorted by size and the columns pivoted. Its errors are small in each row and in each
/// column (Cox and Higham).
struct SortedQr<T> {
    factors: Array2<T>,
    tau: Vec<T>,
    /// Where each row and each column came from.
    rows: Vec<usize>,
    columns: Vec<usize>,
}

impl<T: Element> SortedQr<T> {
    /// Of a square or tall matrix.
    fn of(a: Array2<T>) -> Self {
        let ([sizes, _], (m, n)) = (line_sizes(a.view()), a.dim());
        let mut rows = Vec::from_iter(0..m);
        rows.sort_by(|&i, &j| sizes[j].total_cmp(&sizes[i]));
        let mut factors = Array2::from_shape_fn((m, n).f(), |(i, j)| a[[rows[i], j]]);
        let (mut tau, mut pivots) = (vec![T::zero(); n], vec![0; n]);
        lapack::qr_pivoted(&mut factors, &mut tau, &mut pivots);
        Self { factors, tau, rows, columns: lapack::permutation(&pivots, n) }
    }

    fn r(&self) -> Array2<T> {
        upper(self.factors.slice(s![..self.tau.len(), ..]), 0)
    }

    /// The product of the thin Q, with its rows back in their first order.
    fn q_times(&self, b: ArrayView2<T>) -> Array2<T> {
        let mut product = padded(b, self.rows.len());
        lapack::apply_q(Transpose::No, &self.factors, &self.tau, &mut product);
        scattered(product.view(), &self.rows)
    }
}

/// `F = L S R^H` for a square F, with a unitary L, and the columns of R orthogonal under the signs.
struct Orthogonalized<T: Element> {
    qr: SortedQr<T>,
    /// The signed square of each entry of S, as a number near 1 and an exponent to double.
    squares: Vec<(T::Real, i32)>,
    /// The rows of `S R^H` that are in range, each over its power of two.
    rows: Array2<T>,
    rotations: Option<Array2<T>>,
}

impl<T: Element> Orthogonalized<T> {
    fn of(
        qr: SortedQr<T>,
        is_negative: impl Fn(usize) -> bool,
        with_vectors: bool,
    ) -> Result<Self> {
        let (n, diagonal) = (qr.tau.len(), qr.factors.diag());
        let is_in_range =
            |x: &&T| !x.is_zero() && exponent(leading_abs(**x)) >= min_full_exponent::<T>();
        let rank = diagonal.iter().take_while(is_in_range).count();
        let negative = Vec::from_iter((0..n).filter(|&j| is_negative(qr.columns[j])));
        let jacobi = Jacobi::run(qr.r().slice_move(s![..rank, ..]), &negative, with_vectors)?;

        let scales = jacobi.scales(0..rank);
        let [rows, signed] = jacobi.scaled(0..rank, &scales);
        let products =
            rows.outer_iter().zip(signed.outer_iter()).map(|(x, y)| blas::dotc(&x, &y).real_part());
        // Rows below the range of full precision cannot be turned accurately. Their pivots stand for them.
        let estimates = diagonal.iter().skip(rank).map(|&pivot| {
            let scale = exponent(leading_abs(pivot));
            (ldexp(pivot, -scale).real_part().powi(2), scale)
        });
        let squares = products.zip(scales).chain(estimates).collect();
        Ok(Self { squares, rows, rotations: jacobi.rotations, qr })
    }

    /// These columns of L.
    fn left(&self, order: &[usize]) -> Array2<T> {
        let rotations = self.rotations.as_ref().expect("the vectors were asked for");
        let entry = |(i, j): (usize, usize)| match rotations.get((order[j], i)) {
            Some(x) => x.conjugate(),
            None => T::from_double(f64::from(i == order[j])),
        };
        self.qr.q_times(Array2::from_shape_fn((self.squares.len(), order.len()), entry).view())
    }

    /// These columns of R, which is unitary if there are no signs.
    fn right(&self, order: &[usize]) -> Array2<T> {
        let ((rank, n), mut rows) = (self.rows.dim(), Array2::zeros((order.len(), order.len())));
        for ((mut unit, row), (square, _)) in
            rows.outer_iter_mut().zip(self.rows.outer_iter()).zip(&self.squares)
        {
            blas::axpy(T::from_real(square.sqrt().recip()), &row, &mut unit);
        }
        let mut columns = adjoint(rows.view());
        if rank < n {
            // The rest of a square Q completes the basis.
            let mut factors =
                copy::<T, T>(columns.slice(s![.., ..rank]), Part::Whole, Order::ColumnMajor);
            let (mut tau, mut rest) = (vec![T::zero(); rank], columns.slice_mut(s![.., rank..]));
            lapack::qr(&mut factors, &mut tau);
            rest.slice_mut(s![rank.., ..]).diag_mut().fill(T::one());
            lapack::apply_q(Transpose::No, &factors, &tau, &mut rest);
        }
        scattered(columns.select(Axis(1), order).view(), &self.qr.columns)
    }
}
