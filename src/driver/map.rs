//! Entry-by-entry operations on matrices of any layout.

use super::threads;
use super::tiles::{TileSize, for_each_tile};
use crate::kernel::map::Source;
use crate::kernel::scratch::{Scratch, Slot};
use crate::kernel::{Entry, Table};
use crate::math::Op;
use crate::view::{Order, Trapezoid, View, ViewMut};

/// Entries that are gathered at a time.
const GATHERED: usize = 256;
/// The shortest row that is worth a call of its own.
const LONG_ROW: usize = 32;

/// An argument of an operation.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    /// A matrix with the shape of the output.
    Array(View<'a>),
    /// One entry, for every result.
    Value(&'a [u8]),
    /// The entry that the result replaces.
    Output,
}

impl<'a> Operand<'a> {
    /// The operand as a kernel takes it, if nothing has to be gathered.
    #[inline(always)]
    fn source(self) -> Option<Source<'a>> {
        match self {
            Self::Array(array) if array.is_one_value() => Some(Source::Value(array.entry(0, 0))),
            Self::Array(array) => array.as_bytes().map(Source::Slice),
            Self::Value(value) => Some(Source::Value(value)),
            Self::Output => Some(Source::Output),
        }
    }
}

/// An operation, its operands, and the part of the output to write, if not all.
#[derive(Clone, Copy)]
pub struct Map<'a> {
    table: &'a Table,
    op: Op,
    operands: [Operand<'a>; 3],
    arity: usize,
    part: Option<Trapezoid>,
}

impl<'a> Map<'a> {
    #[inline]
    pub fn new<const N: usize>(table: &'a Table, op: Op, operands: [Operand<'a>; N]) -> Self {
        let mut all = [Operand::Output; 3];
        all[..N].copy_from_slice(&operands);
        Self { table, op, operands: all, arity: N, part: None }
    }

    /// The same, with the output outside `part` neither read nor written.
    pub fn within(self, part: Option<Trapezoid>) -> Self {
        Self { part, ..self }
    }

    /// The lane operations for so many entries.
    pub fn work(table: &Table, op: Op, entries: usize) -> usize {
        let multiply_adds = match op {
            Op::Div | Op::Sqrt => 3,
            Op::Function(_) | Op::IntegerPower(_) => 20,
            Op::Special(_) => 100,
            _ => 2,
        };
        table.work([entries, multiply_adds])
    }

    /// Writes the results, over threads if that pays.
    pub fn run(&self, out: ViewMut) {
        let threads = threads::count_for(Self::work(self.table, self.op, out.len()));
        if threads == 1 {
            return self.run_here(out);
        }
        let (map, out) = self.along_memory(out);
        // Whole rows, unless they are too few to share.
        let turns = 8 * threads;
        let size = match out.dim() {
            (m, n) if m >= turns / 2 => TileSize { mc: m.div_ceil(turns), nc: n },
            (_, n) => TileSize::columns(n.div_ceil(turns).next_multiple_of(GATHERED)),
        };
        for_each_tile(threads, size, out, &|top, left, tile| {
            map.of_block(top, left, tile.dim()).run_here(tile);
        });
    }

    /// Writes the results on this thread.
    pub fn run_here(&self, mut out: ViewMut) {
        if out.is_empty() || self.try_slices(out.view_mut()) {
            return;
        }
        let (map, mut out) = self.along_memory(out);
        if !map.try_slices(out.view_mut()) {
            map.by_rows(out);
        }
    }

    #[inline(always)]
    fn with_arrays(mut self, change: impl Fn(View<'a>) -> View<'a>) -> Self {
        for operand in &mut self.operands {
            if let Operand::Array(array) = operand {
                *array = change(*array);
            }
        }
        self
    }

    #[inline]
    fn of_block(self, top: usize, left: usize, (m, n): (usize, usize)) -> Self {
        let part = self.part.map(|part| part.of_block(top, left));
        self.with_arrays(|array| array.block(top..top + m, left..left + n)).within(part)
    }

    /// Turns everything alike, so that the output's rows run forward through memory.
    fn along_memory(mut self, mut out: ViewMut<'_>) -> (Self, ViewMut<'_>) {
        if out.order() == Order::ColumnMajor {
            self = self.with_arrays(View::transposed).within(self.part.map(Trapezoid::transposed));
            out = out.transposed();
        }
        if out.has_reversed_rows() && self.part.is_none() {
            (self, out) = (self.with_arrays(View::mirrored), out.mirrored());
        }
        (self, out)
    }

    /// Calls the kernel once, if everything is a slice or a value.
    #[inline]
    fn try_slices(&self, out: ViewMut) -> bool {
        let [x, y, c] = self.operands;
        let (None, Some(out), Some(x), Some(y), Some(c)) =
            (self.part, out.into_bytes(), x.source(), y.source(), c.source())
        else {
            return false;
        };
        (self.table.map)(self.op, &[x, y, c][..self.arity], out);
        true
    }

    /// Calls the kernel on each long row, or on a few short ones, and gathers only what it must.
    fn by_rows(&self, mut out: ViewMut) {
        let ((m, n), size) = (out.dim(), out.entry_size());
        let operands = &self.operands[..self.arity];
        let needs_gathering = |operand: &Operand| match *operand {
            Operand::Array(array) => Operand::Array(array.row(0)).source().is_none(),
            _ => false,
        };
        let (height, width) = if n < LONG_ROW && self.part.is_none() {
            (GATHERED / n, n)
        } else if !out.has_contiguous_rows() || operands.iter().any(needs_gathering) {
            (1, GATHERED)
        } else {
            (1, n)
        };
        let reads_output = operands.iter().any(|operand| matches!(operand, Operand::Output));
        let mut scratch = Scratch::take(Slot::Gathered);
        let (results, buffers) = scratch.bytes(4 * GATHERED * size).split_at_mut(GATHERED * size);
        // What each buffer holds, so that a row that is broadcast is gathered once.
        let mut held: [Option<View>; 3] = [None; 3];
        for left in (0..n).step_by(width) {
            for top in (0..m).step_by(height) {
                let wanted = self.part.map_or(0..n, |part| part.columns(top, n));
                let rows = top..m.min(top + height);
                let columns = wanted.start.max(left)..wanted.end.min(left + width);
                if columns.is_empty() {
                    continue;
                }
                let (mut sources, mut buffers) = ([Source::Output; 3], &mut buffers[..]);
                for (index, &operand) in operands.iter().enumerate() {
                    let buffer = buffers.split_off_mut(..GATHERED * size).expect("three buffers");
                    sources[index] = match operand {
                        Operand::Array(array) => {
                            let block = array.block(rows.clone(), columns.clone());
                            Operand::Array(block).source().unwrap_or_else(|| {
                                if !held[index]
                                    .replace(block)
                                    .is_some_and(|old| old.is_same(&block))
                                {
                                    block.copy_to(buffer);
                                }
                                Source::Slice(buffer)
                            })
                        }
                        Operand::Value(value) => Source::Value(value),
                        Operand::Output => Source::Output,
                    };
                }
                let kernel =
                    |out: &mut [u8]| (self.table.map)(self.op, &sources[..self.arity], out);
                let mut out = out.view_mut().block(rows, columns);
                if let Some(out) = out.view_mut().into_bytes() {
                    kernel(out);
                    continue;
                }
                let results = &mut results[..out.len() * size];
                if reads_output {
                    out.view().copy_to(results);
                }
                kernel(results);
                out.copy_from(View::from_bytes(results, out.dim(), size));
            }
        }
    }
}

/// The result of an operation on single numbers.
pub fn evaluate<const N: usize>(table: &Table, op: Op, arguments: [&[u8]; N]) -> Entry {
    let mut result = Entry::zero(table.format.size);
    (table.map)(op, &arguments.map(Source::Value), &mut result);
    result
}
