//! From numbers to residues.

use super::moduli::{Basis, ENTRY_LIMB_BITS, ENTRY_LIMBS};
use super::scaling::BlockScaling;
use crate::arith::{Backend, Ieee, Simd, Task, exp2i, unrolled};
use crate::driver::threads;
use crate::kernel::integer::{PANEL, Pairs};
use crate::kernel::pack::Lines;
use crate::kernel::scratch::{Scratch, Slot};
use crate::math::words::{choose, shift};

/// One operand of a block, by panel, modulus and pair of steps.
pub struct Residues<'a> {
    memory: &'a mut [Pairs],
    moduli: usize,
    pairs: usize,
}

impl<'a> Residues<'a> {
    /// Converts the rows of A and the columns of B.
    pub fn convert<const K: usize>(
        threads: usize,
        lines: [Lines; 2],
        scalings: &[BlockScaling; 2],
        basis: Basis,
        memory: &'a mut Scratch,
    ) -> [Self; 2] {
        let (moduli, pairs) = (basis.moduli.len(), scalings[0].steps / 2);
        let panels = [
            lines[0].count().div_ceil(PANEL),
            lines[1].count().div_ceil(PANEL).next_multiple_of(2),
        ];
        let panel_len = moduli * stride(pairs);
        let memory = memory.slice::<Pairs>((panels[0] + panels[1]) * panel_len);
        threads::for_each(threads, memory.chunks_mut(panel_len).enumerate(), |(index, out)| {
            let (side, panel) = if index < panels[0] { (0, index) } else { (1, index - panels[0]) };
            Backend::current().run(&mut Convert::<K> {
                lines: &lines[side],
                scaling: &scalings[side],
                side,
                panel,
                basis,
                out,
            });
        });
        let (rows, columns) = memory.split_at_mut(panels[0] * panel_len);
        [rows, columns].map(|memory| Self { memory, moduli, pairs })
    }

    pub fn panel(&self, panel: usize, modulus: usize) -> &[Pairs] {
        &self.memory[(panel * self.moduli + modulus) * stride(self.pairs)..][..self.pairs]
    }
}

/// An odd stride keeps the moduli from sharing cache sets.
fn stride(pairs: usize) -> usize {
    pairs | 1
}

struct Convert<'a, 'l, const K: usize> {
    lines: &'a Lines<'l>,
    scaling: &'a BlockScaling<'a>,
    side: usize,
    panel: usize,
    basis: Basis,
    out: &'a mut [Pairs],
}

impl<const K: usize> Task<f64> for &mut Convert<'_, '_, K> {
    type Output = ();

    #[inline(always)]
    fn run<A: Simd<Word = f64>>(self, a: A) {
        const CHUNK: usize = 32;
        let scaling = self.scaling;
        let leading = &scaling.leading[self.panel * scaling.steps..][..scaling.steps];
        let mut scratch = Scratch::take(Slot::Panel);
        let (packed, limbs) =
            scratch.slice::<A::V>(CHUNK * (K + ENTRY_LIMBS)).split_at_mut(CHUNK * K);
        let (packed, limbs) =
            (packed.as_chunks_mut::<K>().0, limbs.as_chunks_mut::<ENTRY_LIMBS>().0);
        let span = scaling.joint_span(self.panel);
        for start in (2 * span.start..2 * span.end).step_by(CHUNK) {
            let len = CHUNK.min(2 * span.end - start);
            for lane in (0..PANEL).step_by(A::WIDTH) {
                let first = self.panel * PANEL + lane;
                self.lines.pack(a, first, start..self.lines.steps().min(start + len), packed);
                let up = a.sub(
                    a.number(self.basis.precision.into()),
                    a.load(&scaling.exponents[first..]),
                );
                for step in 0..len {
                    let left_out = a.is_zero(a.load(&leading[start + step][lane..]));
                    let entry = choose(a, left_out, [a.number(0.0); K], packed[step]);
                    limbs[step] =
                        cut(a, shift(a, entry, a.add(up, a.number(scaling.shifts[start + step]))));
                }
                for (modulus, out) in
                    self.basis.moduli.iter().zip(self.out.chunks_mut(stride(scaling.steps / 2)))
                {
                    let (weights, divisor) =
                        (modulus.weights[self.side], [modulus.value, modulus.reciprocal]);
                    for ([even, odd], out) in
                        limbs[..len].as_chunks().0.iter().zip(&mut out[start / 2..])
                    {
                        let even = reduce(a, weigh::<A, K>(a, even, weights), divisor);
                        a.store_pairs(
                            even,
                            reduce(a, weigh::<A, K>(a, odd, weights), divisor),
                            &mut out[lane..],
                        );
                    }
                }
            }
        }
    }
}

/// Rounds a number to an integer, within 1, as `K + 2` signed limbs times their weights, smallest first.
#[inline(always)]
fn cut<A: Simd, const K: usize>(a: A, mut x: [A::V; K]) -> [A::V; ENTRY_LIMBS] {
    let mut limbs = [a.number(-0.0); ENTRY_LIMBS];
    unrolled!(LIMB in [5, 4, 3, 2, 1, 0] {
        let shifter = a.number(f64::SHIFTER * exp2i(ENTRY_LIMB_BITS * LIMB as i32));
        unrolled!(WORD in [0, 1, 2, 3] {
            // Each word starts 53 bits below the one before, or lower.
            if const { WORD < K && ENTRY_LIMB_BITS as usize * LIMB + 53 * WORD < ENTRY_LIMB_BITS as usize * (K + 2) } {
                move_part(a, &mut x[WORD], &mut limbs[LIMB], shifter);
            }
        });
    });
    limbs
}

/// Moves the part of `word` that `shifter` rounds it to into `limb`.
#[inline(always)]
fn move_part<A: Simd>(a: A, word: &mut A::V, limb: &mut A::V, shifter: A::V) {
    let part = a.sub(a.add(*word, shifter), shifter);
    (*word, *limb) = (a.sub(*word, part), a.add(*limb, part));
}

/// An integer under `2^52` with the entry's residue.
#[inline(always)]
fn weigh<A: Simd<Word = f64>, const K: usize>(
    a: A,
    limbs: &[A::V; ENTRY_LIMBS],
    weights: [f64; ENTRY_LIMBS],
) -> A::V {
    let mut sum = a.mul(limbs[0], a.constant(weights[0]));
    for limb in 1..K + 2 {
        sum = a.mul_add(limbs[limb], a.constant(weights[limb]), sum);
    }
    sum
}

/// The residue nearest zero of an integer under `2^52`, given an odd modulus and its reciprocal.
#[inline(always)]
pub fn reduce<A: Simd<Word = f64>>(a: A, x: A::V, [modulus, reciprocal]: [f64; 2]) -> A::V {
    let shifter = a.number(f64::SHIFTER);
    let quotient = a.sub(a.mul_add(x, a.constant(reciprocal), shifter), shifter);
    a.mul_add(quotient, a.constant(-modulus), x)
}
