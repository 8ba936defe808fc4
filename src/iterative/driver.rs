//! What the methods share: scaling, the true residual, stopping, and the best iterate.
//!
//! A method runs in cycles. Each starts from the true residual and ends when the recurrence says
//! that it is done, or cannot go on. Only the driver decides that a run has converged.

use super::operator::ready;
use super::options::{Progress, Settings};
use super::vector::{RightHandSide, Vector};
use super::{Operator, Outcome, Solution, Unconverged};
use crate::element::Element;
use crate::element::SealedReal;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs, max_exponent};
use crate::error::Stop;
use crate::shape::require;
use num_traits::{One, Zero};
use std::ops::ControlFlow::{self, Break, Continue};

/// Cycles in a row without progress that end a run.
const PATIENCE: usize = 3;

pub type RealOf<V> = <<V as Vector>::Entry as Element>::Real;

/// A Krylov method and its work vectors.
pub trait Method<V: Vector> {
    fn new(like: &V, restart: usize) -> Self;

    /// Improves `x`, whose residual is `r` times the run's weight.
    fn cycle(&mut self, run: &mut Run<V>, x: &mut V, r: &mut V) -> ControlFlow<()>;
}

/// The problem and the record of a run. The right-hand side is scaled to a length near 1.
pub struct Run<'a, V: Vector> {
    a: Box<dyn Operator<V::View> + 'a>,
    inverse: Option<Box<dyn Operator<V::View> + 'a>>,
    report: &'a dyn Fn(Progress) -> ControlFlow<()>,
    b_length: f64,
    /// The residual vector is kept near length 1, and the true one is this power of two times it.
    weight: i32,
    /// The relative residual that ends a cycle.
    target: f64,
    limit: usize,
    history: Vec<f64>,
    stop: Option<Stop>,
    /// The iterate whose recurrence had the least residual, and that residual.
    promising: (V, f64),
}

impl<V: Vector> Run<'_, V> {
    pub fn multiply(&self, x: &V, y: &mut V) {
        self.a.apply(x.borrow(), y.borrow_mut());
    }

    pub fn precondition(&self, x: &V, y: &mut V) {
        match &self.inverse {
            Some(inverse) => inverse.apply(x.borrow(), y.borrow_mut()),
            None => y.set(x),
        }
    }

    /// `x += alpha * direction`, for a direction in the scale of the residual vector.
    pub fn step(&self, x: &mut V, alpha: V::Entry, direction: &V) {
        x.add_scaled(ldexp(alpha, self.weight), direction);
    }

    /// Brings a residual of this length back near 1 once it has shrunk, so that its square keeps
    /// its digits. Returns the power of two that it was multiplied by.
    pub fn rescale(&mut self, r: &mut V, length: f64) -> i32 {
        let lift = Some(-exponent(length)).filter(|lift| lift.abs() > 8).unwrap_or(0);
        shift_vector(r, lift);
        self.weight -= lift;
        lift
    }

    /// The value of a quadratic form. The run ends unless it is positive.
    pub fn positive(&mut self, value: V::Entry) -> ControlFlow<(), RealOf<V>> {
        self.stop = match value.real_part().leading_f64() {
            rough if !rough.is_finite() => Some(Stop::NotFinite),
            rough if rough <= 0.0 => Some(Stop::NotPositiveDefinite),
            _ => return Continue(value.real_part()),
        };
        Break(())
    }

    /// Records an iteration that left a residual vector of this length, and says whether to go on.
    pub fn record(&mut self, length: f64, x: Option<&V>) -> ControlFlow<()> {
        let residual = ldexp(length, self.weight) / self.b_length;
        self.history.push(residual);
        if let Some(x) = x.filter(|_| residual < self.promising.1) {
            self.promising.0.set(x);
            self.promising.1 = residual;
        }
        let iteration = self.history.len() - 1;
        self.stop = match (self.report)(Progress { iteration, residual }) {
            _ if !residual.is_finite() => Some(Stop::NotFinite),
            Break(()) => Some(Stop::Callback),
            _ => (iteration >= self.limit).then_some(Stop::IterationLimit),
        };
        if self.stop.is_some() || residual <= self.target { Break(()) } else { Continue(()) }
    }
}

/// Multiplies by a power of two, in steps that every type can hold.
pub fn shift_vector<V: Vector>(x: &mut V, mut exponent: i32) {
    let reach = max_exponent::<RealOf<V>>() - 1;
    while exponent != 0 {
        let step = exponent.clamp(-reach, reach);
        x.scale(ldexp(V::Entry::one(), step));
        exponent -= step;
    }
}

#[track_caller]
pub fn solve<M: Method<B::Owned>, B: RightHandSide + ?Sized>(
    name: &str,
    a: &(impl Operator<B::View> + ?Sized),
    b: &B,
    options: &impl Settings<B::Owned>,
) -> Outcome<B::Owned> {
    let (b, guess, inverse, limits) =
        (b.working_copy(), options.start(), options.inverse(), options.limits());
    let n = b.dimension();
    for (rows, columns) in
        [a.extent(), inverse.as_ref().and_then(|inverse| inverse.extent())].into_iter().flatten()
    {
        require(name, (rows, columns) == (n, n), &[&[rows, columns], &[n]]);
    }
    let guessed = guess.as_ref().map_or(n, Vector::dimension);
    require(name, guessed == n, &[&[n], &[guessed]]);

    let root = epsilon::<<B::Owned as Vector>::Entry>().sqrt();
    let tolerance = limits.tolerance.unwrap_or(root * root.sqrt());
    let limit = limits.iterations.unwrap_or(1000 + 50 * n);
    let method = M::new(&b, limits.restart.min(n).min(limit));
    let run = Run {
        a: ready(a),
        inverse,
        report: &|progress| options.report(progress),
        b_length: 1.0,
        weight: 0,
        target: tolerance,
        limit,
        // Reserved, so that iterations do not allocate. Pages that stay untouched cost nothing.
        history: Vec::with_capacity(limit.min(1 << 20) + 1),
        stop: None,
        promising: (b.zeros_like(), f64::INFINITY),
    };
    run.converge(method, b, guess, tolerance)
}

impl<V: Vector> Run<'_, V> {
    fn converge(
        mut self,
        mut method: impl Method<V>,
        mut b: V,
        guess: Option<V>,
        tolerance: f64,
    ) -> Outcome<V> {
        let (mut r, mut best) = (b.zeros_like(), (b.zeros_like(), f64::INFINITY));
        let size = b.length();
        let (mut x, scale) = (
            guess.filter(|_| !size.is_zero()).unwrap_or_else(|| b.zeros_like()),
            exponent(leading_abs(size)),
        );
        shift_vector(&mut b, -scale);
        shift_vector(&mut x, -scale);
        self.b_length = if size.is_zero() { 1.0 } else { leading_abs(b.length()) };

        let mut idle = 0;
        loop {
            let residual = self.measure(&b, scale, &mut x, &mut r);
            idle = if residual < best.1 * (1.0 - 1e-6) { 0 } else { idle + 1 };
            if residual < best.1 {
                best.0.set(&x);
                best.1 = residual;
            }
            if self.history.is_empty() {
                self.history.push(residual);
            }
            self.stop = self.stop.or(match () {
                () if !residual.is_finite() => Some(Stop::NotFinite),
                () if self.limit == 0 => Some(Stop::IterationLimit),
                () => (idle >= PATIENCE).then_some(Stop::Stagnation),
            });
            if best.1 <= tolerance || self.stop.is_some() {
                break;
            }
            // A recurrence that has fallen through the type's precision no longer tells the truth.
            // One that claimed too much last time is asked for more.
            let claimed_too_much =
                self.history.len() > 1 && self.history[self.history.len() - 1] <= self.target;
            self.target = (self.target / if claimed_too_much { 4.0 } else { 1.0 })
                .min(tolerance)
                .max(residual * epsilon::<V::Entry>());
            self.weight = 0;
            self.rescale(&mut r, residual);
            let _ = method.cycle(&mut self, &mut x, &mut r);
        }
        if best.1 > tolerance && self.promising.1 < best.1 {
            x.set(&self.promising.0);
            let residual = self.measure(&b, scale, &mut x, &mut r);
            if residual < best.1 {
                best = (x, residual);
            }
        }
        self.finish(best, scale, tolerance)
    }

    /// The true relative residual of `x` as the user will get it, rounded to the range of its type.
    fn measure(&self, b: &V, scale: i32, x: &mut V, r: &mut V) -> f64 {
        shift_vector(x, scale);
        shift_vector(x, -scale);
        self.multiply(x, r);
        r.scale(-V::Entry::one());
        r.add_scaled(One::one(), b);
        leading_abs(r.length()) / self.b_length
    }

    fn finish(mut self, (mut x, residual): (V, f64), scale: i32, tolerance: f64) -> Outcome<V> {
        shift_vector(&mut x, scale);
        self.history.shrink_to_fit();
        let device_failure = x.take_failure();
        let best =
            Solution { x, iterations: self.history.len() - 1, residual, history: self.history };
        let stop = if device_failure.is_some() {
            Some(Stop::Device)
        } else {
            self.stop.filter(|_| residual > tolerance)
        };
        match stop {
            Some(stop) => Err(Unconverged { stop, best: Box::new(best), device_failure }),
            None => Ok(best),
        }
    }
}
