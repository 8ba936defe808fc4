//! A short array of real numbers that formulas treat as one number.
//!
//! Each operation is one call of a real kernel. The number of words is data, so a formula compiles
//! once for all types and instruction sets, and takes a guard word by changing that number.

use crate::kernel::composite::Reals;
use crate::math::constants::Wide;

/// Evaluates `$body` with the number of words as the constant `$K`, so that copies unroll.
macro_rules! with_constant {
    ($K:ident = $words:expr, $body:expr) => {
        with_constant!($K = $words, $body, [2, 3, 4, 5])
    };
    ($K:ident = $words:expr, $body:expr, [$($count:literal),*]) => {
        match $words {
            $($count => {
                const $K: usize = $count;
                $body
            })*
            words => unreachable!("no formula takes this step in {words} words"),
        }
    };
}

mod arena;
mod arithmetic;
mod mask;

pub use arena::Arena;
pub use mask::Mask;

/// Up to [`CHUNK`](super::CHUNK) normalised numbers of two to five words. A place in it is called a lane.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    arena: &'a Arena<'a>,
    data: &'a [f64],
    len: usize,
    words: usize,
}

impl<'a> Batch<'a> {
    pub fn arena(self) -> &'a Arena<'a> {
        self.arena
    }

    pub fn len(self) -> usize {
        self.len
    }

    #[inline]
    pub fn lane(self, lane: usize) -> &'a [f64] {
        &self.data[lane * self.words..][..self.words]
    }

    /// A lane's leading word.
    #[inline]
    pub fn leading(self, lane: usize) -> f64 {
        self.data[lane * self.words]
    }

    /// The lanes whose words all meet `predicate`, as nearly all are expected to.
    #[inline]
    pub fn test_words(self, predicate: impl Fn(f64) -> bool) -> Mask {
        let holds = |words: &[f64]| words.iter().fold(true, |all, &word| all & predicate(word));
        if holds(self.data) {
            return Mask::full(self.len);
        }
        Mask::new(self.data.chunks_exact(self.words).map(holds))
    }

    /// Each lane's leading word.
    #[inline]
    pub fn leading_words(self) -> impl ExactSizeIterator<Item = f64> + 'a {
        (0..self.len).map(move |lane| self.leading(lane))
    }

    /// The words of all the numbers.
    pub fn data(self) -> &'a [f64] {
        self.data
    }

    /// Writes complex numbers with these parts.
    #[inline(never)]
    pub fn store_parts((real, imaginary): (Self, Self), to: &mut [f64]) {
        with_constant!(
            K = real.words,
            {
                let numbers = to.as_chunks_mut::<K>().0.as_chunks_mut::<2>().0;
                let parts = real.data.as_chunks().0.iter().zip(imaginary.data.as_chunks().0);
                parts.zip(numbers).for_each(|((&x, &y), z)| *z = [x, y]);
            },
            [2, 3, 4]
        );
    }

    /// A batch of this shape, whose words `write` must all set.
    #[inline]
    fn build(self, write: impl FnOnce(&mut [f64])) -> Self {
        let data = self.arena.allocate(self.len * self.words);
        write(data);
        Self { data, ..self }
    }

    /// A batch of this shape, whose lanes are single words.
    #[inline(never)]
    pub fn singles(self, values: &[f64]) -> Self {
        self.build(|data| {
            with_constant!(K = self.words, {
                for (number, &value) in data.as_chunks_mut::<K>().0.iter_mut().zip(values) {
                    *number = [0.0; K];
                    number[0] = value;
                }
            });
        })
    }

    /// `function` of each lane's leading word.
    #[inline]
    pub fn map_leading(self, function: impl Fn(f64) -> f64) -> &'a [f64] {
        let values = self.arena.allocate(self.len);
        values.iter_mut().zip(self.leading_words()).for_each(|(value, x)| *value = function(x));
        values
    }

    /// Flips the sign of each lane whose entry of `signs` has its sign bit set.
    #[inline]
    pub fn times_signs(self, signs: impl Iterator<Item = f64>) -> Self {
        self.build(|data| {
            with_constant!(K = self.words, {
                let numbers =
                    data.as_chunks_mut::<K>().0.iter_mut().zip(self.data.as_chunks::<K>().0);
                for ((to, from), sign) in numbers.zip(signs) {
                    *to = flipped(*from, sign.to_bits());
                }
            });
        })
    }

    /// A batch of this shape, with `value` in each lane.
    pub fn repeat(self, value: &Wide) -> Self {
        self.arena.gather(self.words, std::iter::repeat_n(&value[..], self.len))
    }

    /// A copy in which the lanes of `mask`, which are few, are replaced.
    pub fn patch(self, mask: &Mask, replacement: &dyn Fn(usize) -> Wide) -> Self {
        if !mask.any() {
            return self;
        }
        self.build(|data| {
            data.copy_from_slice(self.data);
            for lane in (0..self.len).filter(|&lane| mask.get(lane)) {
                data[lane * self.words..][..self.words]
                    .copy_from_slice(&replacement(lane)[..self.words]);
            }
        })
    }

    /// The lanes of `mask`, as a shorter batch.
    pub fn subset(self, mask: &Mask) -> Self {
        if mask.all() {
            return self;
        }
        let (indices, count) = mask.indices();
        self.arena.gather(self.words, indices[..count].iter().map(|&at| self.lane(at.into())))
    }

    /// A copy in which the lanes of `mask` are those of the shorter batch `subset`.
    pub fn replace(self, mask: &Mask, subset: Self) -> Self {
        if subset.len == self.len {
            return subset;
        }
        let (indices, count) = mask.indices();
        self.build(|data| {
            data.copy_from_slice(self.data);
            with_constant!(K = self.words, {
                let (to, from) = (data.as_chunks_mut::<K>().0, subset.data.as_chunks::<K>().0);
                indices[..count].iter().zip(from).for_each(|(&at, &x)| to[usize::from(at)] = x);
            });
        })
    }

    /// `yes` of the lanes of `mask`, and `no` of the others. Each lane pays for its own branch alone.
    pub fn branch(self, mask: &Mask, yes: fn(Self) -> Self, no: fn(Self) -> Self) -> Self {
        if mask.all() {
            return yes(self);
        } else if !mask.any() {
            return no(self);
        }
        let (first, second) = (yes(self.subset(mask)), no(self.subset(&!*mask)));
        self.with_words(first.words).replace(mask, first).replace(&!*mask, second)
    }
}

/// The number, negated if the top bit of `bits` is set.
#[inline(always)]
fn flipped<const K: usize>(number: [f64; K], bits: u64) -> [f64; K] {
    number.map(|word| f64::from_bits(word.to_bits() ^ (bits & 1 << 63)))
}

/// The words of a number, followed by zeros.
pub fn padded(words: &[f64]) -> Wide {
    std::array::from_fn(|word| words.get(word).copied().unwrap_or(0.0))
}
