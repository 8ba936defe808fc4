//! Triangles of a matrix.

use std::ops::Range;

/// One triangle of a square matrix, diagonal included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triangle {
    /// On and below the diagonal.
    Lower,
    /// On and above the diagonal.
    Upper,
}

impl Triangle {
    /// The same entries in the transposed matrix.
    pub fn transposed(self) -> Self {
        match self {
            Self::Lower => Self::Upper,
            Self::Upper => Self::Lower,
        }
    }
}

/// The entries of a block that lie in one triangle of its matrix.
#[derive(Clone, Copy)]
pub struct Trapezoid {
    triangle: Triangle,
    /// The column in which the triangle's edge crosses the block's first row.
    offset: isize,
}

impl From<Triangle> for Trapezoid {
    fn from(triangle: Triangle) -> Self {
        Self { triangle, offset: 0 }
    }
}

impl Trapezoid {
    /// A triangle without its diagonal.
    pub fn strict(triangle: Triangle) -> Self {
        Self { triangle, offset: if triangle == Triangle::Lower { -1 } else { 1 } }
    }

    pub fn transposed(self) -> Self {
        Self { triangle: self.triangle.transposed(), offset: -self.offset }
    }

    /// The same entries, for the block that starts at this row and column.
    pub fn of_block(self, top: usize, left: usize) -> Self {
        Self { offset: self.offset + top as isize - left as isize, ..self }
    }

    /// The columns of `row` that belong to it, out of `width`.
    #[inline]
    pub fn columns(self, row: usize, width: usize) -> Range<usize> {
        let clamp = |column: isize| (column.max(0) as usize).min(width);
        match self.triangle {
            Triangle::Lower => 0..clamp(self.offset + row as isize + 1),
            Triangle::Upper => clamp(self.offset + row as isize)..width,
        }
    }

    /// Whether it holds some entry of a block that is not empty.
    pub fn meets(self, (m, n): (usize, usize)) -> bool {
        !(self.columns(0, n).is_empty() && self.columns(m - 1, n).is_empty())
    }

    /// Whether it holds every entry of a block that is not empty.
    pub fn covers(self, (m, n): (usize, usize)) -> bool {
        self.columns(0, n).len() == n && self.columns(m - 1, n).len() == n
    }
}
