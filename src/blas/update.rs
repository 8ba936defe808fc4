//! Symmetric and Hermitian updates of one triangle.

use super::{Conjugate, Factor, Triangle, multiply};
use crate::driver::map::Operand::{Array, Output, Value};
use crate::driver::threads;
use crate::element::Element;
use crate::gemm::Part;
use crate::kernel::map::Map;
use crate::math::Basic;
use crate::shape::{require, require_square};
use crate::vector::apply;
use ndarray::{ArrayRef1, ArrayRef2, ArrayView1, ArrayViewMut1, Axis};

/// Makes the diagonal of a Hermitian matrix real, before and after `update`.
fn with_real_diagonal<T: Element>(
    mirror: Conjugate,
    c: &mut ArrayRef2<T>,
    update: impl FnOnce(&mut ArrayRef2<T>),
) {
    let clear = |c: &mut ArrayRef2<T>| {
        if T::IS_COMPLEX && mirror == Conjugate::Yes {
            c.diag_mut().mapv_inplace(|x| T::from_real(x.real_part()));
        }
    };
    clear(c);
    update(c);
    clear(c);
}

/// The arguments that say which update is meant: its name in errors, its triangle, and whether it is Hermitian.
type Kind = (&'static str, Triangle, Conjugate);

/// `C = alpha A B' + beta C`, and `alpha' B A'` more if there is a B. The prime is the mirror image.
#[track_caller]
fn rank_k<T: Element>(
    (name, triangle, mirror): Kind,
    alpha: T,
    a: &ArrayRef2<T>,
    b: Option<&ArrayRef2<T>>,
    beta: T,
    c: &mut ArrayRef2<T>,
) {
    let (n, other) = (require_square(name, c.shape()), b.unwrap_or(a));
    require(name, a.nrows() == n && a.dim() == other.dim(), &[a.shape(), other.shape(), c.shape()]);
    with_real_diagonal(mirror, c, |c| {
        multiply(alpha, a.view(), Factor(other.t(), mirror), beta, c.view_mut(), Some(triangle));
        if let Some(b) = b {
            multiply(
                mirror.apply(alpha),
                b.view(),
                Factor(a.t(), mirror),
                T::one(),
                c.view_mut(),
                Some(triangle),
            );
        }
    });
}

/// `A += alpha x y'`, and `alpha' y x'` more if there is a y.
#[track_caller]
fn rank_one<T: Element>(
    (name, triangle, mirror): Kind,
    alpha: T,
    x: &ArrayRef1<T>,
    y: Option<&ArrayRef1<T>>,
    a: &mut ArrayRef2<T>,
) {
    let (n, other) = (require_square(name, a.shape()), y.unwrap_or(x));
    require(name, x.len() == n && other.len() == n, &[x.shape(), other.shape(), a.shape()]);
    with_real_diagonal(mirror, a, |a| {
        let mut add = |alpha: T, x: &ArrayRef1<T>, y: &ArrayRef1<T>| {
            let mut x = x.to_vec();
            super::scal(alpha, &mut ArrayViewMut1::from(&mut x));
            add_to_triangle(triangle, &x, &Vec::from_iter(y.iter().map(|&y| mirror.apply(y))), a);
        };
        add(alpha, x, other);
        if let Some(y) = y {
            add(mirror.apply(alpha), y, x);
        }
    });
}

/// Adds one triangle of `x y^T`, along whichever lines are contiguous.
fn add_to_triangle<'a, T: Element>(
    triangle: Triangle,
    x: &'a [T],
    y: &'a [T],
    a: &mut ArrayRef2<T>,
) {
    let n = x.len();
    let by_columns = a.strides()[0].abs() < a.strides()[1].abs();
    let part = Part::from(if by_columns { triangle.transposed() } else { triangle });
    let lines = a.axis_iter_mut(Axis(by_columns.into())).enumerate();
    threads::for_each(threads::count_for(n * n * T::COST), lines, |(i, line)| {
        let span = part.columns(i, n);
        let piece = |vector: &'a [T]| Array(ArrayView1::from(&vector[span.clone()]));
        let (x, y) = if by_columns { (piece(x), Value(y[i])) } else { (Value(x[i]), piece(y)) };
        let (_, mut line) = line.split_at(Axis(0), span.end).0.split_at(Axis(0), span.start);
        apply(Map::Basic(Basic::MulAdd), [x, y, Output], &mut line);
    });
}

/// `C = alpha A A^T + beta C`, in one triangle.
#[track_caller]
pub fn syrk<T: Element>(
    triangle: Triangle,
    alpha: T,
    a: &ArrayRef2<T>,
    beta: T,
    c: &mut ArrayRef2<T>,
) {
    rank_k(("syrk", triangle, Conjugate::No), alpha, a, None, beta, c);
}

/// `C = alpha A A^H + beta C`, in one triangle, with a real diagonal.
///
/// For `A^H A`, pass `&a.t()` and `&mut c.view_mut().reversed_axes()` with the other triangle.
#[track_caller]
pub fn herk<T: Element>(
    triangle: Triangle,
    alpha: T::Real,
    a: &ArrayRef2<T>,
    beta: T::Real,
    c: &mut ArrayRef2<T>,
) {
    rank_k(("herk", triangle, Conjugate::Yes), T::from_real(alpha), a, None, T::from_real(beta), c);
}

/// `C = alpha A B^T + alpha B A^T + beta C`, in one triangle.
#[track_caller]
pub fn syr2k<T: Element>(
    triangle: Triangle,
    alpha: T,
    a: &ArrayRef2<T>,
    b: &ArrayRef2<T>,
    beta: T,
    c: &mut ArrayRef2<T>,
) {
    rank_k(("syr2k", triangle, Conjugate::No), alpha, a, Some(b), beta, c);
}

/// `C = alpha A B^H + conj(alpha) B A^H + beta C`, in one triangle, with a real diagonal.
#[track_caller]
pub fn her2k<T: Element>(
    triangle: Triangle,
    alpha: T,
    a: &ArrayRef2<T>,
    b: &ArrayRef2<T>,
    beta: T::Real,
    c: &mut ArrayRef2<T>,
) {
    rank_k(("her2k", triangle, Conjugate::Yes), alpha, a, Some(b), T::from_real(beta), c);
}

/// `A = alpha x x^T + A`, in one triangle.
#[track_caller]
pub fn syr<T: Element>(triangle: Triangle, alpha: T, x: &ArrayRef1<T>, a: &mut ArrayRef2<T>) {
    rank_one(("syr", triangle, Conjugate::No), alpha, x, None, a);
}

/// `A = alpha x x^H + A`, in one triangle, with a real diagonal.
#[track_caller]
pub fn her<T: Element>(triangle: Triangle, alpha: T::Real, x: &ArrayRef1<T>, a: &mut ArrayRef2<T>) {
    rank_one(("her", triangle, Conjugate::Yes), T::from_real(alpha), x, None, a);
}

/// `A = alpha x y^T + alpha y x^T + A`, in one triangle.
#[track_caller]
pub fn syr2<T: Element>(
    triangle: Triangle,
    alpha: T,
    x: &ArrayRef1<T>,
    y: &ArrayRef1<T>,
    a: &mut ArrayRef2<T>,
) {
    rank_one(("syr2", triangle, Conjugate::No), alpha, x, Some(y), a);
}

/// `A = alpha x y^H + conj(alpha) y x^H + A`, in one triangle, with a real diagonal.
#[track_caller]
pub fn her2<T: Element>(
    triangle: Triangle,
    alpha: T,
    x: &ArrayRef1<T>,
    y: &ArrayRef1<T>,
    a: &mut ArrayRef2<T>,
) {
    rank_one(("her2", triangle, Conjugate::Yes), alpha, x, Some(y), a);
}
