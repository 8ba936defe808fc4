//! Eigenvalues and eigenvectors of a general pencil.

use super::Eig;
use super::balanced::{backing_off, checked, frobenius, in_pool, normalised, unscaled};
use super::packed::Packed;
use crate::blas::Side;
use crate::dense::copy::{adjoint, upper};
use crate::element::size::{epsilon, exponent, ldexp, leading_abs};
use crate::element::{Element, Real};
use crate::error::{Error, Result};
use crate::lapack::schur::block::blocks;
use crate::lapack::schur::transform::identity;
use crate::lapack::{self, Ratio, Transpose};
use crate::shape::require_same;
use ndarray::{Array2, ArrayRef2, ArrayView2, Axis, s};
use num_complex::Complex;

/// The longest Jordan chain at infinity that is split off by rank. Mechanical constraints give three.
const INDEX: usize = 4;
/// The passes that even out rows and columns.
const PASSES: usize = 12;
/// Rows and columns whose exponents differ by no more than this are left alone.
const EVEN_ENOUGH: i32 = 4;

#[track_caller]
pub fn eig_generalized<T: Element>(a: ArrayView2<T>, b: ArrayView2<T>) -> Result<Eig<T>> {
    require_same("eig_generalized", &[a.shape(), b.shape()]);
    let (a, of_a) = normalised(&checked("eig_generalized", a)?);
    let (b, of_b) = normalised(&checked("eig_generalized", b)?);
    let (values, vectors) = in_pool::<T, _>(a.nrows(), || solve(&a, &b, epsilon::<T>()))?;
    let values = values.into_iter().map(|value| divided(value, of_a - of_b));
    Ok(Eig { values: values.collect::<Result<_>>()?, vectors: vectors.unpacked() })
}

/// A ratio times `2^shift`.
fn divided<S: Real, R: Real>(Ratio { alpha, beta }: Ratio<S>, shift: i32) -> Result<Complex<R>> {
    if beta.is_zero() {
        return Ok(R::infinity().into());
    }
    let (above, below) = (exponent(leading_abs(alpha)), exponent(leading_abs(beta)));
    Ok(unscaled([ldexp(alpha, -above).unscale(ldexp(beta, -below))], shift + above - below)?[0])
}

type Solution<T> = (Vec<Ratio<<T as Element>::Real>>, Packed<T>);

/// Solves a pencil whose largest entries are near 1, and were rounded to `epsilon`.
fn solve<T: Element>(a: &ArrayRef2<T>, b: &ArrayRef2<T>, epsilon: f64) -> Result<Solution<T>> {
    let (n, evenest) = (a.nrows(), equilibration(a, b));
    let rounding = (n as f64 + 16.0).sqrt() * epsilon;
    let solve_scaled = |exponents: Vec<i32>| {
        let (rows, columns) = exponents.split_at(n);
        let [mut a, mut b] = [a, b].map(|a| {
            Array2::from_shape_fn((n, n), |(i, j)| ldexp(a[[i, j]], rows[i] + columns[j]))
        });
        let [norm_a, norm_b] = [&a, &b].map(|a| frobenius(a.view()));
        let mut z = split_off_infinite(&mut a, &mut b, rounding * norm_b);
        lapack::hessenberg_triangular(&mut a, &mut b, None, Some(&mut z));
        lapack::qz(&mut a, &mut b, None, Some(&mut z))?;
        // A ratio of two rounding errors could be any number. Only the evenest scaling can tell.
        let noise = 32.0 * rounding;
        let is_noise = |k: usize| {
            leading_abs(a[[k, k]]) <= noise * norm_a && leading_abs(b[[k, k]]) <= noise * norm_b
        };
        let blocks = blocks(&a);
        if exponents == evenest
            && blocks.iter().any(|block| block.len() == 1 && is_noise(block.start))
        {
            return Err(Error::SingularPencil);
        }
        lapack::qz_vectors(Side::Right, &a, &b, &mut z);
        Ok((lapack::qz_eigenvalues(&a, &b), Packed::new(&z, &blocks, &|i| (i, columns[i]))))
    };
    backing_off(&evenest, &solve_scaled, &|(values, vectors)| {
        vectors.solves(&[a.view(), b.view()], values)
    })
}

/// Exponents for the rows and then the columns, which bring the sums of `|A| + |B|` along each near 1
/// (Sinkhorn's iteration, as Lemonnier and Van Dooren use it).
fn equilibration<T: Element>(a: &ArrayRef2<T>, b: &ArrayRef2<T>) -> Vec<i32> {
    let n = a.nrows();
    let mut sizes =
        Array2::from_shape_fn((n, n), |place| leading_abs(a[place]) + leading_abs(b[place]));
    let mut exponents = vec![0; 2 * n];
    for axis in [0, 1].repeat(PASSES) {
        for (mut line, total) in sizes.axis_iter_mut(Axis(axis)).zip(&mut exponents[axis * n..]) {
            let step = -exponent(line.iter().sum());
            line.mapv_inplace(|size| ldexp(size, step));
            *total += step;
        }
    }
    let spread = |exponents: &[i32]| {
        exponents.iter().max().zip(exponents.iter().min()).map_or(0, |(most, least)| most - least)
    };
    if spread(&exponents[..n]).max(spread(&exponents[n..])) <= EVEN_ENOUGH {
        exponents.fill(0);
    }
    exponents
}

/// Makes B triangular, and moves the infinite values to the bottom, where both matrices become triangular
/// (Van Dooren's staircase). Returns the transformation from the right.
///
/// The QZ iteration would find them only where a rounding error happened to fall under its threshold.
fn split_off_infinite<T: Element>(a: &mut Array2<T>, b: &mut Array2<T>, noise: f64) -> Array2<T> {
    let (mut z, mut m) = (identity(a.nrows()), a.nrows());
    for round in 0..=INDEX {
        let mut factors =
            b.slice(s![..m, ..m]).t().as_standard_layout().into_owned().reversed_axes();
        let (mut tau, mut pivots) = (vec![T::zero(); m], vec![0; m]);
        lapack::qr_pivoted(&mut factors, &mut tau, &mut pivots);
        let rank = factors.diag().iter().take_while(|&&pivot| leading_abs(pivot) > noise).count();
        for mut rows in [a.slice_mut(s![..m, ..]), b.slice_mut(s![..m, m..])] {
            lapack::apply_q(Transpose::Adjoint, &factors, &tau, &mut rows);
        }
        for matrix in [&mut *a, &mut z] {
            lapack::exchange_rows(&pivots, &mut matrix.view_mut().reversed_axes());
        }
        factors.slice_mut(s![rank.., ..]).fill(T::zero());
        b.slice_mut(s![..m, ..m]).assign(&upper(factors.view(), 0));
        if rank == m || round == INDEX {
            break;
        }
        // The rows where B is zero get an RQ factorization in A: QR of their adjoint, read backward.
        let last_rows = s![rank..m;-1, ..m;-1];
        let (mut factors, mut tau) = (adjoint(a.slice(last_rows)), vec![T::zero(); m - rank]);
        lapack::qr(&mut factors, &mut tau);
        for columns in [
            a.slice_mut(s![..rank, ..m;-1]),
            b.slice_mut(s![..rank, ..m;-1]),
            z.slice_mut(s![.., ..m;-1]),
        ] {
            lapack::apply_q(Transpose::Yes, &factors, &tau, &mut columns.reversed_axes());
        }
        a.slice_mut(last_rows).assign(&adjoint(upper(factors.view(), 0).view()));
        m = rank;
    }
    z
}
