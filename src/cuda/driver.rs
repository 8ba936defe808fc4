//! What a device has to do. NVIDIA's driver does it, and so does the tests' emulator.
#![allow(unsafe_code)]

use crate::error::Result;

/// The one parameter of every kernel, as in `prelude.cu`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Arguments {
    /// The addresses of A, B and C.
    pub addresses: [u64; 3],
    pub m: u64,
    pub k: u64,
    pub n: u64,
    pub stride: u64,
    /// The bytes of alpha and beta.
    pub scalars: [[u8; 32]; 2],
}

/// A device that runs the kernels.
///
/// # Safety
/// Its modules must run the source that they were compiled from, on the memory that it allocates.
pub unsafe trait Driver: Send + Sync {
    /// Zeroed memory. `bytes` is not zero.
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>>;
    fn compile(&self, source: &str) -> Result<Box<dyn Module>>;
    fn synchronize(&self) -> Result<()>;
}

/// Memory on the device. It is freed only after the kernels that were launched on it.
///
/// # Safety
/// Kernels read and write through `address`. It must point to as many bytes as were allocated,
/// aligned for any number, that nothing else uses until this is dropped.
pub unsafe trait Memory: Send + Sync {
    fn address(&self) -> u64;
    /// Writes its first bytes.
    fn write(&mut self, bytes: &[u8]) -> Result<()>;
    /// Reads its first bytes, once the kernels so far have run.
    fn read(&self, bytes: &mut [u8]) -> Result<()>;
}

pub trait Module: Send + Sync {
    /// Queues a kernel on blocks of [`THREADS`](super::source::THREADS) threads.
    ///
    /// # Safety
    /// The addresses must be of this device's memory, and hold as much as the sizes tell the kernel.
    unsafe fn launch(&self, kernel: &str, blocks: u32, arguments: &Arguments) -> Result<()>;
}
