//! The one error type.

use std::fmt;
use std::path::PathBuf;

/// A failure that depends on the data. Rows and columns count from 0, and lines of a file from 1.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The matrix holds an infinity or NaN.
    NotFinite {
        /// The entry's row.
        row: usize,
        /// The entry's column.
        column: usize,
    },
    /// The right-hand side holds an infinity or NaN.
    RightHandSideNotFinite {
        /// The entry's row.
        row: usize,
    },
    /// A pivot is zero.
    Singular {
        /// The pivot's column.
        column: usize,
    },
    /// A pivot of a Cholesky factorization is not positive.
    NotPositiveDefinite {
        /// The pivot's column.
        column: usize,
    },
    /// A routine for Hermitian matrices found a diagonal entry that is plainly not real.
    NotHermitian {
        /// The entry's row and column.
        column: usize,
    },
    /// The matrix is so near a singular one that no digit of the result would be right.
    IllConditioned {
        /// The estimated condition number under the best scaling of rows and columns. From 1e62 up
        /// it is only a lower bound.
        condition: f64,
    },
    /// The result is beyond the type's range.
    Overflow,
    /// The iteration for eigenvalues or singular values did not settle.
    NoConvergence,
    /// A Krylov method stopped short of its tolerance.
    Unconverged {
        /// Why it stopped.
        stop: Stop,
        /// The iterations that it took.
        iterations: usize,
        /// The relative residual of its best iterate.
        residual: f64,
    },
    /// A file could not be read or written.
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// A Matrix Market file is malformed, past a limit, or does not suit the element type.
    BadFile {
        /// The file.
        path: PathBuf,
        /// The line at fault.
        line: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// The matrix cannot be written in the form that was asked for. Nothing was written.
    WrongForm {
        /// What does not fit.
        cause: String,
    },
    /// The GPU, its driver or its compiler is missing or has failed.
    Cuda {
        /// What went wrong.
        cause: String,
    },
}

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotFinite { row, column } => {
                write!(f, "the matrix is not finite: row {row}, column {column} is NaN or infinite")
            }
            Self::RightHandSideNotFinite { row } => {
                write!(f, "the right-hand side is not finite: row {row} is NaN or infinite")
            }
            Self::Singular { column } => write!(
                f,
                "the matrix is singular at this precision: the pivot of column {column} is zero (`lstsq` takes a matrix of any rank)"
            ),
            Self::NotHermitian { column } => write!(
                f,
                "the matrix is not Hermitian: the diagonal entry of column {column} is not real (`solve` and `lu` take a complex symmetric matrix)"
            ),
            Self::NotPositiveDefinite { column } => write!(
                f,
                "the matrix is not positive definite at this precision: the pivot of column {column} is not positive"
            ),
            Self::IllConditioned { condition } => write_ill_conditioned(f, *condition),
            Self::Overflow => write!(f, "the result overflows the type's range"),
            Self::NoConvergence => write!(f, "the QR iteration did not converge"),
            Self::Unconverged { stop, iterations, residual } => write!(
                f,
                "not converged after {iterations} iterations, at a relative residual of {residual:.1e}: {stop}"
            ),
            Self::Io { path, source } => write!(f, "{}: {source}", path.display()),
            Self::BadFile { path, line, cause } => {
                write!(f, "{}, line {line}: {cause}", path.display())
            }
            Self::WrongForm { cause } => write!(f, "cannot write the matrix in this form: {cause}"),
            Self::Cuda { cause } => write!(f, "CUDA: {cause}"),
        }
    }
}

/// The condition number from which not even `Qd` keeps a digit.
pub(crate) const CONDITION_LIMIT: f64 = 1e62;
/// The condition number up to which `solve_refined` gives every bit of an `f64`.
pub(crate) const REFINEMENT_LIMIT: f64 = 1e48;

/// Names only the remedies that work at this condition number.
fn write_ill_conditioned(f: &mut fmt::Formatter, condition: f64) -> fmt::Result {
    let (size, remedy) = match condition {
        ..REFINEMENT_LIMIT => ("about", "use `solve_refined` for `f64` data, or a wider type"),
        ..CONDITION_LIMIT => ("about", "use the wider type `Qd`"),
        _ => ("at least", "`lstsq` takes a matrix of any rank"),
    };
    write!(
        f,
        "the matrix is singular at this precision: however it is scaled, its condition number is {size} {:.0e}, which leaves no digit ({remedy}; `lu()` goes on regardless)",
        condition.min(CONDITION_LIMIT)
    )
}

impl std::error::Error for Error {}

/// Why a Krylov method stopped short of its tolerance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It took all the iterations that it was allowed.
    IterationLimit,
    /// The true residual no longer falls.
    Stagnation,
    /// `cg` found that the matrix, or `cg` or `minres` that the preconditioner, is not positive definite.
    NotPositiveDefinite,
    /// The matrix, the right-hand side or the guess holds an infinity or NaN, or an iterate overflowed.
    NotFinite,
    /// The callback asked it to.
    Callback,
    /// The device that holds the vectors failed.
    Device,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::IterationLimit => "the iteration limit was reached",
            Self::Stagnation => "the residual no longer falls (try a wider type, a preconditioner or a longer restart)",
            Self::NotPositiveDefinite => "the matrix or the preconditioner is not positive definite at this precision",
            Self::NotFinite => "a value is not finite: the input holds NaN or an infinity, or an iterate overflowed",
            Self::Callback => "the callback stopped the run",
            Self::Device => "the device failed",
        })
    }
}
