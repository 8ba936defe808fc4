//! The raw strided view. Every method is safe, and no other module can make one from a pointer.
#![allow(unsafe_code)]

use super::Trapezoid;
use bytemuck::Pod;
use ndarray::{ArrayRef, Dimension};
use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

/// A matrix of entries of `size` bytes, borrowed as the byte slice `B` would be.
///
/// # Invariant
/// For `i < rows` and `j < columns`, the `size` bytes at `start + i * row_stride + j * column_stride`
/// are initialised, lie in one allocation, may hold any bits, and are borrowed as by `B`. In a
/// mutable view, no two entries overlap. An empty view's pointer is never read.
#[derive(Clone, Copy)]
pub struct Strided<B> {
    start: *mut u8,
    rows: usize,
    columns: usize,
    row_stride: isize,
    column_stride: isize,
    size: usize,
    borrow: PhantomData<B>,
}

pub type View<'a> = Strided<&'a [u8]>;
pub type ViewMut<'a> = Strided<&'a mut [u8]>;

// SAFETY: a view gives the access that `B` gives, and no more.
unsafe impl<B: Send> Send for Strided<B> {}
// SAFETY: as above.
unsafe impl<B: Sync> Sync for Strided<B> {}

/// The lines of a matrix along which its entries are closest in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    RowMajor,
    ColumnMajor,
}

impl<B> Strided<B> {
    /// The view of an array with up to two axes. A vector becomes a row.
    ///
    /// # Safety
    /// The arguments must meet the invariant, with `strides` counted in entries.
    #[inline]
    unsafe fn new(start: *mut u8, shape: &[usize], strides: &[isize], size: usize) -> Self {
        let (rows, columns, down, across) = match (shape, strides) {
            ([], []) => (1, 1, 0, 0),
            (&[len], &[stride]) => (1, len, 0, stride),
            (&[rows, columns], &[down, across]) => (rows, columns, down, across),
            _ => panic!("a view has at most two axes"),
        };
        // An axis of one entry may have any stride.
        let (row_stride, column_stride) =
            (down.wrapping_mul(size as isize), across.wrapping_mul(size as isize));
        Self { start, rows, columns, row_stride, column_stride, size, borrow: PhantomData }
    }

    /// The view of the first of `len` bytes, row by row.
    ///
    /// # Safety
    /// The bytes must be borrowed as by `B`.
    #[inline]
    unsafe fn contiguous(start: *mut u8, len: usize, dim: (usize, usize), size: usize) -> Self {
        assert!(dim.0.saturating_mul(dim.1).saturating_mul(size) <= len, "the memory is too short");
        // SAFETY: the entries follow each other, and end within the bytes.
        unsafe { Self::new(start, &[dim.0, dim.1], &[dim.1 as isize, 1], size) }
    }

    /// The same entries under another borrow.
    ///
    /// # Safety
    /// The two views must not be used in a way that their borrows forbid.
    #[inline(always)]
    unsafe fn alias<C>(&self) -> Strided<C> {
        let Self { start, rows, columns, row_stride, column_stride, size, .. } = *self;
        Strided { start, rows, columns, row_stride, column_stride, size, borrow: PhantomData }
    }

    #[inline(always)]
    fn address(&self, i: usize, j: usize) -> *mut u8 {
        let down = (i as isize).wrapping_mul(self.row_stride);
        self.start.wrapping_offset(down.wrapping_add((j as isize).wrapping_mul(self.column_stride)))
    }

    #[inline(always)]
    fn checked_address(&self, i: usize, j: usize) -> *mut u8 {
        assert!(i < self.rows && j < self.columns);
        self.address(i, j)
    }

    /// Where each row starts, having checked that it is a slice of aligned `T`, which take any bits.
    #[inline(always)]
    fn row_starts<T: Pod>(&self) -> impl Iterator<Item = *mut T> + use<T, B> {
        let (start, stride) = (self.start, self.row_stride);
        let is_aligned = (start.addr() | stride as usize).is_multiple_of(align_of::<T>());
        assert!(
            size_of::<T>() == self.size
                && self.has_contiguous_rows()
                && is_aligned
                && self.columns > 0
        );
        (0..self.rows).map(move |i| start.wrapping_offset((i as isize).wrapping_mul(stride)).cast())
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.columns
    }

    #[inline(always)]
    pub fn dim(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    #[inline]
    pub fn shape(&self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.rows * self.columns
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.rows == 0 || self.columns == 0
    }

    /// The bytes in an entry.
    #[inline(always)]
    pub fn entry_size(&self) -> usize {
        self.size
    }

    /// The address of the first entry, and the bytes from one row and one column to the next.
    #[inline]
    pub fn raw_parts(&self) -> (*mut u8, isize, isize) {
        (self.start, self.row_stride, self.column_stride)
    }

    #[inline]
    pub fn order(&self) -> Order {
        let is_closer_down = self.row_stride.unsigned_abs() < self.column_stride.unsigned_abs();
        if self.rows > 1 && (self.columns == 1 || is_closer_down) {
            Order::ColumnMajor
        } else {
            Order::RowMajor
        }
    }

    /// Whether each row is a slice.
    #[inline(always)]
    pub fn has_contiguous_rows(&self) -> bool {
        self.columns <= 1 || self.column_stride == self.size as isize
    }

    /// Whether each row is a slice read backward.
    #[inline]
    pub fn has_reversed_rows(&self) -> bool {
        self.column_stride == -(self.size as isize)
    }

    /// Whether there is one entry in memory, however often it is repeated.
    #[inline]
    pub fn is_one_value(&self) -> bool {
        let repeats = |len: usize, stride: isize| len == 1 || (len > 1 && stride == 0);
        repeats(self.rows, self.row_stride) && repeats(self.columns, self.column_stride)
    }

    /// The length in bytes, if the rows follow each other in one slice.
    #[inline]
    fn contiguous_len(&self) -> Option<usize> {
        let row = self.columns.wrapping_mul(self.size);
        let follow = self.rows <= 1 || self.row_stride == row as isize;
        (self.is_empty() || (self.has_contiguous_rows() && follow)).then(|| self.rows * row)
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        // SAFETY: `self` stays borrowed, so nothing can write through it.
        unsafe { self.alias() }
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        let Self { rows: columns, columns: rows, row_stride, column_stride, .. } = self;
        Self { rows, columns, row_stride: column_stride, column_stride: row_stride, ..self }
    }

    /// The view or its transpose, whichever is row-major.
    #[inline]
    pub fn in_memory_order(self) -> Self {
        if self.order() == Order::RowMajor { self } else { self.transposed() }
    }

    /// The columns in the opposite order.
    #[inline]
    pub fn mirrored(self) -> Self {
        let start = self.address(0, self.columns.saturating_sub(1));
        Self { start, column_stride: self.column_stride.wrapping_neg(), ..self }
    }

    /// The rows in the opposite order.
    #[inline]
    pub fn flipped(self) -> Self {
        self.transposed().mirrored().transposed()
    }

    #[inline(always)]
    pub fn block(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        assert!(rows.start <= rows.end && rows.end <= self.rows);
        assert!(columns.start <= columns.end && columns.end <= self.columns);
        let start = self.address(rows.start, columns.start);
        Self { start, rows: rows.end - rows.start, columns: columns.end - columns.start, ..self }
    }

    #[inline(always)]
    pub fn row_block(self, rows: Range<usize>) -> Self {
        let columns = 0..self.columns;
        self.block(rows, columns)
    }

    #[inline(always)]
    pub fn column_block(self, columns: Range<usize>) -> Self {
        let rows = 0..self.rows;
        self.block(rows, columns)
    }

    #[inline(always)]
    pub fn row(self, i: usize) -> Self {
        self.row_block(i..i + 1)
    }

    /// Column `j`, as a row.
    #[inline(always)]
    pub fn column(self, j: usize) -> Self {
        self.transposed().row(j)
    }

    /// The rows before `at`, and the rest.
    #[inline]
    pub fn split_rows(self, at: usize) -> (Self, Self) {
        // SAFETY: the two blocks share no entry.
        let (top, rest) = (unsafe { self.alias() }, at..self.rows);
        (top.row_block(0..at), self.row_block(rest))
    }

    /// The columns before `at`, and the rest.
    #[inline]
    pub fn split_columns(self, at: usize) -> (Self, Self) {
        let (left, right) = self.transposed().split_rows(at);
        (left.transposed(), right.transposed())
    }

    /// Runs of `height` rows, of which the last may be shorter.
    pub fn row_chunks(self, height: usize) -> impl Iterator<Item = Self> {
        let mut rest = Some(self);
        std::iter::from_fn(move || {
            let whole = rest.take().filter(|rest| rest.rows > 0)?;
            let at = height.min(whole.rows);
            let (chunk, below) = whole.split_rows(at);
            rest = Some(below);
            Some(chunk)
        })
    }

    /// Runs of `width` columns, of which the last may be shorter.
    pub fn column_chunks(self, width: usize) -> impl Iterator<Item = Self> {
        self.transposed().row_chunks(width).map(Self::transposed)
    }

    /// The first and the second half of each entry: the parts of a complex matrix.
    #[inline]
    pub fn parts(self) -> [Self; 2] {
        let first = Self { size: self.size / 2, ..self };
        // SAFETY: the halves of an entry share no byte.
        let second =
            Self { start: first.start.wrapping_add(first.size), ..unsafe { first.alias() } };
        [first, second]
    }
}

impl<'a> View<'a> {
    /// The view of an array with up to two axes. A vector becomes a row.
    #[inline]
    pub fn of<T: Pod, D: Dimension>(array: &'a ArrayRef<T, D>) -> Self {
        let start = array.as_ptr().cast_mut().cast();
        // SAFETY: ndarray keeps the same invariant, and a `Pod` has no padding.
        unsafe { Self::new(start, array.shape(), array.strides(), size_of::<T>()) }
    }

    /// The view of the front of `bytes`, row by row.
    #[inline]
    pub fn from_bytes(bytes: &'a [u8], dim: (usize, usize), size: usize) -> Self {
        // SAFETY: the view takes over the borrow.
        unsafe { Self::contiguous(bytes.as_ptr().cast_mut(), bytes.len(), dim, size) }
    }

    /// The view of all of `bytes`, as one row.
    #[inline]
    pub fn from_row(bytes: &'a [u8], size: usize) -> Self {
        Self::from_bytes(bytes, (1, bytes.len() / size), size)
    }

    /// A matrix of one entry.
    #[inline]
    pub fn from_entry(entry: &'a [u8]) -> Self {
        Self::from_bytes(entry, (1, 1), entry.len())
    }

    /// Repeats a single row or column to fill the shape.
    #[inline]
    pub fn broadcast(self, (rows, columns): (usize, usize)) -> Self {
        let stride = |old: usize, new: usize, stride: isize| {
            assert!(old == new || old == 1);
            if old == new { stride } else { 0 }
        };
        let row_stride = stride(self.rows, rows, self.row_stride);
        let column_stride = stride(self.columns, columns, self.column_stride);
        Self { rows, columns, row_stride, column_stride, ..self }
    }

    /// Whether both show the same memory in the same way.
    #[inline]
    pub fn is_same(&self, other: &View) -> bool {
        (self.raw_parts(), self.dim(), self.size) == (other.raw_parts(), other.dim(), other.size)
    }

    /// All the entries, if they lie row by row in one slice.
    #[inline]
    pub fn as_bytes(self) -> Option<&'a [u8]> {
        match self.contiguous_len()? {
            // An empty view's pointer may be null or misaligned, which a slice's may not.
            0 => Some(empty()),
            // SAFETY: the slice is the entries, with no gap.
            len => Some(unsafe { slice::from_raw_parts(self.start, len) }),
        }
    }

    #[inline(always)]
    pub fn entry(&self, i: usize, j: usize) -> &'a [u8] {
        // SAFETY: the invariant.
        unsafe { slice::from_raw_parts(self.checked_address(i, j), self.size) }
    }

    /// An entry, or as much of its front as `T` takes.
    #[inline(always)]
    pub fn get<T: Pod>(&self, i: usize, j: usize) -> T {
        bytemuck::pod_read_unaligned(&self.entry(i, j)[..size_of::<T>()])
    }

    /// The rows of a view that is not empty and has contiguous rows.
    #[inline(always)]
    pub fn row_slices<T: Pod>(self) -> impl Iterator<Item = &'a [T]> {
        // SAFETY: the rows are as `row_starts` says, and the view's borrow passes to them.
        self.row_starts::<T>()
            .map(move |start| unsafe { slice::from_raw_parts(start, self.columns) })
    }

    /// One of the [`row_slices`](Self::row_slices).
    #[inline(always)]
    pub fn row_slice<T: Pod>(self, i: usize) -> &'a [T] {
        self.row_slices().nth(i).expect("the row exists")
    }

    /// The entries row by row: in place if they lie so, and else copied to the front of `memory`.
    #[inline]
    pub fn gathered<'m>(self, memory: &'m mut [u8]) -> &'m [u8]
    where
        'a: 'm,
    {
        self.as_bytes().unwrap_or_else(|| self.copy_to(memory))
    }

    /// Copies the entries to the front of `memory`, row by row.
    pub fn copy_to(self, memory: &mut [u8]) -> &mut [u8] {
        ViewMut::from_bytes(memory, self.dim(), self.size).copy_from(self);
        &mut memory[..self.len() * self.size]
    }
}

impl<'a> ViewMut<'a> {
    /// The view of an array with up to two axes. A vector becomes a row.
    #[inline]
    pub fn of<T: Pod, D: Dimension>(array: &'a mut ArrayRef<T, D>) -> Self {
        let start = array.as_mut_ptr().cast();
        // SAFETY: ndarray keeps the same invariant, and a `Pod` has no padding and takes any bits.
        unsafe { Self::new(start, array.shape(), array.strides(), size_of::<T>()) }
    }

    /// The view of the front of `bytes`, row by row.
    #[inline]
    pub fn from_bytes(bytes: &'a mut [u8], dim: (usize, usize), size: usize) -> Self {
        // SAFETY: the view takes over the borrow.
        unsafe { Self::contiguous(bytes.as_mut_ptr(), bytes.len(), dim, size) }
    }

    /// The view of all of `bytes`, as one row.
    #[inline]
    pub fn from_row(bytes: &'a mut [u8], size: usize) -> Self {
        let len = bytes.len() / size;
        Self::from_bytes(bytes, (1, len), size)
    }

    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_> {
        // SAFETY: `self` stays borrowed mutably.
        unsafe { self.alias() }
    }

    #[inline]
    pub fn into_view(self) -> View<'a> {
        // SAFETY: the mutable view is given up.
        unsafe { self.alias() }
    }

    /// All the entries, if they lie row by row in one slice.
    #[inline]
    pub fn into_bytes(self) -> Option<&'a mut [u8]> {
        match self.contiguous_len()? {
            // An empty view's pointer may be null or misaligned, which a slice's may not.
            0 => Some(empty()),
            // SAFETY: the slice is the entries, with no gap.
            len => Some(unsafe { slice::from_raw_parts_mut(self.start, len) }),
        }
    }

    #[inline(always)]
    pub fn entry_mut(&mut self, i: usize, j: usize) -> &mut [u8] {
        // SAFETY: the invariant.
        unsafe { slice::from_raw_parts_mut(self.checked_address(i, j), self.size) }
    }

    /// The rows of a view that is not empty and has contiguous rows.
    #[inline(always)]
    pub fn row_slices_mut<T: Pod>(&mut self) -> impl Iterator<Item = &mut [T]> {
        let len = self.columns;
        // SAFETY: the rows are as `row_starts` says, they do not overlap, and `self` stays borrowed.
        self.row_starts::<T>().map(move |start| unsafe { slice::from_raw_parts_mut(start, len) })
    }

    pub fn fill(&mut self, entry: &[u8]) {
        self.copy_from(View::from_entry(entry).broadcast(self.dim()));
    }

    pub fn copy_from(&mut self, from: View) {
        self.copy_part_from(from, None);
    }

    /// Copies the entries of `part`, or all, and neither reads nor writes the others.
    pub fn copy_part_from(&mut self, from: View, part: Option<Trapezoid>) {
        let (to, from, part) = match self.order() {
            Order::RowMajor => (self.view_mut(), from, part),
            Order::ColumnMajor => {
                (self.view_mut().transposed(), from.transposed(), part.map(Trapezoid::transposed))
            }
        };
        let copy = match to.size {
            2 => copy::<2>,
            4 => copy::<4>,
            8 => copy::<8>,
            12 => copy::<12>,
            16 => copy::<16>,
            24 => copy::<24>,
            32 => copy::<32>,
            40 => copy::<40>,
            48 => copy::<48>,
            _ => copy::<64>,
        };
        copy(to, from, part);
    }
}

/// No bytes, aligned for any element type.
fn empty<'a>() -> &'a mut [u8] {
    bytemuck::cast_slice_mut::<u64, u8>(&mut [])
}

/// Copies between views of one shape whose entries have `SIZE` bytes. A size that is known makes
/// each copy an instruction or two.
fn copy<const SIZE: usize>(to: ViewMut, from: View, part: Option<Trapezoid>) {
    assert!(to.dim() == from.dim() && to.size == SIZE && from.size == SIZE);
    let n = to.columns;
    // A transposition goes in strips, whose lines stay in the cache from one row to the next.
    let strip = if from.order() == Order::ColumnMajor { 16 } else { n.max(1) };
    let are_slices = n >= 16 && to.has_contiguous_rows() && from.has_contiguous_rows();
    for left in (0..n).step_by(strip) {
        for i in 0..to.rows {
            let wanted = part.map_or(0..n, |part| part.columns(i, n));
            let columns = wanted.start.max(left)..wanted.end.min(left + strip);
            let copy = |j: usize, count: usize| {
                // SAFETY: the entries are in both views, and a mutable view overlaps no other.
                unsafe {
                    to.address(i, j).copy_from_nonoverlapping(from.address(i, j), count * SIZE)
                }
            };
            if are_slices && !columns.is_empty() {
                copy(columns.start, columns.len());
            } else {
                columns.for_each(|j| copy(j, 1));
            }
        }
    }
}

/// Matrices of one shape, evenly spaced in memory.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// Meets the invariant if there is a matrix, and when moved by each multiple of `stride` below `len`.
    first: View<'a>,
    len: usize,
    stride: isize,
}

impl<'a> Batch<'a> {
    /// The matrices along the first axis of an array with three, or else the array's one view.
    #[inline]
    pub fn of<T: Pod, D: Dimension>(array: &'a ArrayRef<T, D>) -> Self {
        let (&[len, m, n], &[stride, down, across]) = (array.shape(), array.strides()) else {
            return Self { first: View::of(array), len: 1, stride: 0 };
        };
        let (start, size) = (array.as_ptr().cast_mut().cast(), size_of::<T>());
        // SAFETY: as for `View::of`. `matrix` hands the view out only for an index that exists.
        let first = unsafe { View::new(start, &[m, n], &[down, across], size) };
        Self { first, len, stride: stride.wrapping_mul(size as isize) }
    }

    pub fn count(&self) -> usize {
        self.len
    }

    /// The shape of each matrix.
    pub fn dim(&self) -> (usize, usize) {
        self.first.dim()
    }

    pub fn transposed(self) -> Self {
        Self { first: self.first.transposed(), ..self }
    }

    /// The matrix with this index. A batch of one gives its matrix for any index.
    pub fn matrix(&self, index: usize) -> View<'a> {
        let index = if self.len == 1 { 0 } else { index };
        assert!(index < self.len);
        View { start: self.first.start.wrapping_offset(index as isize * self.stride), ..self.first }
    }
}
