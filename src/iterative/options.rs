//! The options of a Krylov method.

use super::Operator;
use super::operator::fastest_form;
use super::vector::{KrylovVector, RightHandSide};
use std::ops::{ControlFlow, Deref};
use std::sync::{Mutex, PoisonError};

/// How a Krylov method runs. The type parameters record a guess, a preconditioner and a callback.
///
/// ```
/// use multiword::iterative::{Jacobi, Options, cg};
/// use multiword::Td;
/// use ndarray::array;
/// use std::ops::ControlFlow;
///
/// let (a, b) = (array![[4, 1], [1, 3]].mapv(Td::from), array![5, 4].mapv(Td::from));
/// let jacobi = Jacobi::new(&a.diag())?;
/// let options = Options::default().tolerance(1e-40).guess(&b).preconditioner(&jacobi).callback(|progress| {
///     println!("{}: {:e}", progress.iteration, progress.residual);
///     ControlFlow::Continue(())
/// });
/// assert!(cg(&a, &b, &options)?.iterations <= 2);
/// # Ok::<(), multiword::Error>(())
/// ```
pub type Options<Guess = (), Preconditioner = (), Callback = ()> =
    OptionSet<OptionSet<Choices<Guess, Preconditioner, Callback>>>;

/// What a method takes as its options: [`Options`], or in generic code any [`Settings`].
// The methods name this struct, and not a trait, so that `&Default::default()` has a type to infer.
// A generic `Settings` can reach a struct only through `Deref`, and no type may deref to itself.
// So `Options` is this struct twice over, and derefs to the inner one.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct OptionSet<T>(T);

impl<T> Deref for OptionSet<OptionSet<T>> {
    type Target = OptionSet<T>;

    fn deref(&self) -> &OptionSet<T> {
        &self.0
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Choices<G, P, C> {
    limits: Limits,
    guess: G,
    preconditioner: P,
    callback: C,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub tolerance: Option<f64>,
    pub iterations: Option<usize>,
    pub restart: usize,
}

/// What a callback is told after each iteration.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The iterations so far.
    pub iteration: usize,
    /// The relative residual, as the method's recurrence has it.
    pub residual: f64,
}

const DEFAULT_LIMITS: Limits = Limits { tolerance: None, iterations: None, restart: 50 };

impl Default for Options {
    fn default() -> Self {
        Self::from_choices(DEFAULT_LIMITS, (), (), ())
    }
}

impl<G, P, C> Options<G, P, C> {
    fn from_choices(limits: Limits, guess: G, preconditioner: P, callback: C) -> Self {
        OptionSet(OptionSet(Choices { limits, guess, preconditioner, callback }))
    }

    /// The relative residual to reach. The default is the type's `epsilon` to the power 3/4: about
    /// 2e-12, 2e-24, 2e-36 and 2e-48 for `f64`, `Dd`, `Td` and `Qd`.
    ///
    /// # Panics
    /// If it is negative or NaN.
    #[track_caller]
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        assert!(tolerance >= 0.0, "the tolerance {tolerance} is negative or NaN");
        self.0.0.limits.tolerance = Some(tolerance);
        self
    }

    /// The most iterations, restarts included. The default is 1000, and 50 more for each unknown.
    pub fn max_iterations(mut self, iterations: usize) -> Self {
        self.0.0.limits.iterations = Some(iterations);
        self
    }

    /// The iterations after which `gmres` starts afresh. It keeps a vector for each. The default is 50.
    ///
    /// # Panics
    /// If it is zero.
    #[track_caller]
    pub fn restart(mut self, iterations: usize) -> Self {
        assert!(iterations > 0, "the restart length is zero");
        self.0.0.limits.restart = iterations;
        self
    }

    /// The vector to start from, in the place of zero.
    pub fn guess<B: ?Sized>(self, guess: &B) -> Options<&B, P, C> {
        let Choices { limits, preconditioner, callback, .. } = self.0.0;
        Options::from_choices(limits, guess, preconditioner, callback)
    }

    /// An [`Operator`] that approximates the inverse of the matrix.
    pub fn preconditioner<M: ?Sized>(self, preconditioner: &M) -> Options<G, &M, C> {
        let Choices { limits, guess, callback, .. } = self.0.0;
        Options::from_choices(limits, guess, preconditioner, callback)
    }

    /// A function to call after each iteration. `ControlFlow::Break` stops the run.
    pub fn callback<F: FnMut(Progress) -> ControlFlow<()>>(
        self,
        callback: F,
    ) -> Options<G, P, Mutex<F>> {
        let Choices { limits, guess, preconditioner, .. } = self.0.0;
        Options::from_choices(limits, guess, preconditioner, Mutex::new(callback))
    }
}

/// [`Options`] whose guess and preconditioner suit vectors of type `V`. It is the one bound that a
/// function needs to pass its caller's options on.
pub trait Settings<V: KrylovVector>: AsOptionSet<Choices: Setting<V>> {}

impl<V: KrylovVector, T: Setting<V>> Settings<V> for OptionSet<OptionSet<T>> {}

/// Lets a generic `&impl Settings` coerce to the struct that the methods take.
pub trait AsOptionSet: Deref<Target = OptionSet<<Self as AsOptionSet>::Choices>> {
    type Choices;
}

impl<T> AsOptionSet for OptionSet<OptionSet<T>> {
    type Choices = T;
}

/// The options in the form that the driver takes, whatever their types were.
pub struct Request<'a, V: KrylovVector> {
    pub limits: Limits,
    pub guess: Option<V>,
    pub preconditioner: Option<Box<dyn Operator<V::View> + 'a>>,
    pub callback: Box<dyn Fn(Progress) -> ControlFlow<()> + 'a>,
}

impl<'a, V: KrylovVector> Request<'a, V> {
    pub fn new(options: &'a impl Setting<V>) -> Self {
        let callback = Box::new(|_| ControlFlow::Continue(()));
        let mut request =
            Self { limits: DEFAULT_LIMITS, guess: None, preconditioner: None, callback };
        options.fill_in(&mut request);
        request
    }
}

/// One option, or all of them. `Role` tells a guess from a preconditioner, as both are references.
pub trait Setting<V: KrylovVector, Role = ()> {
    fn fill_in<'a>(&'a self, request: &mut Request<'a, V>);
}

pub enum AsGuess {}
pub enum AsPreconditioner {}
pub enum AsCallback {}

impl<V: KrylovVector, Role> Setting<V, Role> for () {
    fn fill_in<'a>(&'a self, _: &mut Request<'a, V>) {}
}

impl<B: RightHandSide + ?Sized> Setting<B::Owned, AsGuess> for &B {
    fn fill_in<'a>(&'a self, request: &mut Request<'a, B::Owned>) {
        request.guess = Some(self.working_copy());
    }
}

impl<V: KrylovVector, M: Operator<V::View> + ?Sized> Setting<V, AsPreconditioner> for &M {
    fn fill_in<'a>(&'a self, request: &mut Request<'a, V>) {
        request.preconditioner = Some(fastest_form(*self));
    }
}

impl<V: KrylovVector, F: FnMut(Progress) -> ControlFlow<()>> Setting<V, AsCallback> for Mutex<F> {
    fn fill_in<'a>(&'a self, request: &mut Request<'a, V>) {
        request.callback =
            Box::new(|progress| self.lock().unwrap_or_else(PoisonError::into_inner)(progress));
    }
}

impl<V: KrylovVector, G, P, C> Setting<V> for Choices<G, P, C>
where
    G: Setting<V, AsGuess>,
    P: Setting<V, AsPreconditioner>,
    C: Setting<V, AsCallback>,
{
    fn fill_in<'a>(&'a self, request: &mut Request<'a, V>) {
        request.limits = self.limits;
        self.guess.fill_in(request);
        self.preconditioner.fill_in(request);
        self.callback.fill_in(request);
    }
}

impl<V: KrylovVector, T: Setting<V>> Setting<V> for OptionSet<T> {
    fn fill_in<'a>(&'a self, request: &mut Request<'a, V>) {
        self.0.fill_in(request);
    }
}
