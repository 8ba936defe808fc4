//! The guard: which entries fixed point can hold, and at what precision.

use super::moduli::Basis;
use super::survey::{MAGNITUDE_STEPS, Survey};
use crate::arith::{Backend, Task, Vector, exp2i};
use crate::driver::threads;
use crate::kernel::integer::{self, PANEL, Pairs, Row};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Whether entries are checked. Only tests switch it off.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    /// Entries that fixed point cannot hold go to the fused kernel.
    On,
    /// Every entry stays on the route, right or wrong.
    Off,
}

/// Columns that are recomputed together.
pub const GROUP: usize = 2 * PANEL;
/// What an entry costs when recomputed alone, in entries recomputed with their group.
pub const COST_ALONE: usize = 3;
/// The most bases to choose from.
const BASES: usize = 5;

/// For each basis, a bit for each entry of a group that it cannot hold.
type Shortfalls = [u32; BASES];

/// The basis for a block, and the entries that it leaves to the fused kernel.
pub struct Verdict {
    pub basis: Basis,
    choice: usize,
    groups: usize,
    shortfalls: Vec<Shortfalls>,
}

impl Verdict {
    /// The cheapest basis, or `None` if the fused kernel is cheaper still.
    pub fn reach<const K: usize>(
        backend: Backend,
        threads: usize,
        surveys: &[Survey; 2],
        guard: Guard,
    ) -> Option<Self> {
        let bases: Vec<Basis> = Basis::candidates::<K>(surveys[0].steps).take(BASES).collect();
        // Rounding costs an entry at most 1.25 * 2^-P * loss, which must stay under 32 u^K g.
        let mut allowances = [0.0; BASES];
        for (allowance, basis) in allowances.iter_mut().zip(&bases) {
            *allowance =
                (25.0 * exp2i(basis.precision - 53 * K as i32) / MAGNITUDE_STEPS.powi(2)) as f32;
        }
        let groups = surveys[1].lines.div_ceil(GROUP);
        let mut shortfalls = vec![[0; BASES]; surveys[0].lines * groups];
        let redone = [const { AtomicUsize::new(0) }; BASES];
        if guard == Guard::On {
            threads::for_each(
                threads,
                shortfalls.chunks_mut(PANEL * groups).enumerate(),
                |(panel, shortfalls)| {
                    let costs = backend.run(&mut Check {
                        backend,
                        surveys,
                        allowances: &allowances[..bases.len()],
                        panel,
                        shortfalls,
                    });
                    for (total, cost) in redone.iter().zip(costs) {
                        total.fetch_add(cost, Relaxed);
                    }
                },
            );
        }
        // In multiply-adds of the fused kernel, of which a modulus costs a hundredth or less.
        let (entries, per_modulus) =
            (surveys[0].lines * groups * GROUP, if K == 3 { 90 } else { 200 });
        let cost = |choice: usize| {
            redone[choice].load(Relaxed) + entries * bases[choice].moduli.len() / per_modulus
        };
        let choice = (0..bases.len())
            .min_by_key(|&choice| cost(choice))
            .filter(|&choice| cost(choice) < entries)?;
        Some(Self { basis: bases[choice], choice, groups, shortfalls })
    }

    /// A bit for each entry to recompute, in the group of `row` that starts at `column`.
    pub fn short(&self, row: usize, column: usize) -> u32 {
        self.shortfalls[row * self.groups + column / GROUP][self.choice]
    }
}

/// Checks one panel of rows. Returns what each basis would leave to recompute.
struct Check<'a> {
    backend: Backend,
    surveys: &'a [Survey<'a>; 2],
    allowances: &'a [f32],
    panel: usize,
    shortfalls: &'a mut [Shortfalls],
}

impl Task<f32> for &mut Check<'_> {
    type Output = [usize; BASES];

    #[inline(always)]
    fn run<A: Vector<Word = f32>>(self, _: A) -> [usize; BASES] {
        let [rows, columns] = self.surveys;
        let groups = columns.lines.div_ceil(GROUP);
        let mut costs = [0; BASES];
        for (group, column_sums) in columns.sums.as_chunks::<GROUP>().0.iter().enumerate() {
            let magnitudes = self.product(group, Survey::magnitudes);
            let mut overlaps = None;
            for row in 0..self.shortfalls.len() / groups {
                let mut losses = *column_sums;
                for loss in &mut losses {
                    *loss += rows.sums[self.panel * PANEL + row];
                }
                let real = u32::MAX >> (GROUP * (group + 1)).saturating_sub(columns.lines);
                if real & exceeding(&losses, &magnitudes[row], self.allowances[0]) == 0 {
                    continue;
                }
                // Only terms with two factors that are not zero can lose anything.
                let overlaps =
                    overlaps.get_or_insert_with(|| self.product(group, Survey::presence));
                for (loss, &terms) in losses.iter_mut().zip(&overlaps[row]) {
                    let most = (2 * terms) as f32;
                    *loss = if most < *loss && *loss < f32::INFINITY { most } else { *loss };
                }
                for (basis, &allowance) in self.allowances.iter().enumerate() {
                    let short = real & exceeding(&losses, &magnitudes[row], allowance);
                    self.shortfalls[row * groups + group][basis] = short;
                    costs[basis] += GROUP.min(COST_ALONE * short.count_ones() as usize);
                }
            }
        }
        costs
    }
}

impl<'a> Check<'a> {
    fn product(
        &self,
        group: usize,
        plane: impl Fn(&'a Survey<'a>, usize) -> &'a [Pairs],
    ) -> [Row; PANEL] {
        let [rows, columns] = self.surveys;
        let mut out = [[0; GROUP]; PANEL];
        let columns = [plane(columns, 2 * group), plane(columns, 2 * group + 1)];
        integer::Product { rows: plane(rows, self.panel), columns, out: &mut out, stride: 1 }
            .run(self.backend);
        out
    }
}

#[inline(always)]
fn exceeding(losses: &[f32; GROUP], magnitudes: &Row, allowance: f32) -> u32 {
    let mut bits = 0;
    for lane in 0..GROUP {
        bits |= u32::from(losses[lane] > allowance * magnitudes[lane] as f32) << lane;
    }
    bits
}
