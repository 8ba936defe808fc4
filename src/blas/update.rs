//! Symmetric and Hermitian updates of one triangle.

use super::general::product;
use super::{Conjugate, Triangle, outer};
use crate::element::Element;
use crate::kernel::{Entry, Table};
use crate::shape::{require, require_square};
use crate::view::{View, ViewMut};
use bytemuck::bytes_of;
use ndarray::{ArrayRef1, ArrayRef2};

/// Clears the imaginary parts on the diagonal of a square matrix.
pub(super) fn make_diagonal_real(table: &Table, mut matrix: ViewMut) {
    if let Some(real) = table.parts {
        (0..matrix.rows()).for_each(|i| matrix.entry_mut(i, i)[real.format.size..].fill(0));
    }
}

/// The arguments that say which update is meant: its name in errors, its triangle, and whether it is Hermitian.
type Kind = (&'static str, Triangle, Conjugate);

/// Adds a scalar times the product of one factor and the mirror image of another.
type AddTerm<'a> = dyn FnMut(&[u8], [View; 2], ViewMut) + 'a;

/// Calls `add` for the term `alpha X Y'`, and for `alpha' Y X'` if there is a Y. Without one, Y is
/// X. The prime is the mirror image, and a Hermitian matrix has a real diagonal before and after.
fn add_terms(
    table: &Table,
    mirror: Conjugate,
    alpha: &[u8],
    (x, y): (View, Option<View>),
    mut c: ViewMut,
    add: &mut AddTerm,
) {
    let clear = |c: ViewMut| {
        if mirror == Conjugate::Yes {
            make_diagonal_real(table, c);
        }
    };
    clear(c.view_mut());
    add(alpha, [x, y.unwrap_or(x)], c.view_mut());
    if let Some(y) = y {
        let mut alpha = Entry::copy_of(alpha);
        mirror.apply_to(&table.format, ViewMut::from_row(&mut alpha, table.format.size));
        add(&alpha, [y, x], c.view_mut());
    }
    clear(c);
}

/// `C = alpha A B' + beta C`, and `alpha' B A'` more if there is a B.
#[track_caller]
fn rank_k<T: Element>(
    (name, triangle, mirror): Kind,
    alpha: T,
    a: &ArrayRef2<T>,
    b: Option<&ArrayRef2<T>>,
    mut beta: T,
    c: &mut ArrayRef2<T>,
) {
    let (n, other) = (require_square(name, c.shape()), b.unwrap_or(a));
    require(name, a.nrows() == n && a.dim() == other.dim(), &[a.shape(), other.shape(), c.shape()]);
    let (table, factors) = (T::table(), (View::of(a), b.map(View::of)));
    add_terms(table, mirror, bytes_of(&alpha), factors, ViewMut::of(c), &mut |alpha, [a, b], c| {
        product(
            table,
            alpha,
            [a.into(), mirror.of(b.transposed())],
            bytes_of(&beta),
            c,
            Some(triangle),
        );
        beta = T::one();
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
    let (table, vectors) = (T::table(), (View::of(x), y.map(View::of)));
    add_terms(table, mirror, bytes_of(&alpha), vectors, ViewMut::of(a), &mut |alpha, [x, y], a| {
        outer::add(table, alpha, x, mirror.of(y), a, Some(triangle));
    });
}

/// `C = alpha A A^T + beta C`, in one triangle.
///
/// ```
/// # use multiword::blas::{self, *};
/// # use multiword::Dd;
/// # use ndarray::array;
/// let a = array![[1], [2]].mapv(Dd::from);
/// let mut c = array![[0, 0], [0, 0]].mapv(Dd::from);
/// blas::syrk(Triangle::Lower, Dd::ONE, &a, Dd::ZERO, &mut c);
/// assert_eq!(c, array![[1, 0], [2, 4]].mapv(Dd::from));
/// ```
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
///
/// ```
/// # use multiword::blas::{self, *};
/// # use num_complex::c64;
/// # use ndarray::array;
/// let (a, mut c) = (array![[c64(1, 2), c64(0, 1)]], array![[c64(0, 0)]]);
/// blas::herk(Triangle::Lower, 1.0, &a, 0.0, &mut c);
/// assert_eq!(c, array![[c64(6, 0)]]);
/// ```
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
///
/// ```
/// # use multiword::blas::{self, *};
/// # use multiword::Dd;
/// # use ndarray::array;
/// let (a, b) = (array![[1], [2]].mapv(Dd::from), array![[3], [4]].mapv(Dd::from));
/// let mut c = array![[0, 0], [0, 0]].mapv(Dd::from);
/// blas::syr2k(Triangle::Lower, Dd::ONE, &a, &b, Dd::ZERO, &mut c);
/// assert_eq!(c, array![[6, 0], [10, 16]].mapv(Dd::from));
/// ```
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
///
/// ```
/// # use multiword::blas::{self, *};
/// # use num_complex::c64;
/// # use ndarray::array;
/// let (a, b, mut c) = (array![[c64(1, 2)]], array![[c64(0, 1)]], array![[c64(0, 0)]]);
/// blas::her2k(Triangle::Lower, c64(1, 0), &a, &b, 0.0, &mut c);
/// assert_eq!(c, array![[c64(4, 0)]]);
/// ```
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
///
/// ```
/// # use multiword::blas::{self, *};
/// # use multiword::Dd;
/// # use ndarray::array;
/// let mut a = array![[0, 0], [0, 0]].mapv(Dd::from);
/// blas::syr(Triangle::Upper, Dd::ONE, &array![1, 2].mapv(Dd::from), &mut a);
/// assert_eq!(a, array![[1, 2], [0, 4]].mapv(Dd::from));
/// ```
#[track_caller]
pub fn syr<T: Element>(triangle: Triangle, alpha: T, x: &ArrayRef1<T>, a: &mut ArrayRef2<T>) {
    rank_one(("syr", triangle, Conjugate::No), alpha, x, None, a);
}

/// `A = alpha x x^H + A`, in one triangle, with a real diagonal.
///
/// ```
/// # use multiword::blas::{self, *};
/// # use num_complex::c64;
/// # use ndarray::array;
/// let mut a = array![[c64(1, 0)]];
/// blas::her(Triangle::Lower, 2.0, &array![c64(1, 2)], &mut a);
/// assert_eq!(a, array![[c64(11, 0)]]);
/// ```
#[track_caller]
pub fn her<T: Element>(triangle: Triangle, alpha: T::Real, x: &ArrayRef1<T>, a: &mut ArrayRef2<T>) {
    rank_one(("her", triangle, Conjugate::Yes), T::from_real(alpha), x, None, a);
}

/// `A = alpha x y^T + alpha y x^T + A`, in one triangle.
///
/// ```
/// # use multiword::blas::{self, *};
/// # use multiword::Dd;
/// # use ndarray::array;
/// let (x, y) = (array![1, 2].mapv(Dd::from), array![3, 4].mapv(Dd::from));
/// let mut a = array![[0, 0], [0, 0]].mapv(Dd::from);
/// blas::syr2(Triangle::Lower, Dd::ONE, &x, &y, &mut a);
/// assert_eq!(a, array![[6, 0], [10, 16]].mapv(Dd::from));
/// ```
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
///
/// ```
/// # use multiword::blas::{self, *};
/// # use num_complex::c64;
/// # use ndarray::array;
/// let mut a = array![[c64(0, 0)]];
/// blas::her2(Triangle::Lower, c64(1, 0), &array![c64(1, 2)], &array![c64(0, 1)], &mut a);
/// assert_eq!(a, array![[c64(4, 0)]]);
/// ```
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
