//! Pivots as LAPACK records them: at step `k`, line `k` changed places with line `pivots[k]`.

use ndarray::{ArrayRef2, Axis, Zip};

/// Exchanges two rows.
pub fn swap_rows<T>(a: &mut ArrayRef2<T>, i: usize, j: usize) {
    if i == j {
        return;
    } else if a.ncols() == 1 {
        return a.swap((i, 0), (j, 0));
    }
    let (above, below) = a.view_mut().split_at(Axis(0), i.max(j));
    let (mut first, mut second) =
        (above.index_axis_move(Axis(0), i.min(j)), below.index_axis_move(Axis(0), 0));
    match (first.as_slice_mut(), second.as_slice_mut()) {
        (Some(first), Some(second)) => first.swap_with_slice(second),
        _ => Zip::from(first).and(second).for_each(std::mem::swap),
    }
}

/// Exchanges two columns.
pub fn swap_columns<T>(a: &mut ArrayRef2<T>, i: usize, j: usize) {
    swap_rows(&mut a.view_mut().reversed_axes(), i, j);
}

/// Exchanges row `k` with row `pivots[k]`, for each `k` in turn: `B = P B`.
pub fn exchange_rows<T>(pivots: &[usize], b: &mut ArrayRef2<T>) {
    pivots.iter().enumerate().for_each(|(k, &pivot)| swap_rows(b, k, pivot));
}

/// Undoes [`exchange_rows`]: `B = P^T B`.
pub fn restore_rows<T>(pivots: &[usize], b: &mut ArrayRef2<T>) {
    pivots.iter().enumerate().rev().for_each(|(k, &pivot)| swap_rows(b, k, pivot));
}

/// Where each of `len` rows came from, after [`exchange_rows`].
pub fn permutation(pivots: &[usize], len: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(0..len);
    pivots.iter().enumerate().for_each(|(k, &pivot)| order.swap(k, pivot));
    order
}
