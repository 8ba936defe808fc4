//! Linear algebra with 32, 48 and 64 digits, on [ndarray]'s arrays.
//!
//! [`Dd`], [`Td`] and [`Qd`] are sums of two, three and four `f64`, and stand in for `f64` in any
//! code. [`Ds`], [`Ts`] and [`Qs`] are the same in `f32`. Every routine takes any [`Element`], runs in
//! SIMD, and shares large inputs over the caller's rayon pool.
//!
//! ```
//! use multiword::{Qd, prelude::*};
//! use ndarray::{Array1, Array2};
//!
//! let a = Array2::from_shape_fn((30, 30), |(i, j)| Qd::ONE / Qd::from(i + j + 1));
//! let x = a.solve(&a.matmul(&Array1::<Qd>::ones(30)))?;
//! assert!((x[29] - 1.0).abs() < 1e-18);
//! # Ok::<(), multiword::Error>(())
//! ```
//!
//! Use [`matmul`](prelude::MatMul::matmul), [`blas`] and [`vector`]: ndarray's own `dot`, `sum` and
//! `scaled_add` take one scalar at a time. For fast kernels in a debug build, set `opt-level = 3`
//! and `debug = false` under `[profile.dev.package.multiword]`.
//!
//! A shape that does not fit panics. A failure that depends on the data is an [`Error`]. The package's
//! `docs` folder has the manual, with the error bounds and measured speeds.

// In the order of the layers: each imports only from those before it. The lower ones are visible
// outside the crate only through `internals`, so their plain parts need no documentation.
#[allow(missing_docs)]
mod arith;

#[allow(missing_docs)]
mod network;

#[allow(missing_docs)]
mod math;

#[allow(missing_docs)]
mod view;

#[allow(missing_docs)]
mod kernel;

mod scalar;

#[allow(missing_docs)]
mod driver;

#[allow(missing_docs)]
mod gemm;

mod element;
mod error;
mod shape;

pub mod accurate;
pub mod blas;
pub mod complex;
pub mod vector;

pub mod lapack;

#[cfg(feature = "cuda")]
pub mod cuda;
pub mod dense;
pub mod io;
pub mod iterative;
pub mod sparse;

mod ext;
mod interop;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;

pub use element::{Element, Real, Real64};
pub use error::{Error, Result};
pub use ext::Factors;
pub use kernel::scratch::release_scratch;
pub use scalar::{Dd, Ds, MultiWord, ParseError, Qd, Qs, Td, Ts, Word};
pub use shape::Multiplies;

/// The methods that this crate adds to ndarray's arrays: `use multiword::prelude::*`.
pub mod prelude {
    pub use crate::ext::{Linalg, MatMul};
}

/// The manual's examples, as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/types.md")]
#[doc = include_str!("../docs/accuracy.md")]
#[doc = include_str!("../docs/functions.md")]
#[doc = include_str!("../docs/solvers.md")]
#[doc = include_str!("../docs/hermitian.md")]
#[doc = include_str!("../docs/eigenvalues.md")]
#[doc = include_str!("../docs/iterative.md")]
#[doc = include_str!("../docs/files.md")]
#[doc = include_str!("../docs/migration.md")]
#[cfg_attr(feature = "cuda", doc = include_str!("../docs/cuda.md"))]
mod manual {}
