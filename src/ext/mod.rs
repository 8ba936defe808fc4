//! The extension traits of the prelude.

mod linalg;
mod matmul;

pub use linalg::Linalg;
pub use matmul::{Factors, MatMul};
