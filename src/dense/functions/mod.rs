//! Functions of a matrix.

mod exp;
mod form;
mod log;
mod series;
mod sqrt;

pub use exp::expm;
pub use log::logm;
pub use sqrt::sqrtm;
