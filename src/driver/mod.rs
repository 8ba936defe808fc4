//! Vector routines on any view: this layer splits them over threads and gathers strided operands.

pub mod map;
pub mod reduce;
pub mod threads;
