//! Accurate matrix products, one wide tile at a time.

use super::Input;
use crate::driver::threads;
use crate::gemm::{Product, Tiling, for_each_tile};
use crate::kernel::Entry;
use ndarray::{Array2, Array3, ArrayView3, Axis, s};
use num_traits::{One, Zero};

/// The products of two batches, subtracted from a third if there is one.
pub type Output<T, U> = fn(ArrayView3<T>, ArrayView3<T>, Option<ArrayView3<T>>) -> Array3<U>;

/// An [`Output`] whose entries `finish` makes of the wide sums.
pub fn multiply<T: Input, U: Copy + Default + Send + Sync>(
    a: ArrayView3<T>,
    b: ArrayView3<T>,
    from: Option<ArrayView3<T>>,
    finish: impl Fn(T::Wide) -> U + Sync,
) -> Array3<U> {
    let ((batch, m, k), n) = (a.dim(), b.dim().2);
    let mut out = Array3::default((batch, m, n));
    if out.is_empty() {
        return out;
    }
    let work = (m * n).saturating_mul((k + 2) * T::Wide::COST);
    let (one, is_thin) = (T::Wide::one(), m.min(n) < 4 || k < 8);
    threads::for_each(
        threads::count_for(work.saturating_mul(batch)),
        out.outer_iter_mut().enumerate(),
        |(index, out)| {
            for_each_tile(
                threads::count_for(work),
                Tiling::WIDENED,
                out,
                &|rows, columns, mut out| {
                    let (mut sums, alpha, beta) = match from {
                        Some(from) => (
                            from.slice(s![index, rows.clone(), columns.clone()]).mapv(T::widen),
                            -one,
                            one,
                        ),
                        None => (Array2::zeros(out.dim()), one, Zero::zero()),
                    };
                    let a = a.index_axis(Axis(0), index).slice_axis_move(Axis(0), rows.into());
                    let b = b.index_axis(Axis(0), index).slice_axis_move(Axis(1), columns.into());
                    // Both kernels are symmetric in their factors, so turning a tile changes no bit.
                    if let Some(tile) = Product::new(alpha, a, b, beta, sums.view_mut()).oriented()
                    {
                        tile.in_blocks(&|block| T::multiply_block(block, is_thin));
                    }
                    out.zip_mut_with(&sums, |out, &sum| *out = finish(sum));
                },
            );
        },
    );
    out
}
