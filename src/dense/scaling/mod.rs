//! Scaling by powers of two, which changes no digit.

mod range;

pub use range::{Range, Scaled, shift_all, solve_in_range};
