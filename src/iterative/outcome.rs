//! What a Krylov method returns.

use crate::error::{Error, Stop};
use std::fmt;

/// The result of a Krylov method. `?` turns its error into an [`Error`].
pub type Outcome<V> = Result<Solution<V>, Unconverged<V>>;

/// An iterate, and how it was reached.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution<V> {
    /// The iterate.
    pub x: V,
    /// The iterations that the run took.
    pub iterations: usize,
    /// The true relative residual of `x`. For a closure it includes an estimate of the rounding.
    pub residual: f64,
    /// The relative residual at the start and after each iteration, as the recurrence had it.
    pub history: Vec<f64>,
}

/// A run that stopped short of its tolerance.
#[non_exhaustive]
pub struct Unconverged<V> {
    /// Why it stopped.
    pub stop: Stop,
    /// The iterate with the least residual, unless a far shorter one is all but as good.
    pub best: Box<Solution<V>>,
    /// The error, where `stop` alone would not name its cause.
    pub(super) cause: Option<Error>,
}

impl<V> Unconverged<V> {
    fn summary(&self) -> Error {
        Error::Unconverged {
            stop: self.stop,
            iterations: self.best.iterations,
            residual: self.best.residual,
        }
    }
}

impl<V> From<Unconverged<V>> for Error {
    fn from(mut unconverged: Unconverged<V>) -> Self {
        unconverged.cause.take().unwrap_or_else(|| unconverged.summary())
    }
}

impl<V> fmt::Display for Unconverged<V> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.cause.as_ref().unwrap_or(&self.summary()).fmt(f)
    }
}

/// Without the iterate and the history, which would bury the cause.
impl<V> fmt::Debug for Unconverged<V> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self.cause.as_ref().unwrap_or(&self.summary()), f)
    }
}

impl<V> std::error::Error for Unconverged<V> {}
