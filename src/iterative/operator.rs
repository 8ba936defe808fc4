//! What a Krylov method needs of a matrix or preconditioner.

use super::exact;
use crate::element::Element;
use crate::element::size::leading_abs;
use crate::{blas, sparse};
use ndarray::{ArrayBase, ArrayRef1, ArrayRef2, Data, Ix2};
use sprs::{CsMat, CsMatView};

/// A linear map on vectors of type `V`, which on the host is `ArrayRef1<T>`.
///
/// Dense matrices, sparse matrices and closures are operators. So is a preconditioner, whose map is
/// an approximate inverse.
///
/// ```
/// use multiword::iterative::{Options, gmres};
/// use multiword::{Dd, vector};
/// use ndarray::{Array1, ArrayRef1};
///
/// let weights = Array1::from_iter((1..=5).map(Dd::from));
/// let a = |x: &ArrayRef1<Dd>, y: &mut ArrayRef1<Dd>| vector::mul(&weights, x, y);
/// let solution = gmres(&a, &weights, &Options::default())?;
/// assert!((solution.x[4] - 1.0).abs() < 1e-22);
/// # Ok::<(), multiword::Error>(())
/// ```
pub trait Operator<V: ?Sized> {
    /// Writes the image of `x` over `y`.
    fn apply(&self, x: &V, y: &mut V);

    /// The rows and columns, if they are known.
    fn extent(&self) -> Option<(usize, usize)> {
        None
    }

    /// The same map in a form that is faster to apply many times, if there is one.
    fn prepared(&self) -> Option<Box<dyn Operator<V>>> {
        None
    }

    /// `Some` for a stored matrix, which must then implement `exact_residual` too.
    #[doc(hidden)]
    fn entry_summary(&self) -> Option<EntrySummary> {
        None
    }

    /// Writes `(b - A x) 2^exponent` to `r`, with one rounding for each entry.
    #[doc(hidden)]
    fn exact_residual(&self, _x: &V, _b: &V, _exponent: i32, _r: &mut V) {
        unreachable!("only a stored matrix has an exact residual");
    }
}

/// What bounds the rounding of a stored matrix's products.
#[derive(Clone, Copy)]
pub struct EntrySummary {
    /// Infinite if its square overflows.
    pub frobenius_norm: f64,
    /// The most entries in a row.
    pub longest_row: usize,
}

impl EntrySummary {
    fn new<'a, S: Element>(entries: impl Iterator<Item = &'a S>, longest_row: usize) -> Self {
        // A square that underflows is rounded up, so that the norm is not understated.
        let square = |part: S::Real| leading_abs(part) * leading_abs(part) + f64::MIN_POSITIVE;
        let squares =
            entries.map(|entry| square(entry.real_part()) + square(entry.imaginary_part()));
        Self { frobenius_norm: squares.sum::<f64>().sqrt(), longest_row }
    }
}

impl<T, F: Fn(&ArrayRef1<T>, &mut ArrayRef1<T>)> Operator<ArrayRef1<T>> for F {
    fn apply(&self, x: &ArrayRef1<T>, y: &mut ArrayRef1<T>) {
        self(x, y);
    }
}

impl<T: Element> Operator<ArrayRef1<T>> for ArrayRef2<T> {
    fn apply(&self, x: &ArrayRef1<T>, y: &mut ArrayRef1<T>) {
        blas::gemv(T::one(), self, x, T::zero(), y);
    }

    fn extent(&self) -> Option<(usize, usize)> {
        Some(self.dim())
    }

    fn entry_summary(&self) -> Option<EntrySummary> {
        Some(match self.as_slice_memory_order() {
            Some(entries) => EntrySummary::new(entries.iter(), self.ncols()),
            None => EntrySummary::new(self.iter(), self.ncols()),
        })
    }

    fn exact_residual(
        &self,
        x: &ArrayRef1<T>,
        b: &ArrayRef1<T>,
        exponent: i32,
        r: &mut ArrayRef1<T>,
    ) {
        exact::residual(|i| self.row(i).into_iter().copied().enumerate(), x, b, exponent, r);
    }
}

impl<T: Element, S: Data<Elem = T>> Operator<ArrayRef1<T>> for ArrayBase<S, Ix2> {
    fn apply(&self, x: &ArrayRef1<T>, y: &mut ArrayRef1<T>) {
        (**self).apply(x, y);
    }

    fn extent(&self) -> Option<(usize, usize)> {
        Some(self.dim())
    }

    fn entry_summary(&self) -> Option<EntrySummary> {
        (**self).entry_summary()
    }

    fn exact_residual(
        &self,
        x: &ArrayRef1<T>,
        b: &ArrayRef1<T>,
        exponent: i32,
        r: &mut ArrayRef1<T>,
    ) {
        (**self).exact_residual(x, b, exponent, r);
    }
}

macro_rules! sparse_operators {
    ($($matrix:ty),*) => {$(
        impl<S: Element, T: Element> Operator<ArrayRef1<T>> for $matrix {
            fn apply(&self, x: &ArrayRef1<T>, y: &mut ArrayRef1<T>) {
                sparse::multiply_view(self.view(), x, y);
            }

            fn extent(&self) -> Option<(usize, usize)> {
                Some(self.shape())
            }

            fn prepared(&self) -> Option<Box<dyn Operator<ArrayRef1<T>>>> {
                self.is_csc().then(|| Box::new(self.to_csr()) as _)
            }

            fn entry_summary(&self) -> Option<EntrySummary> {
                self.is_csr().then(|| EntrySummary::new(self.data().iter(), self.max_outer_nnz()))
            }

            fn exact_residual(
                &self,
                x: &ArrayRef1<T>,
                b: &ArrayRef1<T>,
                exponent: i32,
                r: &mut ArrayRef1<T>,
            ) {
                let row = |i| {
                    let span = self.indptr().outer_inds_sz(i);
                    let columns = self.indices()[span.clone()].iter().copied();
                    columns.zip(self.data()[span].iter().copied())
                };
                exact::residual(row, x, b, exponent, r);
            }
        }
    )*};
}

sparse_operators!(CsMat<S>, CsMatView<'_, S>);

/// The operator's prepared form, or else the operator itself.
pub fn fastest_form<'a, V: ?Sized + 'static>(
    operator: &'a (impl Operator<V> + ?Sized),
) -> Box<dyn Operator<V> + 'a> {
    struct Borrowed<'a, O: ?Sized>(&'a O);

    impl<V: ?Sized, O: Operator<V> + ?Sized> Operator<V> for Borrowed<'_, O> {
        fn apply(&self, x: &V, y: &mut V) {
            self.0.apply(x, y);
        }
        fn extent(&self) -> Option<(usize, usize)> {
            self.0.extent()
        }
        fn entry_summary(&self) -> Option<EntrySummary> {
            self.0.entry_summary()
        }
        fn exact_residual(&self, x: &V, b: &V, exponent: i32, r: &mut V) {
            self.0.exact_residual(x, b, exponent, r);
        }
    }

    match operator.prepared() {
        Some(prepared) => prepared,
        None => Box::new(Borrowed(operator)),
    }
}
