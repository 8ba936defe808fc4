//! One thread's work on contiguous or packed data.
//!
//! A kernel is generic over the word `W` and the word count `K`, but its signature is not: it takes
//! bytes and [views](crate::view). So one [`Table`] type describes every element type.

pub mod accumulator;
pub mod composite;
pub mod convert;
pub mod format;
pub mod gemm;
pub mod integer;
pub mod map;
pub mod microkernel;
pub mod native;
pub mod pack;
pub mod reduce;
pub mod reflect;
pub mod scratch;
pub mod slab;
pub mod table;
pub mod tail;

pub use format::{Entry, Format};
pub use table::Table;
