//! Factorizations in place on views, as LAPACK's computational routines.
//!
//! They neither scale, check nor copy the matrix: its entries must be finite, and far enough from
//! overflow and underflow. [`dense`](crate::dense) does all that above them, and suits most programs.
//! Any layout gives the same bits. Every routine panics if the shapes do not fit.
//!
//! ```
//! use multiword::Dd;
//! use multiword::lapack::{self, Transpose};
//! use ndarray::array;
//!
//! let (mut a, mut b) = (array![[0, 2], [4, 1]].mapv(Dd::from), array![[2], [9]].mapv(Dd::from));
//! let mut pivots = [0; 2];
//! lapack::lu(&mut a, &mut pivots)?;
//! lapack::lu_solve(Transpose::No, &a, &pivots, &mut b);
//! assert_eq!(b, array![[2], [1]].mapv(Dd::from));
//! # Ok::<(), multiword::Error>(())
//! ```

mod bidiagonal;
pub(crate) mod bisection;
mod cholesky;
mod delayed;
pub(crate) mod divide_conquer;
pub(crate) mod householder;
mod inverse_iteration;
pub(crate) mod jacobi;
mod ldl;
mod lu;
pub(crate) mod norm_estimate;
mod pencil;
mod pivots;
mod product;
mod qr;
mod qz;
pub(crate) mod rank_revealing;
mod rotations;
pub(crate) mod schur;
mod triangular;
pub(crate) mod tridiagonal;

pub use bidiagonal::{bidiagonal_svd, bidiagonalize};
pub use cholesky::{cholesky, cholesky_partial, cholesky_solve};
pub use householder::apply_q;
pub use ldl::{ldl, ldl_partial, ldl_solve};
pub use lu::{lu, lu_partial, lu_rook, lu_solve};
pub use pencil::reduce_pencil;
pub use pivots::{exchange_rows, permutation, restore_rows};
pub use qr::{qr, qr_pivoted};
pub use qz::{hessenberg_triangular, qz, qz_eigenvalues, qz_vectors};
pub use schur::vectors::Ratio;
pub use schur::{Balance, Balancing, balance, hessenberg, hessenberg_eigenvalues, hessenberg_q};
pub use schur::{reorder_schur, schur, schur_eigenvalues, schur_vectors, solve_sylvester};
pub use triangular::{Transpose, solve_triangular};
pub use tridiagonal::{tridiagonal_eigen, tridiagonalize};

pub(crate) use lu::solve_factors;
pub(crate) use product::{factorization_work, multiply, product};
