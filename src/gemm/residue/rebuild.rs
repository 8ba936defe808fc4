//! From residues back to numbers, by the Chinese remainder theorem.

use super::convert::reduce;
use super::moduli::{Basis, SPOILED_BITS, SUM_LIMBS};
use crate::arith::{Ieee, Simd, Task, exp2i, unrolled};
use crate::kernel::gemm::store;
use crate::kernel::integer::{PANEL, Row};
use crate::kernel::scratch::{Scratch, Slot};
use crate::math::words::shift;
use crate::network::gates::fast_two_sum;

/// Rebuilds the sums of two panels of columns. Returns whether all are finite.
pub struct Rebuild<'a, const K: usize> {
    pub basis: Basis,
    /// By row and modulus.
    pub integers: &'a [Row],
    pub row_exponents: &'a [f64],
    pub column_exponents: &'a [f64],
    pub out: &'a mut [[f64; K]],
    pub stride: usize,
    /// The columns that are left in a row of `out`.
    pub width: usize,
}

impl<const K: usize> Task<f64> for &mut Rebuild<'_, K> {
    type Output = bool;

    #[inline(always)]
    fn run<A: Simd<Word = f64>>(self, a: A) -> bool {
        let basis = self.basis;
        let mut scratch = Scratch::take(Slot::Panel);
        let sums = scratch.slice::<[A::V; K]>(PANEL);
        let mut all_finite = true;
        for (panel, exponents) in self.row_exponents.chunks(PANEL).enumerate() {
            for lane in (0..self.width.min(2 * PANEL)).step_by(A::WIDTH) {
                let down = a.sub(
                    a.load(&self.column_exponents[lane..]),
                    a.number((2 * basis.precision).into()),
                );
                let rows = self.integers[panel * PANEL * basis.moduli.len()..]
                    .chunks_exact(basis.moduli.len());
                for ((sum, &exponent), integers) in sums.iter_mut().zip(exponents).zip(rows) {
                    let mut limbs = [a.number(0.0); SUM_LIMBS];
                    for (modulus, integers) in basis.moduli.iter().zip(integers) {
                        let residue = reduce(
                            a,
                            a.load_integers(&integers[lane..]),
                            [modulus.value, modulus.reciprocal],
                        );
                        for limb in 0..K + 3 {
                            limbs[limb] =
                                a.mul_add(residue, a.constant(modulus.cofactor[limb]), limbs[limb]);
                        }
                    }
                    *sum = shift(
                        a,
                        to_words(a, carry::<A, K>(a, basis, limbs)),
                        a.add(down, a.constant(exponent)),
                    );
                }
                let out = &mut self.out[panel * PANEL * self.stride + lane..];
                all_finite &=
                    store(a, &sums[..exponents.len()], out, self.stride, self.width - lane);
            }
        }
        all_finite
    }
}

/// Subtracts the nearest multiple of `M`, and carries until no limb reaches the one above.
#[inline(always)]
fn carry<A: Simd<Word = f64>, const K: usize>(
    a: A,
    basis: Basis,
    mut limbs: [A::V; SUM_LIMBS],
) -> [A::V; SUM_LIMBS] {
    let multiple = a.round(a.mul(limbs[0], a.constant(-basis.product[0].recip())));
    for limb in 0..K + 3 {
        limbs[limb] = a.mul_add(multiple, a.constant(basis.product[limb]), limbs[limb]);
    }
    // The tables are truncated, which spoils the lowest bits. Rounding those off keeps a sum exact
    // if it fits.
    limbs[K + 2] = round_to(a, limbs[K + 2], basis.place(K + 2) + SPOILED_BITS);
    for limb in (1..K + 3).rev() {
        let high = round_to(a, limbs[limb], basis.place(limb - 1));
        (limbs[limb - 1], limbs[limb]) = (a.add(limbs[limb - 1], high), a.sub(limbs[limb], high));
    }
    limbs
}

#[inline(always)]
fn round_to<A: Simd<Word = f64>>(a: A, x: A::V, place: i32) -> A::V {
    let shifter = a.constant(f64::SHIFTER * exp2i(place));
    a.sub(a.add(x, shifter), shifter)
}

/// Adds the limbs, largest first. Every word so far is a multiple of the last limb's unit, which
/// the next limb does not reach, so FastTwoSum is exact.
#[inline(always)]
fn to_words<A: Simd, const K: usize>(a: A, limbs: [A::V; SUM_LIMBS]) -> [A::V; K] {
    let mut words = [a.number(-0.0); K];
    unrolled!(LIMB in [0, 1, 2, 3, 4, 5, 6] {
        if const { LIMB < K + 3 } {
            let (mut rest, last) = (limbs[LIMB], LIMB.min(K - 1));
            for word in 0..last {
                (words[word], rest) = fast_two_sum(a, words[word], rest);
            }
            words[last] = a.add(words[last], rest);
        }
    });
    words
}
