//! The word types, and how a scalar operation reaches its code.

use super::MultiWord;
use super::constants::{Constants, NARROW_CONSTANTS, WIDE_CONSTANTS};
use crate::arith::Ieee;
use crate::kernel::map::{self, MapKernel, Source};
use crate::math::elementary::{Elementary, Function};
use crate::math::{Op, Operation};

/// The words that a [`MultiWord`] is made of: `f32` or `f64`. It cannot be implemented elsewhere.
#[allow(private_bounds)]
pub trait Word: Sealed {}
impl Word for f32 {}
impl Word for f64 {}

pub(crate) trait Sealed: Ieee {
    const CONSTANTS: Constants<Self>;

    /// Applies `op` to numbers of `result.len()` words, laid end to end in `args`. It is not
    /// generic, so it compiles in this crate and at this crate's level of optimisation.
    fn call(op: Op, args: &[Self], result: &mut [Self]);
}

impl Sealed for f64 {
    const CONSTANTS: Constants<f64> = WIDE_CONSTANTS;

    #[inline(never)]
    fn call(op: Op, args: &[f64], result: &mut [f64]) {
        match (op, result.len()) {
            (Op::Function(function), 2) => evaluate::<2, 3>(function, args, result),
            (Op::Function(function), 3) => evaluate::<3, 4>(function, args, result),
            (Op::Function(function), _) => evaluate::<4, 5>(function, args, result),
            _ => call([map::DD, map::TD, map::QD], op, args, result),
        }
    }
}

impl Sealed for f32 {
    const CONSTANTS: Constants<f32> = NARROW_CONSTANTS;

    #[inline(never)]
    fn call(op: Op, args: &[f32], result: &mut [f32]) {
        call([map::DS, map::TS, map::QS], op, args, result);
    }
}

/// The body of the kernel's scalar loop. A function is bound by latency, so successive calls overlap
/// unless the loop's own instructions come between them.
#[inline(always)]
fn evaluate<const K: usize, const L: usize>(function: Function, args: &[f64], result: &mut [f64]) {
    let (first, last) = args.first_chunk::<K>().zip(args.last_chunk()).expect("an argument");
    let words = Elementary::<L>(function).evaluate([*first, *last]);
    result.copy_from_slice(&words);
}

/// Runs the kernel for two, three or four words on one entry.
#[inline(always)]
fn call<W: Ieee>(kernels: [MapKernel; 3], op: Op, mut args: &[W], result: &mut [W]) {
    let (mut sources, mut count) = ([Source::Output; 3], 0);
    while let Some(argument) = args.split_off(..result.len()) {
        sources[count] = Source::Value(bytemuck::must_cast_slice(argument));
        count += 1;
    }
    kernels[result.len() - 2](op, &sources[..count], bytemuck::must_cast_slice_mut(result));
}

impl<T: Word, const K: usize> MultiWord<T, K> {
    /// Arithmetic costs little more than a call, so an optimised build compiles it in the caller's
    /// crate. Without the optimiser that would be far slower than [`call`](Self::call).
    #[inline(always)]
    pub(crate) fn compute<const N: usize>(
        operation: impl Operation<T, K, N>,
        op: Op,
        args: [Self; N],
    ) -> Self {
        if const { cfg!(debug_assertions) } {
            Self::call(op, args)
        } else if const { K == 2 } {
            Self(operation.evaluate(bytemuck::must_cast(args)))
        } else {
            Self::compute_long(operation, args)
        }
    }

    /// Networks of more than two words are long, so the optimiser inlines them only where it pays.
    #[inline]
    fn compute_long<const N: usize>(operation: impl Operation<T, K, N>, args: [Self; N]) -> Self {
        Self(operation.evaluate(bytemuck::must_cast(args)))
    }

    /// Applies `op` through the kernel that arrays use.
    #[inline(always)]
    pub(crate) fn call<const N: usize>(op: Op, args: [Self; N]) -> Self {
        let (args, mut result): ([[T; K]; N], _) = (bytemuck::must_cast(args), Self::ZERO);
        T::call(op, args.as_flattened(), &mut result.0);
        result
    }
}
