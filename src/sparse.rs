//! Products of [`sprs`] matrices with vectors.

use crate::blas;
use crate::driver::{rows::slab_sums, threads};
use crate::element::Element;
use crate::element::size::leading_abs;
use crate::kernel::scratch::{Scratch, Slot};
use crate::kernel::slab::{SLAB, SLAB_DEPTH};
use crate::shape::require;
use bytemuck::{cast_slice, cast_slice_mut};
use ndarray::{ArrayRef1, ArrayView1, ArrayViewMut1, Axis};
use sprs::{CsMat, CsMatView};
use std::ops::Range;

/// Entries of a long row that are gathered at a time.
const GATHERED: usize = SLAB * SLAB_DEPTH;

/// `y = A x`, in SIMD and over threads. The entries of A may be of a narrower type, such as `f64`.
///
/// A matrix that is stored by columns is first copied by rows: to multiply often, call its `to_csr` once.
///
/// # Panics
/// If the shapes do not fit, or A is complex and the vectors are not.
///
/// ```
/// use multiword::{Qd, sparse};
/// use ndarray::array;
///
/// let a = sprs::CsMat::new((2, 2), vec![0, 1, 2], vec![1, 0], vec![2.0, 3.0]);
/// let mut y = array![Qd::ZERO, Qd::ZERO];
/// sparse::multiply(&a, &array![Qd::ONE, Qd::PI], &mut y);
/// assert_eq!(y, array![Qd::TAU, Qd::from(3)]);
/// ```
#[track_caller]
pub fn multiply<S: Element, T: Element>(a: &CsMat<S>, x: &ArrayRef1<T>, y: &mut ArrayRef1<T>) {
    multiply_view(a.view(), x, y);
}

#[track_caller]
pub(crate) fn multiply_view<S: Element, T: Element>(
    a: CsMatView<S>,
    x: &ArrayRef1<T>,
    y: &mut ArrayRef1<T>,
) {
    require(
        "sparse::multiply",
        a.shape() == (y.len(), x.len()),
        &[&[a.rows(), a.cols()], x.shape(), y.shape()],
    );
    assert!(
        T::IS_COMPLEX || !S::IS_COMPLEX,
        "sparse::multiply: a complex matrix needs complex vectors"
    );
    if a.is_csc() {
        return multiply_view(a.to_csr().view(), x, y);
    }
    // Copying a strided `x` once is cheaper than a stride in every gather, which costs a tenth more.
    let (pointers, x) = (a.indptr(), x.as_standard_layout());
    let rows = Rows {
        starts: pointers.raw_storage(),
        columns: a.indices(),
        entries: a.data(),
        x: x.as_slice().expect("it is standard"),
    };
    let count = threads::count_for((a.nnz() + a.rows()).saturating_mul(2 * T::table().cost + 24));
    threads::for_each(
        count,
        y.axis_chunks_iter_mut(Axis(0), 16 * SLAB).enumerate(),
        |(index, mut y)| {
            let mut scratch = Scratch::take(Slot::Rows);
            let (left, right) = scratch.slice(2 * SLAB_DEPTH).split_at_mut(SLAB_DEPTH);
            for (slab, y) in y.axis_chunks_iter_mut(Axis(0), SLAB).enumerate() {
                rows.multiply_slab((16 * index + slab) * SLAB, y, left, right);
            }
        },
    );
}

/// A matrix by rows, and the vector that it multiplies.
struct Rows<'a, S, T> {
    starts: &'a [usize],
    columns: &'a [usize],
    entries: &'a [S],
    x: &'a [T],
}

impl<S: Element, T: Element> Rows<'_, S, T> {
    /// Copies the factors of a row's products into the given places.
    #[inline]
    fn gather<'p>(&self, span: Range<usize>, places: impl Iterator<Item = (&'p mut T, &'p mut T)>) {
        for ((entry, &column), (left, right)) in
            self.entries[span.clone()].iter().zip(&self.columns[span]).zip(places)
        {
            *left = entry.convert();
            *right = self.x[column];
        }
    }

    /// Gives each row a lane. One that is far longer than its neighbours is summed by itself.
    fn multiply_slab(
        &self,
        top: usize,
        mut y: ArrayViewMut1<T>,
        left: &mut [[T; SLAB]],
        right: &mut [[T; SLAB]],
    ) {
        let starts = &self.starts[top..=top + y.len()];
        let spans =
            || starts.windows(2).map(|ends| ends[0] - self.starts[0]..ends[1] - self.starts[0]);
        let limit = SLAB_DEPTH.min(8 + 3 * (starts[y.len()] - starts[0]) / SLAB);
        let depth = spans().map(|span| span.len()).filter(|&len| len <= limit).max().unwrap_or(0);
        let (short_left, short_right) = (&mut left[..depth], &mut right[..depth]);
        let mut short = spans().map(|span| if span.len() <= limit { span } else { 0..0 });
        for lane in 0..SLAB {
            let span = short.next().unwrap_or(0..0);
            for step in span.len()..depth {
                (short_left[step][lane], short_right[step][lane]) = (T::zero(), T::zero());
            }
            let places = short_left.iter_mut().zip(&mut *short_right);
            self.gather(span, places.map(|(left, right)| (&mut left[lane], &mut right[lane])));
        }
        let mut sums = [T::zero(); SLAB];
        let all_finite = slab_sums(
            T::table(),
            cast_slice(short_left),
            cast_slice(short_right),
            cast_slice_mut(&mut sums),
        );
        y.assign(&ArrayView1::from(&sums[..starts.len() - 1]));
        for (lane, span) in spans().enumerate() {
            if span.len() > limit || !(all_finite || leading_abs(sums[lane]).is_finite()) {
                y[lane] = self.sum_alone(span, left.as_flattened_mut(), right.as_flattened_mut());
            }
        }
    }

    fn sum_alone(&self, span: Range<usize>, left: &mut [T], right: &mut [T]) -> T {
        let len = span.len();
        if len > GATHERED {
            let middle = span.start + len / 2;
            return self.sum_alone(span.start..middle, left, right)
                + self.sum_alone(middle..span.end, left, right);
        }
        self.gather(span, left.iter_mut().zip(&mut *right));
        blas::dot(&ArrayView1::from(&left[..len]), &ArrayView1::from(&right[..len]))
    }
}
