//! Reading a file's entries into a matrix or a vector.
//!
//! Every allocation whose size the file decides goes through [`Lines::reserve`], so that a lack of
//! memory is an error.

use super::header::{Field, Format, Header, Symmetry};
use super::lines::Lines;
use super::parse::{Position, parse_banner, parse_entry, parse_sizes};
use crate::element::Element;
use crate::element::size::leading_abs;
use crate::error::Result;
use ndarray::{Array1, Array2};
use sprs::CsMat;
use std::path::Path;

/// The most entries, rows times columns, that [`read_dense`] makes room for: 4 GiB of `Qd`.
pub const MAX_DENSE_ENTRIES: usize = 1 << 27;

/// Reads a file's banner and size line.
pub fn read_header(path: impl AsRef<Path>) -> Result<Header> {
    Reader::open(path.as_ref()).map(|reader| reader.header)
}

/// Reads a file of either format as a dense matrix.
pub fn read_dense<T: Element>(path: impl AsRef<Path>) -> Result<Array2<T>> {
    let mut reader = Reader::open(path.as_ref())?;
    let shape = (reader.header.rows, reader.header.columns);
    Ok(Array2::from_shape_vec(shape, reader.dense()?).expect("it has every entry"))
}

/// Reads a file of either format that has one column, or one row, as a vector.
pub fn read_vector<T: Element>(path: impl AsRef<Path>) -> Result<Array1<T>> {
    let mut reader = Reader::open(path.as_ref())?;
    let Header { rows, columns, .. } = reader.header;
    if rows != 1 && columns != 1 {
        let cause =
            format!("a {rows} x {columns} matrix is not a vector; read it with `read_dense`");
        return Err(reader.lines.error(cause));
    }
    reader.dense().map(Array1::from_vec)
}

/// Reads a file of either format as a sparse matrix, stored by rows. The zeros of an `array` file
/// are left out.
pub fn read_sparse<T: Element>(path: impl AsRef<Path>) -> Result<CsMat<T>> {
    let mut reader = Reader::open(path.as_ref())?;
    let (header, mut entries) = (reader.header, reader.entries::<T>()?);
    entries.retain(|entry| header.format == Format::Coordinate || !entry.value.is_zero());
    let mut starts = reader.zeros::<usize>(header.rows + 1, "the row pointers")?;
    let mut columns = reader.zeros(entries.len(), "the entries")?;
    let mut values = reader.zeros(entries.len(), "the entries")?;
    for (at, Entry { position: (row, column), value, .. }) in entries.into_iter().enumerate() {
        starts[row + 1] += 1;
        (columns[at], values[at]) = (column, value);
    }
    (0..header.rows).for_each(|row| starts[row + 1] += starts[row]);
    Ok(CsMat::new((header.rows, header.columns), starts, columns, values))
}

#[derive(Clone, Copy)]
struct Entry<T> {
    position: Position,
    value: T,
    line: usize,
}

/// A file whose header has been read.
struct Reader<'a> {
    lines: Lines<'a>,
    header: Header,
}

impl<'a> Reader<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        let mut lines = Lines::open(path)?;
        let (format, field, symmetry) =
            lines.parse_next(parse_banner)?.ok_or_else(|| lines.error("the file is empty"))?;
        let header = lines
            .parse_next_data(|line: &str| parse_sizes(line, format, field, symmetry))?
            .ok_or_else(|| lines.error("the file ends before its size line"))?;
        Ok(Self { lines, header })
    }

    fn zeros<T: Clone + Default>(&self, len: usize, purpose: &str) -> Result<Vec<T>> {
        let mut zeros = Vec::new();
        self.lines.reserve(&mut zeros, len, purpose)?;
        zeros.resize(len, T::default());
        Ok(zeros)
    }

    /// The whole matrix, by rows.
    fn dense<T: Element>(&mut self) -> Result<Vec<T>> {
        let Header { rows, columns, .. } = self.header;
        if rows.saturating_mul(columns) > MAX_DENSE_ENTRIES {
            return Err(self.lines.error(format!("{rows} x {columns} is past the limit of {MAX_DENSE_ENTRIES} entries for a dense matrix; read it as a sparse one")));
        }
        let entries = self.entries()?;
        let mut values = self.zeros(rows * columns, "a dense matrix")?;
        for Entry { position: (row, column), value, .. } in entries {
            values[row * columns + column] = value;
        }
        Ok(values)
    }

    /// Every entry of the matrix once, by rows.
    fn entries<T: Element>(&mut self) -> Result<Vec<Entry<T>>> {
        let mut entries = self.listed_entries()?;
        // A stable sort would allocate. The line keeps repeated entries in the file's order.
        entries.sort_unstable_by_key(|entry| (entry.position, entry.line));
        self.sum_repeats(&mut entries)?;
        if self.header.symmetry != Symmetry::General {
            self.check_one_triangle(&entries)?;
            self.add_mirror_images(&mut entries)?;
            entries.sort_unstable_by_key(|entry| entry.position);
        }
        Ok(entries)
    }

    /// The entries as the file lists them. Memory grows with what it holds, not with what it claims.
    fn listed_entries<T: Element>(&mut self) -> Result<Vec<Entry<T>>> {
        let (lines, header @ Header { entries: claimed, .. }) = (&mut self.lines, self.header);
        if header.field == Field::Complex && !T::IS_COMPLEX {
            return Err(
                lines.error_at(1, "the matrix is complex, and needs a complex element type")
            );
        }
        let mut implied = header.symmetry.positions(header.rows, header.columns);
        let mut entries = Vec::new();
        for count in 0..claimed {
            let position = if header.format == Format::Array { implied.next() } else { None };
            let entry = lines.parse_next_data(|line: &str| parse_entry(line, header, position))?;
            let (position, value) = entry.ok_or_else(|| {
                lines.error(format!(
                    "the file ends after {count} of the {claimed} entries that its size line claims"
                ))
            })?;
            lines.reserve(&mut entries, 1, "the entries")?;
            entries.push(Entry { position, value, line: lines.number });
        }
        lines.parse_next_data::<()>(|_: &str| {
            Err(format!("there are more than the {claimed} entries that the size line claims"))
        })?;
        Ok(entries)
    }

    fn sum_repeats<T: Element>(&self, sorted: &mut Vec<Entry<T>>) -> Result<()> {
        let is_finite = |value: T| leading_abs(value).is_finite();
        let mut overflow = None;
        sorted.dedup_by(|next, kept| {
            let is_repeat = next.position == kept.position;
            if is_repeat {
                let were_finite = is_finite(kept.value) && is_finite(next.value);
                kept.value += next.value;
                overflow =
                    overflow.or((were_finite && !is_finite(kept.value)).then_some(next.line));
            }
            is_repeat
        });
        let cause = "the sum of this repeated entry is beyond the range of the element type";
        overflow.map_or(Ok(()), |line| Err(self.lines.error_at(line, cause)))
    }

    /// An entry may stand in either triangle. In both, it could mean one value or the sum of two.
    fn check_one_triangle<T>(&self, sorted: &[Entry<T>]) -> Result<()> {
        let is_listed = |position| sorted.binary_search_by_key(&position, |e| e.position).is_ok();
        let doubled = sorted.iter().filter(|&&Entry { position: (row, column), .. }| {
            row < column && is_listed((column, row))
        });
        let Some(&Entry { position: (row, column), line, .. }) = doubled.min_by_key(|e| e.line)
        else {
            return Ok(());
        };
        let cause = format!(
            "entry ({}, {}) is listed in both triangles; list one, or declare the matrix general",
            row + 1,
            column + 1
        );
        Err(self.lines.error_at(line, cause))
    }

    fn add_mirror_images<T: Element>(&self, entries: &mut Vec<Entry<T>>) -> Result<()> {
        let listed = entries.len();
        self.lines.reserve(entries, listed, "the entries")?;
        for at in 0..listed {
            let Entry { position: (row, column), value, line } = entries[at];
            let image = self.header.symmetry.mirror(value).filter(|_| row != column);
            entries.extend(image.map(|value| Entry { position: (column, row), value, line }));
        }
        Ok(())
    }
}
