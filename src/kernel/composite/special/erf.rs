//! The error function and its complement.
//!
//! Whichever of the two is the smaller is `e^(-x²) g(|x|)`, for a `g` that varies slowly: `erf` up
//! to about 1/2, and `erfc` from there on. The other is a difference that does not cancel.

use super::taylor::{PLACES, TERMS, Table, node, nodes_in};
use crate::kernel::composite::batch::Batch;
use crate::kernel::composite::{Reals, fixed};
use dashu_int::IBig;
use dashu_int::ops::{SquareRoot, UnsignedAbs};

/// From here on, `erfc` underflows to zero.
pub const TABLE_END: f64 = 28.0;
/// The first node at which `g` stands for `erfc`. Nodes are those of `1 + |x|`.
const FIRST_COMPLEMENT: f64 = 1.5;

static TABLE: Table<{ nodes_in(6) }> = Table::new(taylor_series);

pub fn erf(x: Batch) -> Batch {
    let smaller = smaller(x);
    Batch::select(&x.test(is_complement_at), smaller.plus(-1.0), smaller).copysign(x)
}

pub fn erfc(x: Batch) -> Batch {
    // 1 - erf(x) near zero, and beyond that erfc(x) or 2 - erfc(-x).
    let whole = x.map_leading(|x| if is_complement_at(x) { 1.0 - x.signum() } else { 1.0 });
    let signs = x.leading_words().map(|x| if is_complement_at(x) { x } else { -x });
    x.singles(whole) + smaller(x).times_signs(signs)
}

fn is_complement_at(x: f64) -> bool {
    node(1.0 + x.abs()) >= FIRST_COMPLEMENT
}

/// The smaller of `erf |x|` and `erfc |x|`.
fn smaller(x: Batch) -> Batch {
    let nodes = x.map_leading(|x| node(1.0 + x.abs()));
    let h = x.abs() + x.singles(x.map_leading(|x| 1.0 - node(1.0 + x.abs())));
    let wide = x.with_words(x.words() + 1);
    (-wide * wide).guarded_exp() * TABLE.sum(nodes, h, x.words())
}

/// The Taylor coefficients of `g` about `x = node / 64 - 1`, from `g' = 2 x g ± 2 / √π`.
fn taylor_series(node: i64) -> Vec<IBig> {
    let x = node - 64;
    // The two series below cancel to `e^(-x²)` of their size.
    let extra = (x * x * 3 / (2 * 64 * 64)) as usize;
    let places = PLACES + extra;
    let slope =
        IBig::from(((IBig::from(4) << (3 * places)) / fixed::pi(places)).unsigned_abs().sqrt());
    // Sums terms, each of which is the one before times `2 x² / n`, for every second `n` from `first`.
    let sum = |mut term: IBig, first: i64| {
        let mut sum = IBig::ZERO;
        for n in (first..).step_by(2) {
            if term.is_zero() {
                break;
            }
            sum += &term;
            term = term * (2 * x * x) / (64 * 64 * n);
        }
        sum
    };
    let scaled_erf = sum((&slope * x) >> 6, 3);
    let (value, slope) = match node as f64 >= 64.0 * FIRST_COMPLEMENT {
        true => (sum(IBig::ONE << places, 2) - scaled_erf, -slope),
        false => (scaled_erf, slope),
    };
    let mut series = vec![value.clone(), ((value * x) >> 5) + slope];
    for k in 2..TERMS {
        series.push((((&series[k - 1] * x) >> 5) + (&series[k - 2] << 1)) / k);
    }
    series.into_iter().map(|coefficient| coefficient >> extra).collect()
}
