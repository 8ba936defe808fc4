//! One sweep of the QR iteration: a chain of small bulges, chased down the diagonal together
//! (Braman, Byers and Mathias; `laqr5`).

use super::block::{from_complex, to_complex};
use super::similarity::Similarity;
use super::transform::{ShortReflector, Transform, annihilate, reflect};
use crate::blas::Side;
use crate::element::Element;
use crate::element::size::{exponent, ldexp, leading_abs, mul_add};
use num_complex::Complex;
use std::ops::Range;

/// The two shifts of a bulge. For a real matrix they are both real, or conjugates.
pub type Shifts<R> = [Complex<R>; 2];

/// The rows between one bulge and the next. They can be this close because each leaves its last row
/// unfilled until its next step (Karlsson, Kressner and Lang).
const SPACING: usize = 2;
/// The fewest steps in a stretch. The window of one bulge is then 16 rows, which fill whole SIMD vectors.
const STRETCH: usize = 14;

/// A multiple of the first column of `(H - s0) (H - s1)`, given the entries of a Hessenberg H (`laqr1`).
pub fn first_column<T: Element>(
    h: impl Fn(usize, usize) -> T,
    [s0, s1]: Shifts<T::Real>,
) -> [T; 3] {
    let (first, second) = (to_complex(h(0, 0)) - s0, to_complex(h(0, 0)) - s1);
    // One factor of each product is scaled down to 1, so that none leaves the range.
    let scale = -exponent(leading_abs(second).max(leading_abs(h(1, 0))));
    let below = ldexp(h(1, 0), scale);
    [
        from_complex::<T>(first * ldexp(second, scale)) + below * h(0, 1),
        below * from_complex(first + (to_complex(h(1, 1)) - s1)),
        below * h(2, 1),
    ]
}

impl<T: Element> Similarity<'_, T> {
    /// Chases a bulge for each pair of shifts through an unreduced block of three rows or more.
    ///
    /// The chain moves a stretch at a time. Meanwhile only the window that it crosses is kept up to date,
    /// and the rest then takes all of the stretch's reflectors in one pass.
    pub fn sweep(&mut self, active: Range<usize>, shifts: &[Shifts<T::Real>]) {
        let (Range { start: top, end }, chain) = (active, SPACING * (shifts.len() - 1));
        let (steps, stretch) = (end - top - 1 + chain, chain.max(STRETCH));
        let mut latest = vec![None::<ShortReflector<T>>; shifts.len()];
        for first in (0..steps).step_by(stretch) {
            let last = steps.min(first + stretch) - 1;
            let window = top + first.saturating_sub(chain)..end.min(top + last + 3);
            let mut reflectors = Vec::with_capacity(stretch * shifts.len());
            for step in first..=last {
                for (bulge, &shifts) in shifts.iter().enumerate().take(step / SPACING + 1) {
                    let (k, h) = (top + step - SPACING * bulge, &mut *self.h);
                    if k + 1 >= end {
                        continue;
                    }
                    let rows = k..end.min(k + 3);
                    let reflector = if let Some(ShortReflector { v, t, .. }) = latest[bulge] {
                        if k + 2 < end {
                            let sum = h[[k + 2, k + 1]] * t[2];
                            (h[[k + 2, k - 1]], h[[k + 2, k]]) = (sum, sum * v[0].conjugate());
                            h[[k + 2, k + 1]] = mul_add(sum, v[1].conjugate(), h[[k + 2, k + 1]]);
                        }
                        let (reflector, head) = annihilate(rows.clone(), |i| h[[i, k - 1]]);
                        rows.for_each(|i| h[[i, k - 1]] = if i == k { head } else { T::zero() });
                        reflector
                    } else {
                        let column = first_column(|i, j| h[[k + i, k + j]], shifts);
                        annihilate(rows, |i| column[i - k]).0
                    };
                    latest[bulge] = Some(reflector);
                    reflect(Side::Left, &[reflector], h, k..window.end);
                    reflect(Side::Right, &[reflector], h, window.start..end.min(k + 3));
                    reflectors.push(reflector);
                }
            }
            self.spread(Transform::Reflectors(reflectors), window, top..end);
        }
    }
}
