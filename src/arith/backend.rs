//! The choice of instruction set, and the one place that dispatches to it.

use super::isa::Isa;
use super::twin::Twin;
use super::{Ieee, Plain, Simd};
use std::cell::Cell;
use std::sync::LazyLock;

/// Work for one thread, written once for every instruction set.
pub trait Task<W: Ieee> {
    type Output;

    /// Must be `#[inline(always)]`.
    fn run<A: Simd<Word = W>>(self, a: A) -> Self::Output;
}

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub enum Backend {
    /// Plain Rust.
    Scalar,
    /// AVX2 with FMA.
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    /// AVX-512.
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    /// Arm NEON.
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
}

static AVAILABLE: LazyLock<Vec<Backend>> = LazyLock::new(|| {
    let candidates = [
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V4::try_new().map(Backend::Avx512),
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V3::try_new().map(Backend::Avx2),
        #[cfg(target_arch = "aarch64")]
        pulp::aarch64::Neon::try_new().map(Backend::Neon),
        Some(Backend::Scalar),
    ];
    candidates.into_iter().flatten().collect()
});

thread_local! {
    static CURRENT: Cell<Backend> = Cell::new(Backend::available()[0]);
}

impl Backend {
    /// Every back end of this CPU, the fastest first.
    pub fn available() -> &'static [Self] {
        &AVAILABLE
    }

    /// The back end of this thread's kernels: the fastest, unless another is installed.
    #[inline]
    pub fn current() -> Self {
        CURRENT.get()
    }

    /// Calls `body` with this as the thread's back end. Work that the routines hand to other
    /// threads takes it along.
    pub fn install<R>(self, body: impl FnOnce() -> R) -> R {
        struct Restore(Backend);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0);
            }
        }
        let _restore = Restore(CURRENT.replace(self));
        body()
    }

    /// The instruction set's usual name.
    #[cfg(feature = "internals")]
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "NEON",
        }
    }

    /// The [`Simd::WIDTH`] that tasks run at.
    pub fn width<W: Ieee>(self) -> usize {
        struct Width;
        impl<W: Ieee> Task<W> for Width {
            type Output = usize;

            #[inline(always)]
            fn run<A: Simd<Word = W>>(self, _: A) -> usize {
                A::WIDTH
            }
        }
        self.run::<W, _>(Width)
    }

    /// Calls `body`, which must be `#[inline(always)]`, so that the compiler may vectorise its loops.
    #[inline(always)]
    pub fn enable<R>(self, body: impl FnOnce() -> R) -> R {
        struct Body<F>(F);
        impl<R, F: FnOnce() -> R> Task<f64> for Body<F> {
            type Output = R;

            #[inline(always)]
            fn run<A: Simd<Word = f64>>(self, _: A) -> R {
                self.0()
            }
        }
        self.run(Body(body))
    }

    /// Runs `task` on pairs of registers.
    #[inline(always)]
    pub fn run<W: Ieee, T: Task<W>>(self, task: T) -> T::Output {
        match self {
            Self::Scalar => task.run(Plain::default()),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(isa) => run_on(isa, task),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(isa) => run_on(isa, task),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(isa) => run_on(isa, task),
        }
    }
}

#[inline(always)]
fn run_on<I: Isa, W: Ieee, T: Task<W>>(isa: I, task: T) -> T::Output {
    isa.enable(
        #[inline(always)]
        || task.run(Twin::new(W::lanes(isa))),
    )
}
