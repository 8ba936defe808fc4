//! Scaling by powers of two, which changes no digit.

mod balance;
mod equilibrate;
mod graph;
mod range;
mod unbounded;

pub use balance::BlockTriangular;
pub use equilibrate::{Measured, Scaling, Sizes, spread};
pub use range::{Range, Scaled, min_full_exponent, shift_all, solve_in_range};
pub use unbounded::{Unbounded, apply_scaled, bounded, unbounded};
