//! Iterative refinement, until every row's residual is small beside that row's own terms.
//!
//! Factors are accurate only beside the largest scaled entries. So once the large rows hold, their
//! residuals are left out of the correction, whose errors would otherwise swamp the small rows for ever.

use super::factors::Factorization;
use crate::dense::residual::{Residual, residuals};
use crate::dense::scaling::{Measured, Unbounded, min_full_exponent};
use crate::element::Element;
use crate::element::size::{epsilon, exponent};
use crate::error::{Error, Result};
use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1, Axis, ShapeBuilder};

/// The backward error, in units of `epsilon`, that is sought for as long as the steps make progress.
const AIM: f64 = 8.0;
/// The steps that may pass without progress.
const PATIENCE: u8 = 3;

/// When a solution is good enough.
#[derive(Clone, Copy)]
pub enum Goal {
    /// When its componentwise backward error is at the level of rounding.
    Stable,
    /// Then, or once no entry changes by this much, relative to itself.
    Settled(f64),
}

/// Solves `A x = b`, and fails if the refinement stalls.
pub fn refine<T: Element>(
    a: &Measured<T>,
    b: ArrayView2<Unbounded<T>>,
    factors: &dyn Factorization<T>,
    goal: Goal,
) -> Result<Array2<Unbounded<T>>> {
    let (judge, mut x) = (Judge::new(factors), factors.solve(b));
    let mut open = Vec::from_iter((0..b.ncols()).map(Progress::new));
    while !open.is_empty() {
        let picked = |values: ArrayView2<Unbounded<T>>| {
            Array2::from_shape_fn((b.nrows(), open.len()), |(i, k)| values[[i, open[k].column]])
        };
        let residuals = residuals(a, picked(b).view(), picked(x.view()).view());
        let (mut wanted, mut unfinished) = (Vec::new(), Vec::new());
        for (mut progress, residual) in open.into_iter().zip(residuals.columns()) {
            if let Some(part) = judge.part_to_correct(residual, &mut progress)? {
                wanted.extend(part);
                unfinished.push(progress);
            }
        }
        if unfinished.is_empty() {
            break;
        }
        let wanted = Array2::from_shape_vec((b.nrows(), unfinished.len()).f(), wanted)
            .expect("whole columns");
        open = Vec::new();
        for (progress, step) in
            unfinished.into_iter().zip(factors.solve(wanted.view()).axis_iter(Axis(1)))
        {
            let change = correct(x.column_mut(progress.column), step, factors.epsilon());
            if !matches!(goal, Goal::Settled(size) if change < exponent(size) && progress.error <= 4.0 * size)
            {
                open.push(progress);
            }
        }
    }
    Ok(x)
}

/// Adds a correction. Returns the exponent of the largest relative change.
fn correct<T: Element>(
    mut x: ArrayViewMut1<Unbounded<T>>,
    step: ArrayView1<Unbounded<T>>,
    epsilon: f64,
) -> i32 {
    let mut change = i32::MIN;
    for (x, &step) in x.iter_mut().zip(step).filter(|(_, step)| !step.significand.is_zero()) {
        *x = x.plus(step);
        // An entry that all but cancels was an error through and through. It is likely an exact zero,
        // which steps would only creep towards; if it is not, the next step brings it back.
        if x.order() < step.order() + exponent(epsilon) / 2 {
            *x = Unbounded::default();
        }
        change = change.max(step.order() - x.order());
    }
    change
}

/// The state of one right-hand side.
struct Progress {
    column: usize,
    /// The last backward error.
    error: f64,
    /// The lowest that the largest scaled residual of a failing row has been, as an exponent.
    best_level: i32,
    idle_steps: u8,
    /// Whether it still seeks the aim, and not only the tolerance.
    is_aiming: bool,
}

impl Progress {
    fn new(column: usize) -> Self {
        Self { column, error: f64::INFINITY, best_level: i32::MAX, idle_steps: 0, is_aiming: true }
    }
}

/// What a residual has to meet.
struct Judge<'a> {
    row_shifts: &'a [i32],
    /// The largest backward error of a row that holds. It is above the rounding of the residual itself.
    tolerance: f64,
    /// The exponent of a scaled residual too small to change any unknown by a subnormal number.
    floor: i32,
}

impl<'a> Judge<'a> {
    fn new<T: Element>(factors: &'a dyn Factorization<T>) -> Self {
        let (scaling, n) = (factors.scaling(), factors.scaling().rows.len());
        let smallest = min_full_exponent::<T>() + exponent(epsilon::<T>()) - 64;
        let floor =
            smallest + exponent(factors.epsilon()) - scaling.columns.iter().max().unwrap_or(&0);
        Self {
            row_shifts: &scaling.rows,
            tolerance: epsilon::<T>() * (16 + n).min(256) as f64,
            floor,
        }
    }

    /// The part of a residual that the next step should remove, or `None` if the solution is done.
    fn part_to_correct<T: Element>(
        &self,
        residual: ArrayView1<Residual<T>>,
        progress: &mut Progress,
    ) -> Result<Option<Vec<Unbounded<T>>>> {
        let level = |i: usize| residual[i].value().order() + self.row_shifts[i];
        let error = |i: usize| residual[i].backward_error().abs();
        let counted =
            || (0..residual.len()).filter(|&i| level(i) > self.floor || !error(i).is_finite());
        progress.error = counted().map(error).max_by(f64::total_cmp).unwrap_or(0.0);

        let tolerance = if progress.is_aiming { AIM * epsilon::<T>() } else { self.tolerance };
        let failing = match counted().filter(|&i| error(i) > tolerance).map(level).max() {
            _ if !progress.error.is_finite() => {
                return Err(Error::Unverified { backward_error: 1.0 });
            }
            None => return Ok(None),
            Some(failing) => failing,
        };
        if failing < progress.best_level {
            (progress.best_level, progress.idle_steps) = (failing, 0);
        } else if progress.is_aiming {
            (progress.is_aiming, progress.best_level) = (false, i32::MAX);
            return self.part_to_correct(residual, progress);
        } else if progress.idle_steps < PATIENCE {
            progress.idle_steps += 1;
        } else {
            return Err(Error::Unverified { backward_error: progress.error });
        }
        let part = |i: usize| {
            if level(i) <= failing + 4 { residual[i].value() } else { Unbounded::default() }
        };
        Ok(Some((0..residual.len()).map(part).collect()))
    }
}
