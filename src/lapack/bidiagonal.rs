//! Reduction of a tall matrix to real upper bidiagonal form, and the singular values of that form.

use super::delayed::{DelayedUpdate, Structure};
use super::householder::Reflector;
use super::tridiagonal::widened;
use super::{divide_conquer, factorization_work};
use crate::driver::threads;
use crate::element::{Element, Real};
use crate::shape::require;
use ndarray::{ArrayRef2, s};

/// `A = Q B P^H`, for a matrix that is square or tall (`gebrd`). It is fastest on one stored by columns.
///
/// B is real, with `d` on its diagonal and `e` above it. Q lies in `a` as [`qr`](super::qr) would leave
/// it. P keeps the first unit vector, and the rest of it lies likewise under the first row of the
/// transpose. `d` and `tau_q` have an entry for each column, and `e` and `tau_p` one fewer.
///
/// ```
/// use multiword::{Dd, lapack};
/// use ndarray::array;
///
/// let mut a = array![[3, 0], [4, 5]].mapv(Dd::from);
/// let (mut d, mut e) = ([Dd::ZERO; 2], [Dd::ZERO]);
/// lapack::bidiagonalize(&mut a, &mut d, &mut e, &mut [Dd::ZERO; 2], &mut [Dd::ZERO]);
/// lapack::bidiagonal_svd(&mut d, &e, None);
/// assert!((d[1] * d[1] - 5.0).abs() < 1e-30);
/// ```
#[track_caller]
pub fn bidiagonalize<T: Element>(
    a: &mut ArrayRef2<T>,
    d: &mut [T::Real],
    e: &mut [T::Real],
    tau_q: &mut [T],
    tau_p: &mut [T],
) {
    let ((m, n), lengths) = (a.dim(), [d.len(), e.len(), tau_q.len(), tau_p.len()]);
    require(
        "bidiagonalize",
        m >= n && lengths == [n, n.max(1) - 1, n, n.max(1) - 1],
        &[a.shape(), &lengths],
    );
    threads::in_pool(factorization_work::<T>(a.dim()), || {
        let mut a = DelayedUpdate::new(a.view_mut(), Structure::General);
        for k in 0..n {
            let down = Reflector::of(a.column(k, k));
            (d[k], tau_q[k]) = (down.beta, down.store(a.stored.slice_mut(s![k.., k])));
            if k + 1 < n {
                a.subtract(&down.v, &a.adjoint_times(down.tau, k + 1, &down.v));
                let across = Reflector::of(a.conjugate_row(k, k + 1));
                (e[k], tau_p[k]) = (across.beta, across.store(a.stored.slice_mut(s![k, k + 1..])));
                a.subtract(&a.times(across.tau, k + 1, &across.v), &across.v);
                a.advance(k + 1);
            }
        }
    });
}

/// The singular values of the matrix with `d` on its diagonal and `e` above it, by divide and conquer
/// (`bdsdc`). They are written over `d`, descending, and are accurate relative to the largest.
///
/// `vectors` gets `U` and `V^T`. Without them it takes O(n) memory.
///
/// ```
/// use multiword::{Dd, lapack};
/// use ndarray::Array2;
///
/// let (mut d, mut u, mut vt) = ([Dd::from(3), Dd::ZERO], Array2::zeros((2, 2)), Array2::zeros((2, 2)));
/// lapack::bidiagonal_svd(&mut d, &[Dd::from(4)], Some([&mut u, &mut vt]));
/// assert!((u[[0, 0]] * d[0] * vt[[0, 1]] - 4.0).abs() < 1e-30);
/// ```
#[track_caller]
pub fn bidiagonal_svd<R: Real>(d: &mut [R], e: &[R], vectors: Option<[&mut ArrayRef2<R>; 2]>) {
    let n = d.len();
    let shapes = vectors.as_ref().map_or([[n, n]; 2], |[u, vt]| [u.dim().into(), vt.dim().into()]);
    let fits = e.len() + 1 == n.max(1) && shapes == [[n, n]; 2];
    require("bidiagonal_svd", fits, &[&[n], &[e.len()], &shapes[0], &shapes[1]]);
    let mut values = widened(d);
    let [left, right] = divide_conquer::singular(&mut values, &widened(e), vectors.is_some());
    d.iter_mut().zip(values).for_each(|(d, value)| *d = value.convert());
    if let Some([u, vt]) = vectors {
        left.write(u, Element::convert);
        right.write(&mut vt.view_mut().reversed_axes(), Element::convert);
    }
}
