//! Dense factorizations and solvers. The methods that make them are in [`Linalg`](crate::prelude::Linalg).
//!
//! This layer owns the copy, scales it once, calls [`lapack`](crate::lapack), checks the answer and
//! names the error. Every view gives the same bits. A right-hand side is a vector, or a matrix of them
//! side by side.

mod cholesky;
mod copy;
mod determinant;
mod eigen;
mod ldl;
mod least_squares;
mod lu;
mod norm;
mod operand;
mod qr;
mod refine;
mod scaling;
mod solve;
mod substitution;
mod svd;

pub use crate::lapack::Transpose;
pub use cholesky::Cholesky;
pub use determinant::LogDeterminant;
pub use eigen::Eigh;
pub use ldl::{Inertia, Ldl};
pub use least_squares::LeastSquares;
pub use lu::Lu;
pub use norm::Norm;
pub use operand::Columns;
pub use qr::Qr;
pub use svd::Svd;

pub(crate) use eigen::{eigenvalues, eigh};
pub(crate) use least_squares::least_squares;
pub(crate) use norm::norm;
pub(crate) use refine::solve_refined;
pub(crate) use solve::{condition, determinant, inverse, log_determinant, solve};
pub(crate) use svd::{singular_values, svd};
