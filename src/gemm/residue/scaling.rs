//! What the leading words of a block say about how to scale it.

use crate::arith::{Backend, MAX_WIDTH, Simd, Task};
use crate::driver::threads;
use crate::kernel::integer::{PANEL, Pairs};
use crate::kernel::pack::Lines;
use crate::kernel::scratch::{Scratch, Slot};
use crate::math::words::shift;
use std::ops::Range;
use std::sync::Mutex;

/// One step of each line of a panel.
pub type Across = [f64; PANEL];

/// The steps of a line whose entries are outliers, and are multiplied separately.
pub type Peeled = [Option<u16>; 2];

/// An entry is an outlier if it is this many times the third largest of its line.
const OUTLIER: f64 = 64.0;
/// The exponent given to a zero: below every other, however that is shifted.
const NO_EXPONENT: f64 = -1e5;
/// The magnitudes that the guard multiplies are in units of one over this.
pub const MAGNITUDE_STEPS: f64 = 2048.0;

/// How one factor of a block is scaled to integers. Its lines are padded with zeros to whole pairs of panels.
pub struct BlockScaling<'a> {
    pub lines: usize,
    /// Steps, padded to an even number.
    pub steps: usize,
    /// By panel and step, the magnitudes of the leading words; zero for whatever is left out.
    pub leading: &'a mut [Across],
    /// By panel, the scaled magnitudes rounded down to integers, then ones for those not zero.
    magnitudes: &'a mut [Pairs],
    pub peeled: Vec<Peeled>,
    /// By step, the power of two that balances it against the other operand.
    pub shifts: Vec<f64>,
    /// By line, the power of two that brings its balanced entries below 1.
    pub exponents: Vec<f64>,
    /// By line, the sum of its scaled magnitudes; infinite if an entry is not finite.
    pub sums: Vec<f32>,
    /// By panel, the pairs of steps outside which it is zero, as triangles and bands are.
    pub spans: Vec<Range<usize>>,
}

/// One panel's share of a scaling.
struct Panel<'a> {
    leading: &'a mut [Across],
    magnitudes: &'a mut [Pairs],
    peeled: &'a mut [Peeled],
    exponents: &'a mut [f64],
    sums: &'a mut [f32],
    span: &'a mut Range<usize>,
    shifts: &'a [f64],
}

impl<'a> BlockScaling<'a> {
    /// Scales the rows of A and the columns of B.
    pub fn find<const K: usize>(
        threads: usize,
        lines: [Lines; 2],
        memory: &'a mut Scratch,
    ) -> [Self; 2] {
        let steps = lines[0].steps().next_multiple_of(2);
        let padded = lines.map(|lines| lines.count().next_multiple_of(2 * PANEL));
        let mut memory = memory.slice::<Pairs>(3 * steps * (padded[0] + padded[1]) / PANEL);
        let mut scalings = [0, 1].map(|side| {
            let mut next = |len| {
                memory.split_off_mut(..len * steps * padded[side] / PANEL).expect("it was counted")
            };
            Self {
                lines: lines[side].count(),
                steps,
                leading: bytemuck::cast_slice_mut(next(2)),
                magnitudes: next(1),
                peeled: vec![[None; 2]; padded[side]],
                shifts: vec![0.0; steps],
                exponents: vec![0.0; padded[side]],
                sums: vec![0.0; padded[side]],
                spans: vec![0..0; padded[side] / PANEL],
            }
        });

        let profiles = [0, 1].map(|_| Mutex::new(vec![[NO_EXPONENT; PANEL]; steps]));
        threads::for_each(threads, panels(&mut scalings), |(side, index, mut panel)| {
            Backend::current().run(ReadLeading::<K>(&lines[side], index * PANEL, &mut panel));
            Backend::current()
                .run(Profile(&panel, &mut profiles[side].lock().expect("no thread panics")));
        });
        let [left, right] = profiles.map(|profile| profile.into_inner().expect("no thread panics"));
        for (step, (left, right)) in left.into_iter().zip(right).enumerate() {
            let [left, right] =
                [left, right].map(|lanes| lanes.into_iter().fold(NO_EXPONENT, f64::max));
            // A step that is zero on one side has no products, and need not be held on the other.
            let is_live = left.min(right) > NO_EXPONENT / 2.0;
            let shift = f64::from((right - left) as i32 / 2);
            [scalings[0].shifts[step], scalings[1].shifts[step]] =
                if is_live { [shift, -shift] } else { [NO_EXPONENT; 2] };
        }
        threads::for_each(threads, panels(&mut scalings), |(_, _, mut panel)| {
            Backend::current().run(Scale(&mut panel))
        });
        scalings
    }

    /// Whether nothing is left for the integer products.
    pub fn is_zero(&self) -> bool {
        self.spans.iter().all(Range::is_empty)
    }

    /// The span of a panel and its partner, which the integer kernel takes together.
    pub fn joint_span(&self, panel: usize) -> Range<usize> {
        let [first, second] = [panel & !1, panel | 1].map(|panel| self.spans[panel].clone());
        match (first.is_empty(), second.is_empty()) {
            (true, _) => second,
            (_, true) => first,
            _ => first.start.min(second.start)..first.end.max(second.end),
        }
    }

    pub fn magnitudes(&self, panel: usize) -> &[Pairs] {
        &self.magnitudes[panel * self.steps..][..self.steps / 2]
    }

    pub fn presence(&self, panel: usize) -> &[Pairs] {
        &self.magnitudes[panel * self.steps + self.steps / 2..][..self.steps / 2]
    }
}

/// Every panel of both operands, with its side and index.
fn panels<'a>(
    scalings: &'a mut [BlockScaling; 2],
) -> impl Iterator<Item = (usize, usize, Panel<'a>)> {
    scalings.iter_mut().enumerate().flat_map(|(side, scaling)| {
        let (steps, shifts) = (scaling.steps, &scaling.shifts[..]);
        let planes = scaling.leading.chunks_mut(steps).zip(scaling.magnitudes.chunks_mut(steps));
        let lines = scaling
            .peeled
            .chunks_mut(PANEL)
            .zip(scaling.exponents.chunks_mut(PANEL))
            .zip(scaling.sums.chunks_mut(PANEL));
        planes.zip(&mut scaling.spans).zip(lines).enumerate().map(
            move |(index, (((leading, magnitudes), span), ((peeled, exponents), sums)))| {
                (side, index, Panel { leading, magnitudes, peeled, exponents, sums, span, shifts })
            },
        )
    })
}

#[inline(always)]
fn exponent_of<A: Simd>(a: A, magnitude: A::V) -> A::V {
    a.select(a.is_zero(magnitude), a.number(NO_EXPONENT), a.exponent(magnitude))
}

/// Reads the leading words, and leaves out outliers and lines that are not finite.
struct ReadLeading<'a, 'l, 'p, const K: usize>(&'a Lines<'l>, usize, &'a mut Panel<'p>);

impl<const K: usize> Task<f64> for ReadLeading<'_, '_, '_, K> {
    type Output = ();

    #[inline(always)]
    fn run<A: Simd<Word = f64>>(self, a: A) {
        const CHUNK: usize = 32;
        let Self(lines, first, panel) = self;
        let mut scratch = Scratch::take(Slot::Panel);
        let packed = scratch.slice::<[A::V; K]>(CHUNK);
        panel.leading[lines.steps()..].fill([0.0; PANEL]);
        for lane in (0..PANEL).step_by(A::WIDTH) {
            let [mut largest, mut second, mut third, mut zero_or_nan] = [a.number(0.0); 4];
            for (index, leading) in panel.leading[..lines.steps()].chunks_mut(CHUNK).enumerate() {
                lines.pack(a, first + lane, index * CHUNK..index * CHUNK + leading.len(), packed);
                for (leading, words) in leading.iter_mut().zip(&*packed) {
                    let magnitude = a.abs(words[0]);
                    a.store(magnitude, &mut leading[lane..]);
                    zero_or_nan = a.mul_add(magnitude, a.number(0.0), zero_or_nan);
                    third = a.max(third, a.min(second, magnitude));
                    second = a.max(second, a.min(largest, magnitude));
                    largest = a.max(largest, magnitude);
                }
            }
            let [mut limits, mut tops] = [[0.0; MAX_WIDTH]; 2];
            a.store(a.mul_add(third, a.number(OUTLIER), zero_or_nan), &mut limits);
            a.store(largest, &mut tops);
            for offset in 0..A::WIDTH {
                if limits[offset].is_nan() || tops[offset] > limits[offset] {
                    tops[offset] = panel.leave_out(lane + offset, limits[offset]);
                }
            }
            a.store(a.exponent(a.load(&tops)), &mut panel.exponents[lane..]);
        }
    }
}

impl Panel<'_> {
    /// Peels the entries of a line that pass `limit`, or drops all if it is NaN. Returns the largest left.
    fn leave_out(&mut self, line: usize, limit: f64) -> f64 {
        if limit.is_nan() {
            self.leading.iter_mut().for_each(|across| across[line] = 0.0);
            self.sums[line] = f32::INFINITY;
            return 0.0;
        }
        let (mut slots, mut largest) = (self.peeled[line].iter_mut(), 0.0);
        for (step, across) in self.leading.iter_mut().enumerate() {
            if across[line] > limit {
                *slots.next().expect("only two entries pass the third largest") = Some(step as u16);
                across[line] = 0.0;
            } else if across[line] > largest {
                largest = across[line];
            }
        }
        largest
    }
}

/// Raises each step's largest exponent, taken relative to its line's.
struct Profile<'a>(&'a Panel<'a>, &'a mut [Across]);

impl Task<f64> for Profile<'_> {
    type Output = ();

    #[inline(always)]
    fn run<A: Simd<Word = f64>>(self, a: A) {
        for lane in (0..PANEL).step_by(A::WIDTH) {
            let top = a.load(&self.0.exponents[lane..]);
            for (leading, profile) in self.0.leading.iter().zip(&mut *self.1) {
                let relative = a.sub(exponent_of(a, a.load(&leading[lane..])), top);
                a.store(a.max(a.load(&profile[lane..]), relative), &mut profile[lane..]);
            }
        }
    }
}

/// Finds each balanced line's exponent, and the magnitudes that the guard needs.
struct Scale<'a, 'p>(&'a mut Panel<'p>);

impl Task<f64> for Scale<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<A: Simd<Word = f64>>(self, a: A) {
        let (panel, zero, one) = (self.0, a.number(0.0), a.number(1.0));
        let (magnitudes, presence) = panel.magnitudes.split_at_mut(panel.leading.len() / 2);
        for lane in (0..PANEL).step_by(A::WIDTH) {
            let mut top = a.number(NO_EXPONENT / 2.0);
            for (leading, &balance) in panel.leading.iter_mut().zip(panel.shifts) {
                if balance == NO_EXPONENT {
                    *leading = [0.0; PANEL];
                }
                top =
                    a.max(top, a.add(exponent_of(a, a.load(&leading[lane..])), a.number(balance)));
            }
            let exponent = a.add(top, one);
            a.store(exponent, &mut panel.exponents[lane..]);

            let mut sum = zero;
            for pair in 0..presence.len() {
                let [mut floors, mut present] = [[zero; 2]; 2];
                for half in 0..2 {
                    let magnitude = a.load(&panel.leading[2 * pair + half][lane..]);
                    let [scaled] = shift(
                        a,
                        [magnitude],
                        a.sub(a.number(panel.shifts[2 * pair + half]), exponent),
                    );
                    sum = a.add(sum, scaled);
                    floors[half] =
                        a.round(a.mul_add(scaled, a.number(MAGNITUDE_STEPS), a.number(-0.5)));
                    present[half] = a.select(a.is_zero(magnitude), zero, one);
                }
                a.store_pairs(floors[0], floors[1], &mut magnitudes[pair][lane..]);
                a.store_pairs(present[0], present[1], &mut presence[pair][lane..]);
            }
            let mut sums = [0.0; MAX_WIDTH];
            // A line of subnormals can sum to less than the half that the guard's bound counts on.
            a.store(a.select(a.is_zero(sum), zero, a.max(sum, a.number(0.5))), &mut sums);
            for offset in 0..A::WIDTH {
                panel.sums[lane + offset] += sums[offset] as f32;
            }
        }
        let is_live = |pair: &Pairs| *pair != [[0; 2]; PANEL];
        let end = presence.iter().rposition(is_live).map_or(0, |last| last + 1);
        *panel.span = presence.iter().position(is_live).unwrap_or(0)..end;
    }
}
