//! Tells a graded matrix, whose rows or columns differ widely in size, from an ordinary one.
//!
//! Divide and conquer is accurate relative to the largest value, so it costs the small values of a
//! graded matrix as many digits as the sizes spread over.

use crate::element::Element;
use crate::element::size::leading_abs;
use ndarray::ArrayView2;

/// The widest ratio of sizes that is left to divide and conquer.
pub const ORDINARY_SPREAD: f64 = 256.0;

/// The ratio of the largest size to the smallest that is not zero. It is 0 if there are none.
pub fn spread(sizes: impl IntoIterator<Item = f64>) -> f64 {
    let sizes = sizes.into_iter().filter(|&size| size > 0.0);
    let (least, most) =
        sizes.fold((f64::INFINITY, 0.0), |(least, most), size| (size.min(least), size.max(most)));
    most / least
}

/// Whether nothing lies off the diagonal. Divide and conquer is then exact.
pub fn is_diagonal<T: Element>(a: ArrayView2<T>) -> bool {
    a.t().indexed_iter().all(|((j, i), x)| i == j || x.is_zero())
}

/// For a Hermitian `D A D`, about the squares of D, from the row, column and size of each entry in a triangle.
///
/// Size `i` is the largest `a[i, j]^2` over the largest entry of row `j`. That needs no diagonal, and for
/// a definite matrix it spreads at least as widely as the diagonal does.
pub fn hermitian_sizes(
    n: usize,
    entries: impl Iterator<Item = (usize, usize, f64)> + Clone,
) -> Vec<f64> {
    let raise = |most: &mut f64, size: f64| *most = if size > *most { size } else { *most };
    let (mut rows, mut sizes) = (vec![0.0; n], vec![0.0; n]);
    entries
        .clone()
        .for_each(|(i, j, size)| [i, j].into_iter().for_each(|i| raise(&mut rows[i], size)));
    let reciprocals = Vec::from_iter(rows.iter().map(|row| row.max(f64::MIN_POSITIVE).recip()));
    entries.for_each(|(i, j, size)| {
        raise(&mut sizes[i], size * (size * reciprocals[j]));
        raise(&mut sizes[j], size * (size * reciprocals[i]));
    });
    // One that underflowed must not pass for a row of zeros.
    sizes.iter_mut().zip(rows).for_each(|(size, row)| raise(size, row.min(f64::MIN_POSITIVE)));
    sizes
}

/// [`hermitian_sizes`] of a lower triangle.
pub fn triangle_sizes<T: Element>(a: ArrayView2<T>) -> Vec<f64> {
    let n = a.nrows();
    hermitian_sizes(n, (0..n).flat_map(|j| (j..n).map(move |i| (i, j, leading_abs(a[[i, j]])))))
}

/// The largest entry of each row, and of each column.
pub fn line_sizes<T: Element>(a: ArrayView2<T>) -> [Vec<f64>; 2] {
    let (mut rows, mut columns) = (vec![0.0; a.nrows()], vec![0.0; a.ncols()]);
    for (column, most) in a.columns().into_iter().zip(&mut columns) {
        for (&x, row) in column.iter().zip(&mut rows) {
            (*row, *most) = (leading_abs(x).max(*row), leading_abs(x).max(*most));
        }
    }
    [rows, columns]
}

/// The spread of the rows and of the columns of a square or tall matrix. Only as many rows count as there
/// are columns, since the smaller ones add little to any singular value.
pub fn line_spreads<T: Element>(a: ArrayView2<T>) -> [f64; 2] {
    let [mut rows, columns] = line_sizes(a);
    if rows.len() > columns.len() {
        rows.select_nth_unstable_by(columns.len(), |x, y| y.total_cmp(x));
        rows.truncate(columns.len());
    }
    [spread(rows), spread(columns)]
}
