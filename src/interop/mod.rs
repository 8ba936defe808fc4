//! Traits of other crates, a file for each.

mod approx;
#[cfg(feature = "nalgebra")]
mod nalgebra;
mod ndarray;
mod num_complex;
#[cfg(feature = "rand")]
mod rand;
#[cfg(feature = "serde")]
mod serde;
