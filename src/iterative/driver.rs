//! What the methods share: restarting, stopping, and the best iterate.
//!
//! A method runs in cycles. Each starts from the true residual, and ends when the method's own
//! recurrence reaches a target or breaks down. The [`System`] then judges the iterate.

use super::operator::fastest_form;
use super::options::{Progress, Request};
use super::system::{Quality, System};
use super::vector::{KrylovVector, RealOf};
use super::{Operator, Outcome, Solution, Unconverged};
use crate::element::Element;
use crate::element::size::{epsilon, exponent, ldexp};
use crate::error::{Error, Stop};
use crate::shape::require;
use num_traits::Zero;
use std::ops::ControlFlow::{self, Break, Continue};

/// Cycles in a row without progress that end a run.
const PATIENCE: usize = 3;
/// A fall of the residual by less than this fraction is no progress.
pub const NEGLIGIBLE: f64 = 1e-6;
/// How far a recurrence may drift from the true residual, in `epsilon`s of `|A| |x|`.
pub const DRIFT: f64 = 64.0;
/// An iterate that has grown by this factor may have left the solution along a null vector.
const LEAP: f64 = 16.0;

/// A Krylov method and its work vectors.
pub trait Method<V: KrylovVector> {
    fn new(like: &V, restart: usize) -> Self;

    /// Improves `x`, given its residual in `r`, which it may overwrite. The residual is scaled to a
    /// norm near 1, and [`Run::step`] and [`Run::record`] undo that.
    fn cycle(&mut self, run: &mut Run<V>, x: &mut V, r: &mut V) -> ControlFlow<()>;
}

/// The operator of a quadratic form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Matrix,
    Preconditioner,
}

/// The best of the iterates that it has been offered.
struct Best<V> {
    x: V,
    residual: f64,
    norm: f64,
    converged: bool,
}

impl<V: KrylovVector> Best<V> {
    fn none(like: &V) -> Self {
        Self {
            x: like.zeros_like(),
            residual: f64::INFINITY,
            norm: f64::INFINITY,
            converged: false,
        }
    }

    /// Takes `x` if it is better, and says whether it was.
    ///
    /// On a singular matrix, rounding can make an iterate grow without bound along a null vector
    /// while its residual seems to fall. So a longer one must be better by more than that noise.
    fn offer(&mut self, x: &V, Quality { residual, noise, norm, converged }: Quality) -> bool {
        let doubt = if norm > self.norm { noise * (1.0 - self.norm / norm) } else { 0.0 };
        let margin = if norm > 4.0 * self.norm { 10.0 * NEGLIGIBLE } else { 0.0 };
        let is_lower = residual + doubt < self.residual * (1.0 - margin);
        let is_better = !self.converged && (converged || is_lower);
        if is_better {
            self.x.copy_from(x);
            (self.residual, self.norm, self.converged) = (residual, norm, converged);
        }
        is_better
    }
}

/// The problem and the record of a run.
pub struct Run<'a, V: KrylovVector> {
    system: System<'a, V>,
    callback: Box<dyn Fn(Progress) -> ControlFlow<()> + 'a>,
    /// The residual is `2^residual_exponent` times the vector that the method holds.
    residual_exponent: i32,
    /// The relative residual that ends a cycle.
    target: f64,
    max_iterations: usize,
    history: Vec<f64>,
    stop: Option<Stop>,
    /// What stopped the run, if it was not positive definite.
    indefinite: Option<Form>,
    /// The best iterate by its true residual.
    best: Best<V>,
    /// This cycle's best iterate as far as the recurrence can tell, and its iteration.
    candidate: Best<V>,
    candidate_iteration: Option<usize>,
    candidate_residual: V,
}

#[track_caller]
pub fn solve<'a, M: Method<V>, V: KrylovVector>(
    name: &str,
    a: &'a (impl Operator<V::View> + ?Sized),
    b: V,
    Request { limits, guess, preconditioner, callback }: Request<'a, V>,
) -> Outcome<V> {
    let n = b.dimension();
    let extents = [a.extent(), preconditioner.as_ref().and_then(|inverse| inverse.extent())];
    for (rows, columns) in extents.into_iter().flatten() {
        require(name, (rows, columns) == (n, n), &[&[rows, columns], &[n]]);
    }
    let guessed = guess.as_ref().map_or(n, V::dimension);
    require(name, guessed == n, &[&[n], &[guessed]]);

    let root = epsilon::<V::Entry>().sqrt();
    let tolerance = limits.tolerance.unwrap_or(root * root.sqrt());
    let max_iterations = limits.iterations.unwrap_or(1000 + 50 * n);
    let method = M::new(&b, limits.restart.min(n).min(max_iterations));
    let mut x = guess.filter(|_| !b.nrm2().is_zero()).unwrap_or_else(|| b.zeros_like());
    let system = System::new(fastest_form(a), preconditioner, b, tolerance);
    x.scale_by_power(-system.solution_exponent());
    let run = Run {
        system,
        callback,
        residual_exponent: 0,
        target: tolerance,
        max_iterations,
        // Reserved, so that iterations do not allocate. Pages that stay untouched cost nothing.
        history: Vec::with_capacity(max_iterations.min(1 << 20) + 1),
        stop: None,
        indefinite: None,
        best: Best::none(&x),
        candidate: Best::none(&x),
        candidate_iteration: None,
        candidate_residual: x.zeros_like(),
    };
    run.converge(method, x)
}

/// What the methods call.
impl<V: KrylovVector> Run<'_, V> {
    pub fn multiply(&mut self, x: &V, y: &mut V) {
        self.system.a.apply(x, y);
    }

    pub fn precondition(&mut self, x: &V, y: &mut V) {
        match &mut self.system.preconditioner {
            Some(preconditioner) => preconditioner.apply(x, y),
            None => y.copy_from(x),
        }
    }

    /// `x += alpha * direction`, for a direction in the scale of the method's residual vector.
    pub fn step(&self, x: &mut V, alpha: V::Entry, direction: &V) {
        x.axpy(ldexp(alpha, self.residual_exponent), direction);
    }

    /// Brings the residual vector's norm back near 1 once it has strayed, so that its square keeps
    /// its digits. Returns the exponent of the power of two that it was multiplied by.
    pub fn rescale(&mut self, r: &mut V, norm: f64) -> i32 {
        let scale = Some(-exponent(norm)).filter(|scale| scale.abs() > 8).unwrap_or(0);
        r.scale_by_power(scale);
        self.residual_exponent -= scale;
        scale
    }

    /// The value of a quadratic form. The run ends unless it is positive.
    pub fn positive(&mut self, form: Form, value: V::Entry) -> ControlFlow<(), RealOf<V>> {
        let value = value.real_part();
        if !num_traits::Float::is_finite(value) {
            self.stop = Some(Stop::NotFinite);
        } else if value <= Zero::zero() {
            (self.stop, self.indefinite) = (Some(Stop::NotPositiveDefinite), Some(form));
        } else {
            return Continue(value);
        }
        Break(())
    }

    /// Records an iteration whose residual vector has this norm, and says whether to go on.
    pub fn record(&mut self, norm: f64, x: Option<&V>) -> ControlFlow<()> {
        let residual = ldexp(norm, self.residual_exponent) / self.system.b_norm;
        self.history.push(residual);
        let iteration = self.iterations();
        if let Some(x) = x.filter(|_| residual < self.candidate.residual) {
            let norm = x.norm_f64();
            if norm > LEAP * self.candidate.norm || norm.is_nan() {
                self.judge_candidate();
            }
            let terms = self.system.a.norm * norm / self.system.b_norm;
            let noise = DRIFT * epsilon::<V::Entry>() * terms;
            if self.candidate.offer(x, Quality { residual, noise, norm, converged: false }) {
                self.candidate_iteration = Some(iteration);
            }
        }
        self.stop = match (self.callback)(Progress { iteration, residual }) {
            _ if !residual.is_finite() => Some(Stop::NotFinite),
            Break(()) => Some(Stop::Callback),
            _ => (iteration >= self.max_iterations).then_some(Stop::IterationLimit),
        };
        if self.stop.is_some() || residual <= self.target { Break(()) } else { Continue(()) }
    }

    /// Puts forward `x + correction`, the iterate of some steps ago, as this cycle's best. It is
    /// for a method that gives no iterates to [`Run::record`].
    pub fn propose(&mut self, x: &V, correction: &V, steps_ago: usize) {
        self.candidate.x.copy_from(x);
        self.candidate.x.axpy(ldexp(num_traits::one(), self.residual_exponent), correction);
        self.candidate_iteration = Some(self.iterations() - steps_ago);
    }
}

impl<V: KrylovVector> Run<'_, V> {
    fn iterations(&self) -> usize {
        self.history.len() - 1
    }

    /// Offers the candidate, if there is a new one, on the strength of its true residual.
    fn judge_candidate(&mut self) {
        if self.candidate_iteration.take().is_some_and(|at| at < self.iterations()) {
            let quality = self.system.measure(&mut self.candidate.x, &mut self.candidate_residual);
            self.best.offer(&self.candidate.x, quality);
        }
    }

    fn converge(mut self, mut method: impl Method<V>, mut x: V) -> Outcome<V> {
        let mut r = x.zeros_like();
        let mut latest = self.system.measure(&mut x, &mut r);
        self.best.offer(&x, latest);
        self.history.push(latest.residual);
        let mut idle_cycles = 0;
        while !self.best.converged {
            let r_norm = r.norm_f64();
            if let Some(stop) = self.reason_to_stop(latest.residual, r_norm, idle_cycles) {
                return self.finish(Some(stop));
            }
            // Past the type's precision, a recurrence no longer follows the true residual.
            self.target =
                self.target.min(self.system.tolerance).max(latest.residual * epsilon::<V::Entry>());
            (self.candidate.residual, self.candidate.norm) = (latest.residual, latest.norm);
            self.residual_exponent = 0;
            self.rescale(&mut r, r_norm);
            let before = self.best.residual;
            let _ = method.cycle(&mut self, &mut x, &mut r);

            self.judge_candidate();
            latest = self.system.measure(&mut x, &mut r);
            self.best.offer(&x, latest);
            let mut progress = before * (1.0 - NEGLIGIBLE);
            if self.history[self.iterations()] <= self.target {
                // The recurrence got there and the true residual did not, so rounding is the limit.
                // Chance alone now gives small gains: ask for half, or half the way to the tolerance.
                progress = progress.min(before * (self.system.tolerance / before).sqrt().max(0.5));
                self.target = self.system.tolerance / 4.0;
            }
            idle_cycles = if self.best.residual < progress { 0 } else { idle_cycles + 1 };
        }
        self.finish(None)
    }

    fn reason_to_stop(&self, residual: f64, r_norm: f64, idle_cycles: usize) -> Option<Stop> {
        // A closure's computed residual can be zero without proving anything. It gives no direction.
        let is_stuck = idle_cycles >= PATIENCE || r_norm == 0.0;
        self.stop.or(match () {
            () if !residual.is_finite() => Some(Stop::NotFinite),
            () if self.max_iterations == 0 => Some(Stop::IterationLimit),
            () if is_stuck && self.system.underflows => Some(Stop::Underflow),
            () => is_stuck.then_some(Stop::Stagnation),
        })
    }

    fn finish(mut self, stop: Option<Stop>) -> Outcome<V> {
        let iterations = self.iterations();
        let Best { mut x, residual, .. } = self.best;
        x.scale_by_power(self.system.solution_exponent());
        self.history.shrink_to_fit();
        let (stop, cause) = match x.take_failure() {
            Some(failure) => (Some(Stop::Device), Some(failure)),
            None if stop.is_some() && self.indefinite == Some(Form::Preconditioner) => {
                (stop, Some(Error::IndefinitePreconditioner { iterations, residual }))
            }
            None => (stop, None),
        };
        let best = Solution { x, iterations, residual, history: self.history };
        match stop {
            Some(stop) => Err(Unconverged { stop, best: Box::new(best), cause }),
            None => Ok(best),
        }
    }
}
