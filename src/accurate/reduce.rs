//! Accurate reductions, with the inputs widened a piece at a time.

use crate::driver::map::evaluate;
use crate::driver::{Conjugate, reduce};
use crate::gemm::widened::convert_rows;
use crate::kernel::Entry;
use crate::kernel::reduce::ReduceKernel;
use crate::kernel::scratch::{Scratch, Slot};
use crate::kernel::table::Widening;
use crate::math::Op;
use crate::view::View;

pub fn sum(input: &Widening, x: View) -> Entry {
    if input.has_narrow_kernels {
        return reduce::sum(input.wide, x);
    }
    widened(input, input.wide.kernels.sum, x, x)
}

pub fn dot(input: &Widening, x: View, y: View) -> Entry {
    if input.has_narrow_kernels {
        return reduce::dot(input.wide, x, y, Conjugate::No);
    }
    widened(input, input.wide.kernels.dot, x, y)
}

pub fn norm(input: &Widening, x: View) -> Entry {
    if input.has_narrow_kernels {
        return reduce::norm(input.wide, x);
    }
    evaluate(input.wide, Op::Sqrt, [&dot(input, x, x)])
}

/// Sums in `f64`, whose range holds every product of narrower floats, so nothing needs scaling.
fn widened(input: &Widening, kernel: ReduceKernel, x: View, y: View) -> Entry {
    reduce::in_tree(input.wide, x, y, &|x, y| {
        let (mut scratch, mut sum) = (Scratch::take(Slot::Widened), Entry::zero(size_of::<f64>()));
        let bytes = x.len() * sum.len();
        let (first, second) = scratch.bytes(2 * bytes).split_at_mut(bytes);
        convert_rows(input.widen, x, first, sum.len());
        if x.is_same(&y) {
            kernel(first, first, &mut sum);
        } else {
            convert_rows(input.widen, y, second, sum.len());
            kernel(first, second, &mut sum);
        }
        sum
    })
}
