//! The sizes of entries, read from their leading words, for choosing pivots and scalings.

use crate::kernel::Format;
use crate::view::{Order, Trapezoid, View};
use bytemuck::pod_read_unaligned;
use std::ops::Range;

/// The larger of two parts' absolute values. NaN if either is.
#[inline(always)]
pub fn larger_part(parts: [f64; 2]) -> f64 {
    // As integers, NaN sorts above infinity.
    f64::from_bits(parts[0].abs().to_bits().max(parts[1].abs().to_bits()))
}

/// The modulus of two parts, without overflow on the way.
#[inline(always)]
pub fn modulus([re, im]: [f64; 2]) -> f64 {
    if im == 0.0 {
        return re.abs();
    }
    let size = larger_part([re, im]);
    let (re, im) = (re / size, im / size);
    size * (re * re + im * im).sqrt()
}

/// Passes the leading words of each entry in `part`, or of all, row by row.
#[inline(always)]
fn for_each(
    format: &Format,
    x: View,
    part: Option<Trapezoid>,
    mut body: impl FnMut(usize, usize, [f64; 2]),
) {
    let is_plain = format.word_size == 8 && format.size == format.part_size();
    for i in 0..x.rows() {
        let columns = part.map_or(0..x.columns(), |part| part.columns(i, x.columns()));
        match x.block(i..i + 1, columns.clone()).as_bytes() {
            Some(bytes) if is_plain => {
                for (j, entry) in columns.zip(bytes.chunks_exact(format.size)) {
                    body(i, j, [pod_read_unaligned(&entry[..8]), 0.0]);
                }
            }
            _ => columns.for_each(|j| body(i, j, format.leading_parts(x.entry(i, j)))),
        }
    }
}

/// The [`larger_part`] of each entry, stored by rows.
pub fn of_entries(format: &Format, x: View) -> Vec<f64> {
    let (mut sizes, n) = (vec![0.0; x.len()], x.columns());
    for_each(format, x, None, |i, j, parts| sizes[i * n + j] = larger_part(parts));
    sizes
}

/// The largest [`larger_part`]. NaN if any is.
pub fn largest(format: &Format, x: View, part: Option<Trapezoid>) -> f64 {
    let (x, part) = match x.order() {
        Order::RowMajor => (x, part),
        Order::ColumnMajor => (x.transposed(), part.map(Trapezoid::transposed)),
    };
    let mut largest = 0.0;
    for_each(format, x, part, |_, _, parts| largest = larger_part([largest, larger_part(parts)]));
    largest
}

/// Adds the moduli in each row to `sums`, from left to right whatever the layout.
pub fn add_row_sums(format: &Format, x: View, part: Option<Trapezoid>, sums: &mut [f64]) {
    if x.order() == Order::ColumnMajor {
        return for_each(format, x.transposed(), part.map(Trapezoid::transposed), |_, i, parts| {
            sums[i] += modulus(parts)
        });
    }
    for (i, sum) in sums.iter_mut().enumerate() {
        let mut own = *sum;
        for_each(format, x.row(i), part.map(|part| part.of_block(i, 0)), |_, _, parts| {
            own += modulus(parts)
        });
        *sum = own;
    }
}

/// A stretch of a row outside which no entry has the largest `|re| + |im|`, or just the first NaN.
pub fn contenders(format: &Format, x: View) -> Range<usize> {
    // Leading words that are this close may hide either order.
    const CLOSE: f64 = 0.999;
    let (mut found, mut floor, mut best, mut nan) = (0..x.len().min(1), 0.0, 0.0, None);
    for_each(format, x, None, |_, j, [re, im]| {
        let size = re.abs() + im.abs();
        if size.is_nan() {
            nan.get_or_insert(j);
        } else if size >= floor && size > 0.0 {
            let reach = size.min(f64::MAX) * CLOSE;
            found = if reach > best { j } else { found.start }..j + 1;
            (floor, best) = (reach.max(floor), size.max(best));
        }
    });
    nan.map_or(found, |j| j..j + 1)
}
