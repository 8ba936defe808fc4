//! From whole arrays to kernels: layouts, gathering, tiles, blocks and threads.
//!
//! Nothing here is generic over the element type. A driver takes [views](crate::view) and the
//! type's [`Table`](crate::kernel::Table), so it compiles once.

mod blocks;
pub mod map;
mod product;
pub mod reduce;
mod rescue;
pub mod rows;
pub mod scaled;
pub mod sizes;
pub mod threads;
pub mod tiles;
mod update;

pub use product::{Conjugate, Factor, Gemm};
pub use tiles::TileSize;
pub use update::{Scalar, Update};
