//! The paper's comparison: each variant of the multiply-add in the same driver and kernel.

use super::variants::{Composed, Exact, First, Full, Using, Variant};
use super::{Job, random};
use bytemuck::{bytes_of, cast_slice, cast_slice_mut};
use multiword::internals::map::{Source, apply};
use multiword::internals::{Forced, multiply, packed};
use multiword::{Dd, Ds, Qd, Qs, Real, Td, Ts, Word, blas, vector};
use ndarray::{Array1, Array2};

pub const ROUTINES: [&str; 5] = ["axpy", "gemv", "gemm", "div", "sqrt"];
pub const VARIANTS: [&str; 5] = ["composed", "first version", "full", "exact", "library"];

/// A type's name, and its jobs by variant and routine.
pub type Comparison = (&'static str, [[Job; 5]; 5]);

pub fn comparisons() -> [Comparison; 6] {
    [
        ("Dd", all::<Dd, f64, 2>()),
        ("Td", all::<Td, f64, 3>()),
        ("Qd", all::<Qd, f64, 4>()),
        ("Ds", all::<Ds, f32, 2>()),
        ("Ts", all::<Ts, f32, 3>()),
        ("Qs", all::<Qs, f32, 4>()),
    ]
}

const LEN: usize = 1024;
const ORDER: usize = 128;

fn all<T: Real, W: Word, const K: usize>() -> [[Job; 5]; 5] {
    [
        variant::<Composed, T, W, K>(),
        variant::<First, T, W, K>(),
        variant::<Full, T, W, K>(),
        variant::<Exact, T, W, K>(),
        library::<T>(),
    ]
}

fn variant<V: Variant, T: Real, W: Word, const K: usize>() -> [Job; 5] {
    use Source::{Output, Slice, Value};
    fn slice<T: Real>(x: &Array1<T>) -> Source<'_> {
        Slice(cast_slice(x.as_slice().expect("contiguous")))
    }
    fn out<T: Real>(z: &mut Array1<T>) -> &mut [u8] {
        cast_slice_mut(z.as_slice_mut().expect("contiguous"))
    }
    let using = Using::<V>::default();
    let [gemv, gemm] = products::<T>(Forced::Fused(Some(packed::<Using<V>, W, K, K>)));
    [
        entrywise::<T>(move |x, y, z| {
            apply::<_, W, K, 3>(using, &[Value(bytes_of(&y[0])), slice(x), Output], out(z))
        }),
        gemv,
        gemm,
        entrywise::<T>(move |x, y, z| apply::<_, W, K, 2>(using, &[slice(x), slice(y)], out(z))),
        entrywise::<T>(move |x, _, z| apply::<_, W, K, 1>(using, &[slice(x)], out(z))),
    ]
}

/// What the library ships. Its products here are those of the fused kernel.
fn library<T: Real>() -> [Job; 5] {
    let [gemv, gemm] = products::<T>(Forced::Fused(None));
    [
        entrywise::<T>(|x, y, z| blas::axpy(y[0], x, z)),
        gemv,
        gemm,
        entrywise::<T>(|x, y, z| vector::div(x, y, z)),
        entrywise::<T>(|x, _, z| vector::sqrt(x, z)),
    ]
}

fn entrywise<T: Real>(
    run: impl Fn(&Array1<T>, &Array1<T>, &mut Array1<T>) + Send + 'static,
) -> Job {
    let (x, y, mut z) = (random(LEN).mapv(T::abs), random(LEN), random(LEN));
    Job::new(LEN, move || run(&x, &y, &mut z))
}

fn products<T: Real>(way: Forced) -> [Job; 2] {
    [1, ORDER].map(|n| forced::<T>(way, ORDER, n))
}

/// A square matrix of order `m` times `n` columns.
pub fn forced<T: Real>(way: Forced, m: usize, n: usize) -> Job {
    let (a, b, mut c): (Array2<T>, _, _) = (random((m, m)), random((m, n)), random((m, n)));
    Job::new(m * m * n, move || multiply(way, &a, &b, &mut c))
}
