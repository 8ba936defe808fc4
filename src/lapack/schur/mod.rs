//! The Schur form of a general matrix, and what is computed from it.
//!
//! The form is upper triangular, but for a real matrix it has a 2 by 2 block on the diagonal for each
//! conjugate pair of eigenvalues. Real and complex matrices share every routine.

mod balance;
pub mod block;
mod deflation;
mod hessenberg;
mod iteration;
mod reorder;
mod similarity;
mod sweep;
mod sylvester;
pub mod transform;
pub mod vectors;

pub use balance::{Balance, Balancing, balance};
pub use block::schur_eigenvalues;
pub use hessenberg::{clear_reflectors, hessenberg, hessenberg_q};
pub use iteration::{Progress, hessenberg_eigenvalues, schur};
pub use reorder::reorder_schur;
pub use sweep::first_column;
pub use sylvester::solve_sylvester;
pub use vectors::schur_vectors;
