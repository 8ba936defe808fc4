//! Entry-by-entry operations on arrays.

use super::threads;
use crate::arith::{Backend, MAX_WIDTH};
use crate::kernel::Entry;
use crate::kernel::map::{Map, Source};
use crate::kernel::scratch::{Scratch, Slot};
use crate::math::Basic;
use ndarray::{
    ArrayBase, ArrayView, ArrayViewMut, ArrayViewMut2, ArrayViewMutD, Axis, Dimension, Ix2, IxDyn,
    RawData,
};

/// Entries that are gathered at a time.
const GATHERED: usize = 256;
/// The shortest contiguous row that is worth a call of its own.
const LONG_ROW: usize = 32;
/// Entries in a thread's turn.
const TURN: usize = 2048;

/// An argument, with the shape of the output.
#[derive(Clone)]
pub enum Operand<'a, T, D: Dimension> {
    Array(ArrayView<'a, T, D>),
    /// The same for every entry.
    Value(T),
    /// The entry that the result replaces. It also stands for the arguments that an operation lacks.
    Output,
}

impl<'a, T: Copy, D: Dimension> Operand<'a, T, D> {
    /// The operand with `change` applied to its array.
    #[inline]
    pub fn reshape<E: Dimension>(
        &self,
        change: impl FnOnce(ArrayView<'a, T, D>) -> ArrayView<'a, T, E>,
    ) -> Operand<'a, T, E> {
        match self {
            Self::Array(array) => Operand::Array(change(array.clone())),
            Self::Value(value) => Operand::Value(*value),
            Self::Output => Operand::Output,
        }
    }

    /// The operand in row-major order, if it lies so in memory.
    #[inline]
    pub fn source(&self) -> Option<Source<'a, T>> {
        match self {
            Self::Array(array) => array.to_slice().map(Source::Slice),
            Self::Value(value) => Some(Source::Value(*value)),
            Self::Output => Some(Source::Output),
        }
    }
}

fn work<T: Entry>(map: Map, entries: usize) -> usize {
    let operations = match map {
        Map::Basic(Basic::Div | Basic::Sqrt) => 3,
        Map::Basic(_) => 2,
        Map::Function(_) => 20,
    };
    entries.saturating_mul(operations * T::COST)
}

/// Applies `map` to slices.
pub fn map_slices<T: Entry>(map: Map, sources: [Source<T>; 3], out: &mut [T]) {
    let (backend, kernel) = (Backend::current(), T::apply);
    match threads::count_for(work::<T>(map, out.len())) {
        1 => kernel(backend, map, sources, out),
        count => {
            let turn = (out.len() / (8 * count)).max(1).next_multiple_of(TURN / 8);
            threads::for_each(count, out.chunks_mut(turn).enumerate(), |(index, out)| {
                kernel(backend, map, sources.map(|source| source.skip(index * turn)), out);
            });
        }
    }
}

/// Applies `map` to arrays of any dimension and layout.
pub fn map_arrays<T: Entry>(map: Map, operands: [Operand<T, IxDyn>; 3], mut out: ArrayViewMutD<T>) {
    if out.ndim() <= 2 {
        return map_matrices(
            map,
            operands.map(|operand| operand.reshape(as_matrix)),
            as_matrix(out),
        );
    }
    // The axis that is farthest apart in memory goes, so that the rest stays contiguous.
    let axis =
        (0..out.ndim()).map(Axis).max_by_key(|&axis| out.stride_of(axis).abs()).expect("an axis");
    let count = threads::count_for(work::<T>(map, out.len()));
    threads::for_each(count, out.axis_iter_mut(axis).enumerate(), |(index, out)| {
        map_arrays(
            map,
            operands
                .each_ref()
                .map(|operand| operand.reshape(|array| array.index_axis_move(axis, index))),
            out,
        );
    });
}

/// An array of up to two axes as a matrix. A vector becomes a row.
#[inline]
pub fn as_matrix<S: RawData, D: Dimension>(array: ArrayBase<S, D>) -> ArrayBase<S, Ix2> {
    match array.ndim() {
        0 => array.insert_axis(Axis(0)).insert_axis(Axis(0)).into_dimensionality(),
        1 => array.insert_axis(Axis(0)).into_dimensionality(),
        _ => array.into_dimensionality(),
    }
    .expect("at most two axes")
}

/// Applies `map` to matrices of any layout.
pub fn map_matrices<T: Entry>(map: Map, operands: [Operand<T, Ix2>; 3], mut out: ArrayViewMut2<T>) {
    let backend = Backend::current();
    let count = threads::count_for(work::<T>(map, out.len()));
    if count == 1 {
        return map_here(backend, map, operands, out);
    }
    let (long, short) =
        if runs_down_columns(&out) { (Axis(1), Axis(0)) } else { (Axis(0), Axis(1)) };
    let axis = if out.len_of(long) >= 4 * count { long } else { short };
    let turn = (TURN * out.len_of(axis)).div_ceil(out.len());
    threads::for_each(count, out.axis_chunks_iter_mut(axis, turn).enumerate(), |(index, out)| {
        let range = index * turn..index * turn + out.len_of(axis);
        let part = operands.each_ref().map(|operand| {
            operand.reshape(|array| array.slice_axis_move(axis, range.clone().into()))
        });
        map_here(backend, map, part, out);
    });
}

fn runs_down_columns<T>(matrix: &ArrayViewMut<T, Ix2>) -> bool {
    matrix.nrows() > 1
        && (matrix.ncols() == 1 || matrix.strides()[0].abs() < matrix.strides()[1].abs())
}

/// Applies `map` to matrices on this thread.
pub fn map_here<'a, T: Entry>(
    backend: Backend,
    map: Map,
    mut operands: [Operand<'a, T, Ix2>; 3],
    mut out: ArrayViewMut2<T>,
) {
    if out.is_empty() {
        return;
    }
    if runs_down_columns(&out) {
        operands = operands.map(|operand| operand.reshape(ArrayView::reversed_axes));
        out = out.reversed_axes();
    }
    if out.strides()[1] == -1 {
        let backward = |mut array: ArrayView<'a, T, Ix2>| {
            array.invert_axis(Axis(1));
            array
        };
        operands = operands.map(|operand| operand.reshape(backward));
        out.invert_axis(Axis(1));
    }
    let kernel = T::apply;
    if let ([Some(x), Some(y), Some(c)], Some(out)) =
        (operands.each_ref().map(Operand::source), out.as_slice_mut())
    {
        return kernel(backend, map, [x, y, c], out);
    }
    let has_rows = |operand: &Operand<T, Ix2>| !matches!(operand, Operand::Array(array) if !matches!(array.strides()[1], 0 | 1));
    if out.ncols() < LONG_ROW || out.strides()[1] != 1 || !operands.iter().all(has_rows) {
        return map_gathered(
            backend,
            map,
            &operands,
            out,
            Scratch::take(Slot::Gathered).slice(4 * GATHERED),
        );
    }
    for (index, out) in out.outer_iter_mut().enumerate() {
        let sources = operands.each_ref().map(|operand| match operand {
            Operand::Array(array) if array.strides()[1] == 0 => Source::Value(array[[index, 0]]),
            Operand::Array(array) => Source::Slice(array.row(index).to_slice().expect("a row")),
            Operand::Value(value) => Source::Value(*value),
            Operand::Output => Source::Output,
        });
        kernel(backend, map, sources, out.into_slice().expect("a row"));
    }
}

/// Halves the matrices until their copies fit `memory`.
fn map_gathered<T: Entry>(
    backend: Backend,
    map: Map,
    operands: &[Operand<T, Ix2>; 3],
    mut out: ArrayViewMut2<T>,
    memory: &mut [T],
) {
    if out.len() > GATHERED {
        let (axis, half) = match out.dim() {
            (1, n) => (Axis(1), (n / 2).next_multiple_of(MAX_WIDTH)),
            (m, _) => (Axis(0), m / 2),
        };
        for (side, out) in <[_; 2]>::from(out.split_at(axis, half)).into_iter().enumerate() {
            let part = operands.each_ref().map(|operand| {
                operand.reshape(|array| <[_; 2]>::from(array.split_at(axis, half))[side])
            });
            map_gathered(backend, map, &part, out, memory);
        }
        return;
    }
    let (results, arguments) = memory.split_at_mut(GATHERED);
    let mut sources = [Source::Output; 3];
    for ((source, operand), buffer) in
        sources.iter_mut().zip(operands).zip(arguments.chunks_mut(GATHERED))
    {
        *source = match operand {
            Operand::Array(row) if row.nrows() == 1 && row.strides()[1] == 0 => {
                Source::Value(row[[0, 0]])
            }
            Operand::Array(array) => {
                Source::Slice(array.to_slice().unwrap_or_else(|| gather(*array, buffer)))
            }
            other => other.source().expect("not an array"),
        };
    }
    if let Some(out) = out.as_slice_mut() {
        return T::apply(backend, map, sources, out);
    }
    let is_read =
        operands[..map.arguments()].iter().any(|operand| matches!(operand, Operand::Output));
    let results = if is_read { gather(out.view(), results) } else { &mut results[..out.len()] };
    T::apply(backend, map, sources, results);
    for (results, mut row) in results.chunks_exact(out.ncols()).zip(out.outer_iter_mut()) {
        (0..row.len()).zip(results).for_each(|(index, &result)| row[index] = result);
    }
}

/// Copies a view into the front of `buffer`, in row-major order.
pub fn gather<'a, T: Copy, D: Dimension>(
    array: ArrayView<T, D>,
    buffer: &'a mut [T],
) -> &'a mut [T] {
    let (matrix, buffer) = (as_matrix(array.view()), &mut buffer[..array.len()]);
    for (row, copy) in matrix.outer_iter().zip(buffer.chunks_exact_mut(matrix.ncols().max(1))) {
        (0..row.len()).zip(copy).for_each(|(index, copy)| *copy = row[index]);
    }
    buffer
}
