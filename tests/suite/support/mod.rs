//! What the tests share: the oracle, seeded inputs, views and back ends.

mod exact;
pub mod functions;
pub mod matrices;
pub mod sums;

pub use exact::Exact;
pub use fastrand::Rng;

use multiword::internals::{Backend, Ieee};
use multiword::{Element, MultiWord, Real, Word};
use ndarray::{Array, Array2, ArrayRef, ArrayRef2, Dimension, ShapeBuilder, s};

/// Makes a test of a generic function for each listed type.
macro_rules! for_types {
    ($name:ident: $($label:ident = $type:ty),*) => {
        mod $name {
            $(#[test]
            fn $label() {
                super::$name::<$type>();
            })*
        }
    };
}

/// Makes a test of a function `<W, K>` for each of the six types.
macro_rules! for_words {
    ($($name:ident),*) => {$(
        mod $name {
            for_words!(@each $name: dd f64 2, td f64 3, qd f64 4, ds f32 2, ts f32 3, qs f32 4);
        }
    )*};
    (@each $name:ident: $($label:ident $word:ident $k:literal),*) => {$(
        #[test]
        fn $label() {
            super::$name::<$word, $k>();
        }
    )*};
}

/// Makes a test of a function `<T>` for each of the six types, and any others listed.
macro_rules! for_six {
    ($name:ident $(, $label:ident = $type:ty)*) => {
        for_types!($name: dd = multiword::Dd, td = multiword::Td, qd = multiword::Qd,
            ds = multiword::Ds, ts = multiword::Ts, qs = multiword::Qs $(, $label = $type)*);
    };
}

/// Makes tests of functions `<T>` for a sample of the element types.
macro_rules! for_elements {
    ($($name:ident),*) => {$(
        for_types!($name: double = f64, dd = multiword::Dd, qd = multiword::Qd, qs = multiword::Qs, complex_dd = num_complex::Complex<multiword::Dd>);
    )*};
}

/// A real type, seen through its words.
pub trait Tested: Real {
    const WORDS: usize;
    const WORD_BITS: i32;
    const TOP: i32;
    const BITS: i32 = Self::WORD_BITS * Self::WORDS as i32;
    /// The exponent of the smallest subnormal.
    const BOTTOM: i32 = 2 - Self::TOP - Self::WORD_BITS;

    fn to_words(self) -> Vec<f64>;
    fn of_words(words: &[f64]) -> Self;

    fn exact(self) -> Exact {
        self.to_words().into_iter().map(Exact::float).sum()
    }

    fn is_normalised(self) -> bool {
        let sum = |x: f64, y: f64| {
            if Self::WORD_BITS == 24 { f64::from(x as f32 + y as f32) } else { x + y }
        };
        self.is_nan() || self.to_words().windows(2).all(|pair| sum(pair[0], pair[1]) == pair[0])
    }

    /// The error in units of `u^K` times `scale`, forgiving a few smallest subnormals. It is infinite
    /// if the number is not finite or not normalised.
    fn error_against(self, expected: &Exact, scale: &Exact) -> f64 {
        if !(self.is_finite() && self.is_normalised()) {
            return f64::INFINITY;
        }
        let unit = &scale.abs().shifted(-Self::BITS as isize)
            + &Exact::integer(1).shifted(Self::BOTTOM as isize);
        (&self.exact() - expected).abs().over_to(&unit, 60).to_f64()
    }

    fn relative_error(self, expected: &Exact) -> f64 {
        self.error_against(expected, expected)
    }

    fn two_to(exponent: i32) -> Self {
        Self::from_double(Exact::integer(1).shifted(exponent as isize).to_f64())
    }

    /// Uniform between -1 and 1, with every word in use.
    fn uniform(rng: &mut Rng) -> Self {
        let mut words = vec![2.0 * rng.f64() - 1.0];
        while words.len() < Self::WORDS {
            words.push(words[words.len() - 1] * (rng.f64() - 0.5) * 2f64.powi(-Self::WORD_BITS));
        }
        Self::of_words(&words)
    }

    /// Near 1 in size, with the words that strain a network: ties, gaps, zeros, runs of ones.
    fn awkward(rng: &mut Rng) -> Self {
        let (mut words, mut exponent) = (Vec::new(), rng.i32(-3..3));
        let last_place = 2f64.powi(1 - Self::WORD_BITS);
        for _ in 0..Self::WORDS {
            let significand = match rng.u8(..10) {
                0 => 1.0,
                1 => 2.0 - last_place * f64::from(rng.u8(1..4)),
                2 => 1.0 + last_place * f64::from(rng.u8(1..4)),
                3 => 1.0 + rng.f64() / 16.0,
                4 if !words.is_empty() => 2.0,
                _ => 1.0 + rng.f64(),
            };
            words.push(significand * 2f64.powi(exponent) * if rng.bool() { 1.0 } else { -1.0 });
            exponent -= Self::WORD_BITS
                + 1
                + if rng.u8(..4) == 0 { rng.i32(..).rem_euclid(Self::WORD_BITS) } else { 0 };
            if rng.u8(..16) == 0 {
                break;
            }
        }
        Self::of_words(&words)
    }
}

impl<W: Word, const K: usize> Tested for MultiWord<W, K>
where
    Self: Real,
{
    const WORDS: usize = K;
    const WORD_BITS: i32 = W::PRECISION;
    const TOP: i32 = W::MAX_EXPONENT;

    fn to_words(self) -> Vec<f64> {
        self.words().map(Ieee::widen).to_vec()
    }

    fn of_words(words: &[f64]) -> Self {
        Self::from_words(std::array::from_fn(|i| W::narrow(words.get(i).copied().unwrap_or(0.0))))
    }
}

macro_rules! floats {
    ($($float:ident),*) => {$(
        impl Tested for $float {
            const WORDS: usize = 1;
            const WORD_BITS: i32 = $float::PRECISION;
            const TOP: i32 = $float::MAX_EXPONENT;

            fn to_words(self) -> Vec<f64> {
                vec![self.widen()]
            }

            fn of_words(words: &[f64]) -> Self {
                Self::narrow(words[0])
            }
        }
    )*};
}

floats!(f32, f64);

/// A real or complex type whose parts can be checked.
pub trait Checked: Element<Real: Tested> {}
impl<T: Element<Real: Tested>> Checked for T {}

pub fn number<T: Element>(value: impl Into<f64>) -> T {
    T::from_double(value.into())
}

pub fn entry<T: Checked>(rng: &mut Rng) -> T {
    T::from_parts(Tested::uniform(rng), Tested::uniform(rng))
}

pub fn random<T: Checked, D: Dimension>(
    rng: &mut Rng,
    shape: impl ShapeBuilder<Dim = D>,
) -> Array<T, D> {
    Array::from_shape_simple_fn(shape, || entry(rng))
}

pub fn adjoint<T: Element>(a: &ArrayRef2<T>) -> Array2<T> {
    a.t().mapv(T::conjugate)
}

/// The bits of every word, with all NaNs alike.
pub fn bits<'a, T: Checked>(values: impl IntoIterator<Item = &'a T>) -> Vec<u64> {
    let parts = values.into_iter().flat_map(|x| [x.real_part(), x.imaginary_part()]);
    parts
        .flat_map(|x| if num_traits::Float::is_nan(x) { vec![f64::NAN] } else { x.to_words() })
        .map(f64::to_bits)
        .collect()
}

#[track_caller]
pub fn assert_same_bits<T: Checked, D: Dimension>(
    x: &ArrayRef<T, D>,
    y: &ArrayRef<T, D>,
    context: &str,
) {
    assert!(x.shape() == y.shape() && bits(x) == bits(y), "the bits differ: {context}");
}

pub const LAYOUTS: usize = 5;

/// The same matrix, laid out by rows, by columns, reversed, with gaps, or with padded rows.
pub fn laid_out<T: Clone + Default>(a: &ArrayRef2<T>, layout: usize) -> Array2<T> {
    let (m, n) = a.dim();
    let mut copy = match layout % LAYOUTS {
        0 => Array2::default((m, n)),
        1 => Array2::default((m, n).f()),
        2 => Array2::default((m, n)).slice_move(s![..;-1, ..;-1]),
        3 => Array2::default((2 * m, 3 * n)).slice_move(s![..;2, ..;3]),
        _ => Array2::default((m, n + 3)).slice_move(s![.., 2..n + 2]),
    };
    copy.assign(a);
    copy
}

pub fn on_threads<R: Send>(threads: usize, body: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(body)
}

/// The result of `compute`, which must have the same bits on every back end and any number of threads.
#[track_caller]
pub fn everywhere<T: Checked, D: Dimension>(
    compute: impl Fn() -> Array<T, D> + Sync,
) -> Array<T, D> {
    let first = on_threads(1, &compute);
    for (backend, threads) in Backend::available().iter().zip([7, 2, 3]) {
        assert_same_bits(
            &first,
            &on_threads(threads, || backend.install(&compute)),
            backend.name(),
        );
    }
    first
}

/// The message of the panic that `body` must raise.
pub fn panic_message<R>(body: impl FnOnce() -> R) -> String {
    let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(body))
        .err()
        .expect("it should panic");
    *payload.downcast().expect("a formatted message")
}
