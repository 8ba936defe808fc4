//! Dense factorizations and solvers. The methods that make them are in [`Linalg`](crate::prelude::Linalg).
//!
//! This layer owns the copy, scales it once, calls [`lapack`](crate::lapack), checks the answer and
//! names the error. Every view gives the same bits. A right-hand side is a vector, or a matrix of them
//! side by side.

mod cholesky;
mod copy;
mod definite_pencil;
mod determinant;
mod eigen;
mod functions;
mod general;
mod graded;
mod grading;
mod ldl;
mod least_squares;
mod lu;
pub(crate) mod mixed;
mod norm;
mod operand;
mod qr;
mod residual;
mod scaling;
mod square;
mod substitution;
mod svd;
mod tridiagonal;

pub use crate::lapack::Transpose;
pub use cholesky::Cholesky;
pub use determinant::LogDeterminant;
pub use eigen::Eigh;
pub use general::{Eig, Schur, TwoSidedEig, roots};
pub use ldl::{Inertia, Ldl};
pub use least_squares::{Cutoff, LeastSquares};
pub use lu::Lu;
pub use norm::Norm;
pub use operand::Columns;
pub use qr::Qr;
pub use square::Condition;
pub use svd::Svd;
pub use tridiagonal::{eigh_tridiagonal, eigvalsh_tridiagonal};

pub(crate) use definite_pencil::eigh_generalized;
pub(crate) use eigen::{Wanted, eigh};
pub(crate) use functions::{expm, logm, sqrtm};
pub(crate) use general::{eig, eig_generalized, eig_two_sided, eigvals, schur};
pub(crate) use least_squares::{least_squares, null_space, pseudo_inverse, rank};
pub(crate) use norm::norm;
pub(crate) use square::{condition, determinant, inverse, solve, solve_refined};
pub(crate) use svd::svd;
