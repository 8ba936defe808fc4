//! The GPU's rates: `cargo bench --features cuda --bench cuda`.
#![allow(unsafe_code)]

mod common;

use common::random;
use common::variants::{Composed, Variant};
use multiword::cuda::{self, Device, Number};
use multiword::internals::cuda::{Driver, Memory, Module, Nvidia, module};
use multiword::{Dd, Ds, Qd, Qs, Result, Td, Ts, Word};
use std::time::Instant;

/// A GPU that compiles this source, whatever it is given.
struct Substituted(Nvidia, String);

// SAFETY: the source is the library's own with another multiply-add, so it touches the same memory.
unsafe impl Driver for Substituted {
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        self.0.allocate(bytes)
    }
    fn compile(&self, _: &str) -> Result<Box<dyn Module>> {
        self.0.compile(&self.1)
    }
    fn synchronize(&self) -> Result<()> {
        self.0.synchronize()
    }
}

/// The least of five runs. The first also compiles.
fn seconds(device: &Device, mut run: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..5).try_fold(f64::INFINITY, |least, _| {
        let start = Instant::now();
        run().and_then(|()| device.synchronize()).map(|()| least.min(start.elapsed().as_secs_f64()))
    })
}

fn row<T: Number, W: Word, const K: usize>(name: &str) -> Result<()> {
    const N: usize = 4096;
    let (host, device) = (random::<T, _>((N, N)), Device::open(0)?);
    let baseline =
        module::<W, K, K>("WORDS", Some(|a, sums, x, y| Composed::mul_add(a, x, y, sums)));
    let rate = |device: &Device| {
        let (a, mut c) = (device.upload(&host)?, device.zeros((N, N))?);
        seconds(device, || cuda::gemm(T::one(), &a, &a, T::zero(), &mut c))
            .map(|time| (N * N * N) as f64 / time / 1e12)
    };
    let (ours, composed) =
        (rate(&device)?, rate(&Device::on(Box::new(Substituted(Nvidia::open(0)?, baseline)))?)?);
    let (x, mut y) = (device.upload(&host)?, device.upload(&host)?);
    let bandwidth = (3 * N * N * size_of::<T>()) as f64
        / seconds(&device, || cuda::axpy(T::PI(), &x, &mut y))?
        / 1e9;
    println!("| {name} | {ours:.3} | {composed:.3} | {:.2} | {bandwidth:.0} |", ours / composed);
    Ok(())
}

fn main() -> Result<()> {
    Device::open(0)?;
    println!(
        "| n = 4096 | GEMM, T multiply-adds a second | composed | ratio | axpy, GB/s |\n|---|---|---|---|---|"
    );
    row::<Dd, f64, 2>("Dd")?;
    row::<Td, f64, 3>("Td")?;
    row::<Qd, f64, 4>("Qd")?;
    row::<Ds, f32, 2>("Ds")?;
    row::<Ts, f32, 3>("Ts")?;
    row::<Qs, f32, 4>("Qs")
}
