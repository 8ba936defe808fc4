//! The guard: which entries fixed point can hold, and at what precision.

use super::moduli::Basis;
use super::scaling::{BlockScaling, MAGNITUDE_STEPS};
use crate::arith::{Backend, exp2i};
use crate::driver::threads;
use crate::kernel::integer::{IntGemm, PANEL, Pairs, Row};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Columns that are recomputed together.
pub const GROUP: usize = 2 * PANEL;
/// What an entry costs when recomputed alone, in entries recomputed with their group.
pub const COST_ALONE: usize = 3;
/// The most bases to choose from.
const BASES: usize = 5;

/// For each basis, a bit for each entry of a group that it cannot hold.
type Refusals = [u32; BASES];

/// The basis for a block, and the entries that it leaves to the fused kernel.
pub struct Plan {
    pub basis: Basis,
    choice: usize,
    groups: usize,
    refusals: Vec<Refusals>,
}

impl Plan {
    /// The smallest basis, with no entry refused.
    #[cfg(feature = "internals")]
    pub fn unguarded<const K: usize>([rows, columns]: &[BlockScaling; 2]) -> Self {
        let basis = Basis::candidates::<K>(rows.steps).next().expect("a basis for each depth");
        let groups = columns.lines.div_ceil(GROUP);
        Self { basis, choice: 0, groups, refusals: vec![[0; BASES]; rows.lines * groups] }
    }

    /// A bit for each entry to recompute, in the group of `row` that starts at `column`.
    pub fn refused(&self, row: usize, column: usize) -> u32 {
        self.refusals[row * self.groups + column / GROUP][self.choice]
    }
}

/// The cheapest plan, or `None` if the fused kernel is cheaper still.
pub fn choose_moduli<const K: usize>(threads: usize, scalings: &[BlockScaling; 2]) -> Option<Plan> {
    let bases: Vec<Basis> = Basis::candidates::<K>(scalings[0].steps).take(BASES).collect();
    // Rounding costs an entry at most 1.25 * 2^-P * loss, which must stay under 32 u^K g, for the
    // loss and the lower bound g on |A||B| that `docs/gemm.md` defines.
    let allowance =
        |basis: &Basis| 25.0 * exp2i(basis.precision - 53 * K as i32) / MAGNITUDE_STEPS.powi(2);
    let allowances: Vec<f32> = bases.iter().map(|basis| allowance(basis) as f32).collect();
    let groups = scalings[1].lines.div_ceil(GROUP);
    let mut refusals = vec![[0; BASES]; scalings[0].lines * groups];
    let redone = check(threads, scalings, &allowances, &mut refusals);
    // In multiply-adds of the fused kernel, of which a modulus costs a hundredth or less.
    let (entries, per_modulus) =
        (scalings[0].lines * groups * GROUP, if K == 3 { 90 } else { 200 });
    let cost = |choice: usize| redone[choice] + entries * bases[choice].moduli.len() / per_modulus;
    let choice = (0..bases.len()).min_by_key(|&choice| cost(choice))?;
    (cost(choice) < entries).then(|| Plan { basis: bases[choice], choice, groups, refusals })
}

/// Fills in the refusals, and returns what recomputing them would cost under each basis.
fn check(
    threads: usize,
    scalings: &[BlockScaling; 2],
    allowances: &[f32],
    refusals: &mut [Refusals],
) -> [usize; BASES] {
    let totals = [const { AtomicUsize::new(0) }; BASES];
    let panels = refusals.chunks_mut(PANEL * scalings[1].lines.div_ceil(GROUP));
    threads::for_each(threads, panels.enumerate(), |(panel, refusals)| {
        let mut check = Check { scalings, allowances, panel, refusals };
        let costs = Backend::current().enable(
            #[inline(always)]
            || check.run(),
        );
        for (total, cost) in totals.iter().zip(costs) {
            total.fetch_add(cost, Relaxed);
        }
    });
    totals.map(AtomicUsize::into_inner)
}

/// Checks one panel of rows. Returns what each basis would leave to recompute.
struct Check<'a> {
    scalings: &'a [BlockScaling<'a>; 2],
    allowances: &'a [f32],
    panel: usize,
    refusals: &'a mut [Refusals],
}

impl<'a> Check<'a> {
    #[inline(always)]
    fn run(&mut self) -> [usize; BASES] {
        let [rows, columns] = self.scalings;
        let groups = columns.lines.div_ceil(GROUP);
        let mut costs = [0; BASES];
        for (group, column_sums) in columns.sums.as_chunks::<GROUP>().0.iter().enumerate() {
            let magnitudes = self.product(group, BlockScaling::magnitudes);
            let mut overlaps = None;
            for row in 0..self.refusals.len() / groups {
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
                    overlaps.get_or_insert_with(|| self.product(group, BlockScaling::presence));
                for (loss, &terms) in losses.iter_mut().zip(&overlaps[row]) {
                    let most = (2 * terms) as f32;
                    *loss = if most < *loss && *loss < f32::INFINITY { most } else { *loss };
                }
                for (basis, &allowance) in self.allowances.iter().enumerate() {
                    let refused = real & exceeding(&losses, &magnitudes[row], allowance);
                    self.refusals[row * groups + group][basis] = refused;
                    costs[basis] += GROUP.min(COST_ALONE * refused.count_ones() as usize);
                }
            }
        }
        costs
    }

    fn product(
        &self,
        group: usize,
        plane: impl Fn(&'a BlockScaling<'a>, usize) -> &'a [Pairs],
    ) -> [Row; PANEL] {
        let [rows, columns] = self.scalings;
        let mut out = [[0; GROUP]; PANEL];
        let columns = [plane(columns, 2 * group), plane(columns, 2 * group + 1)];
        IntGemm { rows: plane(rows, self.panel), columns, out: &mut out, stride: 1 }.run();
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
