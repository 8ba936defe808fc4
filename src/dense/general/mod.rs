//! Eigenproblems of matrices and pencils with no symmetry.

pub mod balanced;
mod eig;
mod generalized;
pub mod packed;
mod refine;
mod roots;
mod schur;

pub use eig::{Eig, TwoSidedEig, eig, eig_two_sided, eigvals};
pub use generalized::eig_generalized;
pub use roots::roots;
pub use schur::{Schur, schur};
