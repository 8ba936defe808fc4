//! The one error type.

use std::fmt;
use std::num::ParseFloatError;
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
    /// Not even the surest factorization gave a solution that passes its check.
    Unverified {
        /// The least relative change of the entries for which the best solution would be exact.
        backward_error: f64,
    },
    /// The result is beyond the type's range.
    Overflow,
    /// The iteration for eigenvalues or singular values did not settle.
    NoConvergence,
    /// `A - λ B` is singular for every λ, so the pencil has no eigenvalues of its own.
    SingularPencil,
    /// A real Schur form cannot be reordered stably, because two of its blocks have nearly the same values.
    Inseparable {
        /// The place of the value that could not move.
        index: usize,
    },
    /// A real matrix has a negative eigenvalue, so its principal logarithm or square root is complex.
    NegativeEigenvalue {
        /// Which of the two was asked for.
        function: &'static str,
    },
    /// A singular matrix has no logarithm.
    NoLogarithm,
    /// A defective eigenvalue is zero or negative to within rounding, which leaves the function undetermined.
    DefectiveOnBranchCut {
        /// The logarithm or the square root.
        function: &'static str,
    },
    /// Every coefficient of a polynomial is zero.
    ZeroPolynomial,
    /// A Krylov method stopped short of its tolerance.
    Unconverged {
        /// Why it stopped.
        stop: Stop,
        /// The iterations that it took.
        iterations: usize,
        /// The relative residual of its best iterate.
        residual: f64,
    },
    /// `cg` or `minres` stopped because its preconditioner is not positive definite.
    IndefinitePreconditioner {
        /// The iterations that it took.
        iterations: usize,
        /// The relative residual of its best iterate.
        residual: f64,
    },
    /// A preconditioner needs a diagonal entry that is zero or not stored.
    ZeroDiagonal {
        /// The entry's row and column.
        row: usize,
    },
    /// A pivot of an incomplete LU factorization cancelled to zero.
    IluBreakdown {
        /// The pivot's row and column.
        row: usize,
    },
    /// A real type was asked to hold an entry with an imaginary part.
    NotReal {
        /// The entry's row.
        row: usize,
        /// The entry's column.
        column: usize,
    },
    /// Text is not a number. `?` makes this from the error of `str::parse`.
    Parse {
        /// What the parser said.
        source: ParseFloatError,
    },
    /// A file could not be read or written, or memory ran out while it was being read.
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
                "the matrix is not positive definite at this precision: the pivot of column {column} is not positive (`ldl` takes an indefinite matrix)"
            ),
            Self::IllConditioned { condition } => write_ill_conditioned(f, *condition),
            Self::Unverified { backward_error } => write!(
                f,
                "no solution passed its check: the backward error stays at {backward_error:.0e} (the matrix is all but singular; `lstsq` takes any rank, and `lu()` goes on regardless)"
            ),
            Self::SingularPencil => write!(
                f,
                "the pencil is singular at this precision: A - λB is singular for every λ, so any number is an eigenvalue"
            ),
            Self::Inseparable { index } => write!(
                f,
                "eigenvalue {index} is too close to one that it must pass in a real Schur form: use complex entries"
            ),
            Self::NegativeEigenvalue { function } => write!(
                f,
                "the matrix has a negative eigenvalue, so its principal {function} is not real: use complex entries"
            ),
            Self::NoLogarithm => {
                write!(f, "the matrix is singular at this precision, so it has no logarithm")
            }
            Self::DefectiveOnBranchCut { function } => write!(
                f,
                "the matrix has no principal {function} at this precision: a defective eigenvalue is zero or negative"
            ),
            Self::ZeroPolynomial => write!(f, "the polynomial is zero, so every number is a root"),
            Self::Overflow => write!(
                f,
                "the result overflows the type's range (rescale the data: more words add digits, not range)"
            ),
            Self::NoConvergence => {
                write!(f, "the iteration for eigenvalues or singular values did not converge")
            }
            Self::Unconverged { stop, iterations, residual } => {
                write_unconverged(f, *iterations, *residual, stop.explain(*residual))
            }
            Self::IndefinitePreconditioner { iterations, residual } => write_unconverged(
                f,
                *iterations,
                *residual,
                "the preconditioner is not positive definite (`gmres` and `bicgstab` take any preconditioner, and `Jacobi` of a positive diagonal suits every method)",
            ),
            Self::ZeroDiagonal { row } => write!(
                f,
                "the diagonal entry of row {row} is zero or missing, and the preconditioner divides by it (reorder the rows, or build it from a copy with that entry filled in)"
            ),
            Self::IluBreakdown { row } => write!(
                f,
                "the incomplete factorization broke down: the pivot of row {row} cancelled to zero (use `Jacobi`, or factor a copy with a larger diagonal)"
            ),
            Self::NotReal { row, column } => write!(
                f,
                "the matrix is complex: row {row}, column {column} has an imaginary part (use a `Complex` element type)"
            ),
            Self::Parse { source } => write!(f, "the text is not a number: {source}"),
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

fn write_unconverged(
    f: &mut fmt::Formatter,
    iterations: usize,
    residual: f64,
    cause: &str,
) -> fmt::Result {
    write!(
        f,
        "not converged after {iterations} iterations, at a relative residual of {residual:.1e}: {cause}"
    )
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Io { source, .. } => Some(source),
            Self::Parse { source } => Some(source),
            _ => None,
        }
    }
}

impl From<ParseFloatError> for Error {
    fn from(source: ParseFloatError) -> Self {
        Self::Parse { source }
    }
}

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
    /// The solution is too small for the type to hold it to the tolerance.
    Underflow,
}

impl Stop {
    fn cause(self) -> &'static str {
        match self {
            Self::IterationLimit => "the iteration limit was reached",
            Self::Stagnation => "the residual no longer falls",
            Self::NotPositiveDefinite => {
                "the matrix or the preconditioner is not positive definite at this precision"
            }
            Self::NotFinite => {
                "a value is not finite: the input holds NaN or an infinity, or an iterate overflowed"
            }
            Self::Callback => "the callback stopped the run",
            Self::Device => "the device failed",
            Self::Underflow => {
                "the solution underflows the type's range of full precision (scale the right-hand side up)"
            }
        }
    }

    /// The cause, with the remedies that can work for a run that got as far as this residual.
    fn explain(self, residual: f64) -> &'static str {
        match (self, residual) {
            (Self::IterationLimit, _) => {
                "the iteration limit was reached (raise `max_iterations`, or use a preconditioner)"
            }
            // A preconditioner at fault has an error of its own.
            (Self::NotPositiveDefinite, _) => {
                "the matrix is not positive definite at this precision (`minres` takes an indefinite matrix, and `gmres` any)"
            }
            (Self::Stagnation, 1e-3..) => {
                "the residual no longer falls (the matrix may be singular, which `lstsq` takes; if it is not, use a preconditioner or a longer restart)"
            }
            // Only `Qd` gets this far, and no type is wider.
            (Self::Stagnation, ..1e-50) => {
                "the residual no longer falls, as it has reached the level of rounding (loosen the tolerance)"
            }
            (Self::Stagnation, _) => {
                "the residual no longer falls (loosen the tolerance; at the level of rounding a wider type helps, and above it a preconditioner or a longer restart)"
            }
            _ => self.cause(),
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.cause())
    }
}
