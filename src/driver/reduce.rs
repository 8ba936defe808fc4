//! Reductions of vectors, in a tree whose shape depends on the length alone. A vector is one row.

use super::map::evaluate;
use super::{Conjugate, scaled, threads};
use crate::arith::{exp2i, exponent};
use crate::kernel::reduce::ReduceKernel;
use crate::kernel::scratch::{Scratch, Slot};
use crate::kernel::{Entry, Format, Table};
use crate::math::Op;
use crate::math::elementary::Function;
use crate::view::{View, ViewMut};

/// The most terms that go to a kernel at once.
const LEAF: usize = 4096;

/// Adds up what `leaf` makes of matching pieces of `x` and `y`.
#[inline]
pub fn in_tree(
    table: &Table,
    x: View,
    y: View,
    leaf: &(dyn Fn(View, View) -> Entry + Sync),
) -> Entry {
    if x.columns() <= LEAF { leaf(x, y) } else { in_halves(table, x, y, leaf) }
}

fn in_halves(
    table: &Table,
    x: View,
    y: View,
    leaf: &(dyn Fn(View, View) -> Entry + Sync),
) -> Entry {
    let middle = (x.columns() / 2).next_multiple_of(LEAF);
    let ((x0, x1), (y0, y1)) = (x.split_columns(middle), y.split_columns(middle));
    let (front, back) = threads::join(
        table.work([x.columns()]),
        || in_tree(table, x0, y0, leaf),
        || in_tree(table, x1, y1, leaf),
    );
    evaluate(table, Op::Add, [&front, &back])
}

/// Runs a kernel on vectors of any stride, on this thread.
pub fn on_views(kernel: ReduceKernel, x: View, y: View, sum: &mut [u8]) {
    if let (Some(x), Some(y)) = (x.as_bytes(), y.as_bytes()) {
        return kernel(x, y, sum);
    }
    let (mut scratch, bytes) = (Scratch::take(Slot::Gathered), x.len() * x.entry_size());
    let (front, back) = scratch.bytes(2 * bytes).split_at_mut(bytes);
    let first = x.gathered(front);
    kernel(first, if x.is_same(&y) { first } else { y.gathered(back) }, sum);
}

/// The sum by `kernel`. Where a piece of it is not finite, `careful` takes that piece again.
#[inline]
fn total(
    table: &Table,
    kernel: ReduceKernel,
    [x, y]: [View; 2],
    careful: &(dyn Fn(View, View) -> Entry + Sync),
) -> Entry {
    in_tree(table, x, y, &|x, y| {
        let mut sum = Entry::zero(table.format.size);
        on_views(kernel, x, y, &mut sum);
        if table.format.leading(&sum).is_finite() { sum } else { careful(x, y) }
    })
}

/// The complex number with these parts.
fn complex([real, imaginary]: [Entry; 2]) -> Entry {
    let mut number = Entry::zero(2 * real.len());
    number[..real.len()].copy_from_slice(&real);
    number[real.len()..].copy_from_slice(&imaginary);
    number
}

/// The dot product, with `x` conjugated or not.
pub fn dot(table: &Table, x: View, y: View, conjugate: Conjugate) -> Entry {
    let Some(real) = table.parts else {
        return total(table, table.kernels.dot, [x, y], &|x, y| {
            scaled::dot(table, x, y).value(table)
        });
    };
    let [[re_re, re_im], [im_re, im_im]] =
        x.parts().map(|x| y.parts().map(|y| dot(real, x, y, conjugate)));
    let [with_real, with_imaginary] =
        if conjugate == Conjugate::Yes { [Op::Add, Op::Sub] } else { [Op::Sub, Op::Add] };
    complex([
        evaluate(real, with_real, [&re_re, &im_im]),
        evaluate(real, with_imaginary, [&re_im, &im_re]),
    ])
}

/// The sum of the entries.
pub fn sum(table: &Table, x: View) -> Entry {
    match table.parts {
        Some(real) => complex(x.parts().map(|part| sum(real, part))),
        None => total(table, table.kernels.sum, [x, x], &|x, _| signed_sum(table, x, |_| 1.0)),
    }
}

/// The sum of the magnitudes of all parts, as a real number.
pub fn absolute_sum(table: &Table, x: View) -> Entry {
    let Some(real) = table.parts else {
        return total(table, table.kernels.absolute_sum, [x, x], &|x, _| {
            signed_sum(table, x, f64::signum)
        });
    };
    let [re, im] = x.parts().map(|part| absolute_sum(real, part));
    evaluate(real, Op::Add, [&re, &im])
}

/// The careful sum of the entries, each times the `sign` of its leading word.
#[cold]
fn signed_sum(table: &Table, x: View, sign: fn(f64) -> f64) -> Entry {
    let (format, size) = (&table.format, x.entry_size());
    let mut scratch = Scratch::take(Slot::Parts);
    let signs = scratch.bytes(x.columns() * size);
    for (j, entry) in signs.chunks_exact_mut(size).enumerate() {
        entry.copy_from_slice(&format.entry(sign(format.leading(x.entry(0, j))))[..size]);
    }
    scaled::dot(table, x, View::from_row(signs, size)).value(table)
}

/// Whether a sum of so many squares has neither overflowed nor lost digits to underflow.
pub fn squares_are_safe(format: &Format, squares: f64, terms: usize) -> bool {
    let least = exp2i(format.full_precision + format.word_precision() - 1);
    squares.is_finite() && squares >= least * terms as f64
}

/// The Euclidean norm, as a real number. The entries are scaled only if the squares leave the range.
pub fn norm(table: &Table, x: View) -> Entry {
    let format = &table.format;
    if let Some(real) = table.parts {
        let parts = x.parts().map(|part| norm(real, part));
        let nan = parts.into_iter().find(|part| format.leading(part).is_nan());
        return nan.unwrap_or_else(|| {
            evaluate(real, Op::Function(Function::Hypot), [&parts[0], &parts[1]])
        });
    }
    let squares = |x: View| {
        let mut sum = Entry::zero(format.size);
        on_views(table.kernels.dot, x, x, &mut sum);
        sum
    };
    let sum = in_tree(table, x, x, &|x, _| squares(x));
    if squares_are_safe(format, format.leading(&sum), x.len()) {
        return evaluate(table, Op::Sqrt, [&sum]);
    }
    let largest = format.fold_leading(x, 0.0, |largest: f64, word| {
        if word.is_nan() || word.abs() > largest { word.abs() } else { largest }
    });
    if largest == 0.0 || !largest.is_finite() {
        return format.entry(largest);
    }
    let sum = in_tree(table, x, x, &|x, _| {
        let mut scratch = Scratch::take(Slot::Parts);
        let scaled = x.copy_to(scratch.bytes(x.len() * x.entry_size()));
        format.scale_words(scaled, -exponent(largest));
        squares(ViewMut::from_row(scaled, x.entry_size()).into_view())
    });
    let mut norm = evaluate(table, Op::Sqrt, [&sum]);
    (table.kernels.ldexp)(&mut norm, exponent(largest));
    norm
}
