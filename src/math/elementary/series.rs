//! Power series whose small terms are summed in fewer words.

use super::Doubles;
use super::steps::{constant, outlined};
use crate::arith::{exp2i, unrolled};
use crate::math::constants::Wide;
use crate::network::levels::{accumulate, product};
use crate::network::{MAX_WORDS, resize};

/// The series `c1 r + c2 r^2 + ...`, which stands beside a leading term of 1.
pub struct Series {
    coefficients: Vec<Wide>,
    /// How many terms matter at a precision of 0, 1, 2, ... words.
    terms_within: [usize; MAX_WORDS + 1],
}

impl Series {
    /// Takes coefficients for as long as they matter to arguments up to `radius`.
    pub fn new(radius: f64, mut coefficient: impl FnMut(usize) -> Wide) -> Self {
        let mut series = Self { coefficients: Vec::new(), terms_within: [0; MAX_WORDS + 1] };
        let mut power = 1.0;
        loop {
            let next = coefficient(series.coefficients.len() + 1);
            power *= radius;
            let matters = |words: usize| next[0].abs() * power > exp2i(-53 * words as i32 - 4);
            if !matters(MAX_WORDS) {
                return series;
            }
            series.coefficients.push(next);
            for words in (1..=MAX_WORDS).filter(|&words| matters(words)) {
                series.terms_within[words] += 1;
            }
        }
    }

    /// The sum as levels, with an error well under `u^K`.
    #[inline(always)]
    pub(super) fn sum<A: Doubles, const K: usize>(&self, a: A, r: [A::V; K]) -> [A::V; K] {
        outlined(
            a,
            #[inline(always)]
            || {
                let mut sum = [a.number(0.0); K];
                unrolled!(N in [1, 2, 3, 4, 5] {
                    if const { N <= K } {
                        let terms = self.terms_within[K - N]..self.terms_within[K - N + 1];
                        let (r, mut short): ([A::V; N], [A::V; N]) = (resize(a, r), resize(a, sum));
                        for &coefficient in self.coefficients[terms].iter().rev() {
                            short = accumulate(a, constant(a, coefficient), short, r);
                        }
                        sum = resize(a, short);
                    }
                });
                product(a, sum, r)
            },
        )
    }

    /// `x (1 + sum(r))` as levels.
    #[inline(always)]
    pub(super) fn times<A: Doubles, const K: usize>(
        &self,
        a: A,
        x: [A::V; K],
        r: [A::V; K],
    ) -> [A::V; K] {
        add_product(a, x, x, self.sum(a, r))
    }
}

/// `c + x * y` as levels.
#[inline(always)]
pub(super) fn add_product<A: Doubles, const K: usize>(
    a: A,
    c: [A::V; K],
    x: [A::V; K],
    y: [A::V; K],
) -> [A::V; K] {
    if const { K == 2 } {
        accumulate(a, c, x, y)
    } else {
        outlined(
            a,
            #[inline(always)]
            || accumulate(a, c, x, y),
        )
    }
}
