//! Matrices whose entries are so many bytes, of no particular type.
//!
//! Gathering, tiling and threading need nothing more, so they compile once for all element types.

mod buffer;
mod raw;
mod triangle;

pub use buffer::Buffer;
pub use raw::{Batch, Order, View, ViewMut};
pub use triangle::{Trapezoid, Triangle};
