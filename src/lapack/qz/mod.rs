//! The generalized Schur form of a pencil `A - λ B`, by Moler and Stewart's QZ method.

mod iteration;
mod pencil;
mod reduction;
mod spectrum;

pub use iteration::qz;
pub use reduction::hessenberg_triangular;
pub use spectrum::{qz_eigenvalues, qz_vectors};
