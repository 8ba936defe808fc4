//! What this crate's own tests and benchmarks reach for. None of it is public interface.

pub use crate::arith::{Arith, Backend, Ieee, Plain, Select, Simd, Task, tape};
pub use crate::driver::threads::{FORKS, join};
pub use crate::gemm::Route;
pub use crate::kernel::microkernel::{Fused, Microkernel};
pub use crate::kernel::{gemm::packed, integer, map, pack::Lines};
pub use crate::math::{arithmetic, elementary::tables, exact::fma_exact, words::settle};

use crate::driver::Gemm;
use crate::element::Real;
use crate::gemm::{direct, residue};
use crate::kernel::gemm::GemmKernel;
use crate::view::{View, ViewMut};
use ndarray::ArrayRef2;

/// The route that a real product of this shape takes.
pub fn route<T: Real>(shape: (usize, usize, usize)) -> Route {
    Route::choose(T::table(), shape)
}

/// A way to multiply that the library would not choose by itself.
#[derive(Clone, Copy)]
pub enum Forced {
    /// The fused kernel, or another in its place.
    Fused(Option<GemmKernel>),
    Residues,
    /// Residues without their guard, for a product of one block.
    UnguardedResidues,
}

/// `C = A B`, for matrices that are not empty.
pub fn multiply<T: Real>(way: Forced, a: &ArrayRef2<T>, b: &ArrayRef2<T>, c: &mut ArrayRef2<T>) {
    let mut table = *T::table();
    if let Forced::Fused(Some(kernel)) = way {
        table.kernels.fused_gemm = kernel;
    }
    let product = Gemm::new(&table, View::of(a), View::of(b), ViewMut::of(c));
    match way {
        Forced::Fused(_) => direct::multiply(Route::Fused, product.oriented().expect("not empty")),
        Forced::Residues => residue::multiply(product),
        Forced::UnguardedResidues if table.format.words == 3 => residue::unguarded::<3>(product),
        Forced::UnguardedResidues => residue::unguarded::<4>(product),
    }
}

pub mod network {
    pub use crate::network::*;
}

#[cfg(feature = "cuda")]
pub mod cuda {
    pub use crate::cuda::driver::{Arguments, Driver, Memory, Module};
    pub use crate::cuda::nvidia::{Nvidia, compile};
    pub use crate::cuda::source::{THREADS, module};
}
