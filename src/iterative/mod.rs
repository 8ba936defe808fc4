//! Krylov methods, on a dense matrix, a sparse one or a closure.
//!
//! `Ok` means that the residual `|b - A x| / |b|` meets the tolerance: in exact arithmetic for a
//! matrix, and with room for the rounding of a matrix product for a closure. An `Err` says why the
//! run stopped and carries the best iterate. Every method panics if the shapes do not fit.
//!
//! ```
//! use multiword::iterative::{Options, cg};
//! use multiword::{Qd, prelude::*};
//! use ndarray::{Array1, Array2};
//!
//! let a = Array2::from_shape_fn((12, 12), |(i, j)| Qd::from(i + j + 1).recip());
//! let b = a.matmul(&Array1::ones(12));
//! let solution = cg(&a, &b, &Options::default().tolerance(1e-55))?;
//! assert!((solution.x[0] - 1.0).abs() < 1e-35);
//! # Ok::<(), multiword::Error>(())
//! ```

mod bicgstab;
mod cg;
mod driver;
mod exact;
mod gmres;
mod minres;
pub(crate) mod operator;
mod options;
mod outcome;
mod preconditioner;
mod scaled;
mod system;
pub(crate) mod vector;

pub use crate::error::Stop;
pub use operator::Operator;
pub use options::{OptionSet, Options, Progress, Settings};
pub use outcome::{Outcome, Solution, Unconverged};
pub use preconditioner::{Ilu0, Jacobi};
pub use vector::RightHandSide;

use driver::solve;
use options::{Request, Setting};

macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident: $method:ident;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name<B: RightHandSide + ?Sized>(
            a: &(impl Operator<B::View> + ?Sized),
            b: &B,
            options: &OptionSet<impl Setting<B::Owned>>,
        ) -> Outcome<B::Owned> {
            solve::<$name::$method<_>, _>(stringify!($name), a, b.working_copy(), Request::new(options))
        }
    )*};
}

methods! {
    /// Conjugate gradients, for a symmetric or Hermitian positive definite matrix and preconditioner.
    cg: Cg;
    /// Minimal residuals, for a symmetric or Hermitian matrix and a positive definite preconditioner.
    minres: Minres;
    /// Stabilised biconjugate gradients, for any square matrix.
    bicgstab: Bicgstab;
    /// Restarted generalised minimal residuals, for any square matrix.
    gmres: Gmres;
}
