//! How a number lies in memory, and the exact steps that need to know no more.

use crate::arith::{Ieee, exp2i, exponent};
use crate::view::{View, ViewMut};
use bytemuck::{Pod, cast_slice, cast_slice_mut, pod_read_unaligned};
use std::ops::{Deref, DerefMut, RangeInclusive};

/// The words of an element type. A complex number is its real part, then its imaginary part.
#[derive(Clone, Copy)]
pub struct Format {
    /// The bytes in a number.
    pub size: usize,
    /// The bytes in a word: 4 or 8.
    pub word_size: usize,
    /// The words in a real number, or in each part of a complex one.
    pub words: usize,
    /// The exponent of the largest finite value.
    pub max_exponent: i32,
    /// The least exponent at which the last word is not subnormal.
    pub full_precision: i32,
}

/// One number of any element type, as its bytes.
#[derive(Clone, Copy)]
pub struct Entry {
    memory: [u64; 8],
    size: usize,
}

impl Entry {
    #[inline]
    pub fn zero(size: usize) -> Self {
        Self { memory: [0; 8], size }
    }

    #[inline]
    pub fn copy_of(bytes: &[u8]) -> Self {
        let mut entry = Self::zero(bytes.len());
        entry.copy_from_slice(bytes);
        entry
    }

    /// The number, or as much of its front as `T` takes.
    #[inline]
    pub fn get<T: Pod>(&self) -> T {
        pod_read_unaligned(&self[..size_of::<T>()])
    }
}

impl Deref for Entry {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &cast_slice(&self.memory)[..self.size]
    }
}

impl DerefMut for Entry {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut cast_slice_mut(&mut self.memory)[..self.size]
    }
}

impl Format {
    pub const fn real<W: Ieee, const K: usize>() -> Self {
        Self {
            size: K * size_of::<W>(),
            word_size: size_of::<W>(),
            words: K,
            max_exponent: W::MAX_EXPONENT,
            full_precision: W::MIN_EXPONENT + W::PRECISION * (K as i32 - 1),
        }
    }

    pub const fn complex(self) -> Self {
        Self { size: 2 * self.size, ..self }
    }

    /// The bytes in a real number, or in each part of a complex one.
    #[inline]
    pub fn part_size(&self) -> usize {
        self.words * self.word_size
    }

    /// The bits in a word's significand.
    #[inline]
    pub fn word_precision(&self) -> i32 {
        if self.word_size == 4 { f32::PRECISION } else { f64::PRECISION }
    }

    /// The first word of `bytes`: of a number, its value to about 7 or 16 digits.
    #[inline(always)]
    pub fn leading(&self, bytes: &[u8]) -> f64 {
        match self.word_size {
            4 => pod_read_unaligned::<f32>(&bytes[..4]).into(),
            _ => pod_read_unaligned(&bytes[..8]),
        }
    }

    #[inline]
    fn set_leading(&self, bytes: &mut [u8], value: f64) {
        match self.word_size {
            4 => bytes[..4].copy_from_slice(&(value as f32).to_ne_bytes()),
            _ => bytes[..8].copy_from_slice(&value.to_ne_bytes()),
        }
    }

    /// The leading word of each part of a number, where a real number's second part is zero.
    #[inline(always)]
    pub fn leading_parts(&self, number: &[u8]) -> [f64; 2] {
        let imaginary = number.get(self.part_size()..).filter(|rest| !rest.is_empty());
        [self.leading(number), imaginary.map_or(0.0, |part| self.leading(part))]
    }

    /// A value that fits one word, as a number.
    pub fn entry(&self, value: f64) -> Entry {
        let mut entry = Entry::zero(self.size);
        self.set_leading(&mut entry, value);
        entry
    }

    /// The value of a number, if it is real and has one word.
    #[inline]
    pub fn as_word(&self, number: &[u8]) -> Option<f64> {
        let [real, imaginary] = self.leading_parts(number);
        let is_alone = self.words == 1 || self.leading(&number[self.word_size..]) == 0.0;
        (is_alone && imaginary == 0.0).then_some(real)
    }

    /// Changes the sign of every word of every entry.
    pub fn negate(&self, mut matrix: ViewMut) {
        let sign_byte = if cfg!(target_endian = "little") { self.word_size - 1 } else { 0 };
        for i in 0..matrix.rows() {
            for j in 0..matrix.columns() {
                let (entry, mut at) = (matrix.entry_mut(i, j), sign_byte);
                while let Some(byte) = entry.get_mut(at) {
                    *byte ^= 0x80;
                    at += self.word_size;
                }
            }
        }
    }

    /// Multiplies each word by `2^exponent`. Words that turn subnormal round, and may then overlap.
    #[inline]
    pub fn scale_words(&self, words: &mut [u8], exponent: i32) {
        // Three factors reach from the top of the range to below its bottom.
        let exponent = exponent.clamp(-3000, 3000);
        let (third, rest) = (exp2i(exponent / 3), exp2i(exponent - exponent / 3 * 2));
        for word in words.chunks_exact_mut(self.word_size) {
            self.set_leading(word, self.leading(word) * third * third * rest);
        }
    }

    /// Whether no entry has a part that is infinite or NaN.
    pub fn all_finite(&self, matrix: View) -> bool {
        self.fold_leading(matrix, true, |all, word| all & word.is_finite())
    }

    /// From the least to the greatest exponent of the parts that are finite and not zero, if any.
    pub fn exponent_range(&self, matrix: View) -> Option<RangeInclusive<i32>> {
        let (least, most) = self.fold_leading(matrix, (f64::MAX, 0.0), |(least, most), word| {
            let size = word.abs();
            if size > 0.0 && size.is_finite() {
                (size.min(least), size.max(most))
            } else {
                (least, most)
            }
        });
        (most > 0.0).then(|| exponent(least)..=exponent(most))
    }

    /// The exponents of the powers of two that keep every part of `matrix` finite and at full
    /// precision, with `headroom` doublings to spare. It may be empty.
    pub fn safe_shifts(&self, matrix: View, headroom: i32) -> RangeInclusive<i32> {
        self.exponent_range(matrix).map_or(i32::MIN..=i32::MAX, |own| {
            self.full_precision - own.start()..=self.max_exponent - headroom - own.end()
        })
    }

    /// Whether `factor` times each entry of `matrix` is sure to be finite and at full precision,
    /// unless one of the two is zero or not finite.
    pub fn can_multiply(&self, factor: &[u8], matrix: View) -> bool {
        self.exponent_range(View::from_entry(factor)).is_none_or(|own| {
            let safe = self.safe_shifts(matrix, 2);
            safe.contains(own.start()) && safe.contains(own.end())
        })
    }

    /// Folds over the leading words of all parts, in no particular order. Zeros may be added.
    #[inline]
    pub fn fold_leading<S>(&self, matrix: View, mut state: S, step: impl Fn(S, f64) -> S) -> S {
        let matrix = matrix.in_memory_order();
        for i in 0..matrix.rows() {
            for j in 0..matrix.columns() {
                let [real, imaginary] = self.leading_parts(matrix.entry(i, j));
                state = step(step(state, real), imaginary);
            }
        }
        state
    }
}
