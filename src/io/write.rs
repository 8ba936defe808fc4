//! Writing.

use super::header::{Field, Format, Keyword, Symmetry};
use super::io_error;
use super::replace::replace;
use crate::element::Element;
use crate::error::{Error, Result};
use ndarray::{ArrayRef1, ArrayRef2, Axis};
use num_traits::{Float, Zero};
use sprs::CsMat;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

fn natural_field<T: Element>() -> Field {
    if T::IS_COMPLEX { Field::Complex } else { Field::Real }
}

/// Writes every entry, as an `array` file.
pub fn write_dense<T: Element>(path: impl AsRef<Path>, a: &ArrayRef2<T>) -> Result<()> {
    write_dense_as(path, a, natural_field::<T>(), Symmetry::General)
}

/// Writes a vector, as an `array` file of one column.
pub fn write_vector<T: Element>(path: impl AsRef<Path>, x: &ArrayRef1<T>) -> Result<()> {
    write_dense(path, &x.view().insert_axis(Axis(1)))
}

/// Writes every stored entry, as a `coordinate` file.
pub fn write_sparse<T: Element>(path: impl AsRef<Path>, a: &CsMat<T>) -> Result<()> {
    write_sparse_as(path, a, natural_field::<T>(), Symmetry::General)
}

/// Writes an `array` file of this field and symmetry. If that would lose anything, it fails before
/// touching the file. The format calls a real Hermitian matrix `symmetric`, and so does the banner.
pub fn write_dense_as<T: Element>(
    path: impl AsRef<Path>,
    a: &ArrayRef2<T>,
    field: Field,
    symmetry: Symmetry,
) -> Result<()> {
    let form = Form { format: Format::Array, field, symmetry, shape: a.dim() };
    form.check(a.indexed_iter().map(|(position, &value)| (position, value)), |row, column| {
        a[[row, column]]
    })?;
    form.standard().write(path.as_ref(), || {
        symmetry.positions(a.nrows(), a.ncols()).map(|position| (position, a[position]))
    })
}

/// Writes a `coordinate` file of this field and symmetry. If that would lose anything, it fails
/// before touching the file: a pattern needs entries that are all 1. The format has no skew-symmetric
/// pattern, so one is written as `integer`, and a Hermitian matrix that is real as `symmetric`.
pub fn write_sparse_as<T: Element>(
    path: impl AsRef<Path>,
    a: &CsMat<T>,
    field: Field,
    symmetry: Symmetry,
) -> Result<()> {
    let form = Form { format: Format::Coordinate, field, symmetry, shape: a.shape() };
    let entries = || a.iter().map(|(&value, position)| (position, value));
    form.check(entries(), |row, column| a.get(row, column).copied().unwrap_or_default())?;
    form.standard().write(path.as_ref(), || {
        entries().filter(|&((row, column), _)| row >= symmetry.first_row(column))
    })
}

/// What a file's banner and size line will say.
#[derive(Clone, Copy)]
struct Form {
    format: Format,
    field: Field,
    symmetry: Symmetry,
    shape: (usize, usize),
}

impl Form {
    /// Fails if the form would lose anything of the matrix, whose entries `get` looks up.
    fn check<T: Element>(
        &self,
        entries: impl Iterator<Item = ((usize, usize), T)>,
        get: impl Fn(usize, usize) -> T,
    ) -> Result<()> {
        let refuse = |cause: String| Err(Error::WrongForm { cause });
        if (self.format, self.field) == (Format::Array, Field::Pattern) {
            return refuse("a pattern needs a sparse matrix".into());
        } else if self.symmetry != Symmetry::General && self.shape.0 != self.shape.1 {
            return refuse(format!("a {} matrix must be square", self.symmetry.name()));
        }
        for ((row, column), value) in entries {
            let is_real = value.imaginary_part().is_zero();
            let fits_field = match self.field {
                Field::Complex => true,
                Field::Real => is_real,
                Field::Integer => is_real && value.real_part().fract().is_zero(),
                // Only the triangle that is written needs to be ones.
                Field::Pattern => row < self.symmetry.first_row(column) || value.is_one(),
            };
            let fits_symmetry =
                self.symmetry.mirror(value).is_none_or(|mirrored| mirrored == get(column, row));
            if !(fits_field && fits_symmetry) {
                let word = if fits_field { self.symmetry.name() } else { self.field.name() };
                return refuse(format!(
                    "the entry in row {row}, column {column} does not fit a file declared {word}"
                ));
            }
        }
        Ok(())
    }

    /// The form of the same matrix whose banner the format allows.
    fn standard(self) -> Self {
        match (self.field, self.symmetry) {
            (Field::Complex, _) => self,
            (_, Symmetry::Hermitian) => Self { symmetry: Symmetry::Symmetric, ..self },
            (Field::Pattern, Symmetry::SkewSymmetric) => Self { field: Field::Integer, ..self },
            _ => self,
        }
    }

    fn write<T: Element, I: Iterator<Item = ((usize, usize), T)>>(
        &self,
        path: &Path,
        entries: impl Fn() -> I,
    ) -> Result<()> {
        let write = |file: &File| {
            let mut file = BufWriter::new(file);
            writeln!(
                file,
                "%%MatrixMarket matrix {} {} {}",
                self.format.name(),
                self.field.name(),
                self.symmetry.name()
            )?;
            let count = if self.format == Format::Coordinate {
                format!(" {}", entries().count())
            } else {
                String::new()
            };
            writeln!(file, "{} {}{count}", self.shape.0, self.shape.1)?;
            for ((row, column), value) in entries() {
                let position = if self.format == Format::Coordinate {
                    format!("{} {} ", row + 1, column + 1)
                } else {
                    String::new()
                };
                match (self.field, value.real_part()) {
                    (Field::Pattern, _) => writeln!(file, "{}", position.trim_end()),
                    (Field::Integer, real) => writeln!(file, "{position}{real:.0}"),
                    (Field::Real, real) => writeln!(file, "{position}{real:e}"),
                    (Field::Complex, real) => {
                        writeln!(file, "{position}{real:e} {:e}", value.imaginary_part())
                    }
                }?;
            }
            file.flush()
        };
        replace(path, write).map_err(io_error(path))
    }
}
