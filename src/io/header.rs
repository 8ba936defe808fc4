//! What the first lines of a file say.

use crate::element::Element;

/// The most rows or columns that a file may claim.
pub const MAX_DIMENSION: usize = 1 << 27;

/// The banner and the size line of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// How the entries are listed.
    pub format: Format,
    /// What they are.
    pub field: Field,
    /// Which are left out.
    pub symmetry: Symmetry,
    /// The matrix's rows.
    pub rows: usize,
    /// The matrix's columns.
    pub columns: usize,
    /// The entries that the file lists.
    pub entries: usize,
}

/// A word of the banner.
pub trait Keyword: Copy + 'static {
    /// Each with its standard name, in the order of declaration, and then other names that are read.
    const ALL: &[(Self, &str)];

    fn name(self) -> &'static str;
}

macro_rules! keywords {
    ($($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal $(| $alias:literal)*,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type {
            $($(#[$variant_doc])* $variant),*
        }

        impl Keyword for $type {
            const ALL: &[(Self, &str)] = &[$((Self::$variant, $name),)* $($((Self::$variant, $alias),)*)*];

            fn name(self) -> &'static str {
                Self::ALL[self as usize].1
            }
        }
    )*};
}

keywords! {
    /// How a file lists its entries.
    Format {
        /// Some, each with its row and column.
        Coordinate = "coordinate",
        /// All, column after column.
        Array = "array",
    }

    /// What a file's entries are.
    Field {
        /// Real numbers. SciPy's `double` reads as this too.
        Real = "real" | "double",
        /// Integers. SciPy's `unsigned-integer` reads as this too.
        Integer = "integer" | "unsigned-integer",
        /// Real and imaginary parts.
        Complex = "complex",
        /// Positions alone, which read as ones.
        Pattern = "pattern",
    }

    /// How the entries above the diagonal follow from those below it.
    Symmetry {
        /// They do not: all are listed.
        General = "general",
        /// They are equal.
        Symmetric = "symmetric",
        /// They are negated, and the diagonal is zero.
        SkewSymmetric = "skew-symmetric",
        /// They are conjugated, and the diagonal is real.
        Hermitian = "hermitian",
    }
}

impl Symmetry {
    /// The entry across the diagonal from `value`.
    pub(super) fn mirror<T: Element>(self, value: T) -> Option<T> {
        match self {
            Self::General => None,
            Self::Symmetric => Some(value),
            Self::SkewSymmetric => Some(-value),
            Self::Hermitian => Some(value.conjugate()),
        }
    }

    /// The first row of a column that a file lists.
    pub(super) fn first_row(self, column: usize) -> usize {
        match self {
            Self::General => 0,
            Self::Symmetric | Self::Hermitian => column,
            Self::SkewSymmetric => column + 1,
        }
    }

    /// The positions that an `array` file lists, in its order.
    pub(super) fn positions(
        self,
        rows: usize,
        columns: usize,
    ) -> impl Iterator<Item = (usize, usize)> {
        (0..if rows == 0 { 0 } else { columns })
            .flat_map(move |column| (self.first_row(column)..rows).map(move |row| (row, column)))
    }
}
