//! Elementary functions to hundreds of bits, by other methods than the library's.

use super::Exact;
use std::sync::LazyLock;

const BITS: usize = 600;

pub fn int(n: i32) -> Exact {
    Exact::integer(n)
}

/// By Euler's series.
pub static PI: LazyLock<Exact> = LazyLock::new(|| {
    series(3000, int(2), |term, n| (term * &int(n)).over_to(&int(2 * n + 1), 3000))
});

/// Sums terms, each made from the one before and its own index, until `bits` bits are settled.
pub fn series(bits: usize, first: Exact, next: impl Fn(&Exact, i32) -> Exact) -> Exact {
    let (mut sum, mut term) = (first.clone(), first);
    for n in 1.. {
        term = next(&term, n).cut(bits);
        if term.is_zero() || term.order() < sum.order() - bits as isize {
            break;
        }
        sum = &sum + &term;
    }
    sum.cut(bits)
}

/// By halving the argument, and doubling with `m (m + 2)`.
pub fn exp_m1(x: &Exact) -> Exact {
    let halvings = (x.order() + 8).max(0);
    let r = x.clone().shifted(-halvings).cut(BITS);
    let small = series(BITS, r.clone(), |term, n| (term * &r).over(&int(n + 1)));
    (0..halvings).fold(small, |m, _| (&m * &(&m + &int(2))).cut(BITS))
}

pub fn exp(x: &Exact) -> Exact {
    let grown = &exp_m1(&x.abs()) + &int(1);
    if *x < int(0) { int(1).over(&grown) } else { grown }
}

/// By Newton's method on the exponential.
pub fn ln(x: &Exact) -> Exact {
    let excess = x - &int(1);
    let near_one = excess.order() < 0;
    let far =
        || x.clone().shifted(-x.order()).to_f64().ln() + x.order() as f64 * std::f64::consts::LN_2;
    (0..4).fold(Exact::float(if near_one { excess.to_f64().ln_1p() } else { far() }), |y, _| {
        let power = exp(&y);
        let shortfall = if near_one { &excess - &exp_m1(&y) } else { x - &power };
        (&y + &shortfall.over(&power)).cut(BITS)
    })
}

pub fn sin(x: &Exact) -> Exact {
    let halves = (&x.over_to(&PI, 1200) + &Exact::float(0.5)).floor();
    let r = (x - &(&Exact::integer(halves.clone()) * &PI)).cut(BITS);
    let square = (&r * &r).cut(BITS);
    let sine = series(BITS, r, |term, n| (term * &square).over(&int(-2 * n * (2 * n + 1))));
    if halves % 2 == 0 { sine } else { -&sine }
}

pub fn cos(x: &Exact) -> Exact {
    sin(&(x + &PI.clone().shifted(-1)))
}

/// By halving the angle, then Gregory's series.
pub fn atan2(y: &Exact, x: &Exact) -> Exact {
    if *x < int(0) {
        return &(&*PI * &int(if *y < int(0) { -1 } else { 1 })) - &atan2(y, &-x);
    }
    let t = y.over(&(0..6).fold(x.clone(), |x, _| (&x + &hypot(&x, y)).cut(BITS)));
    let square = (&t * &t).cut(BITS);
    series(BITS, t, |term, n| (&(term * &square) * &int(1 - 2 * n)).over(&int(2 * n + 1)))
        .shifted(6)
}

pub fn hypot(x: &Exact, y: &Exact) -> Exact {
    (&(x * x) + &(y * y)).sqrt()
}

pub fn sinh(x: &Exact) -> Exact {
    (&exp_m1(x) - &exp_m1(&-x)).shifted(-1)
}

pub fn cosh(x: &Exact) -> Exact {
    (&exp(x) + &exp(&-x)).shifted(-1)
}

/// `sqrt(1 - x^2)`.
pub fn leg(x: &Exact) -> Exact {
    (&int(1) - &(x * x)).abs().sqrt()
}
