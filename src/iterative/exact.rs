//! Residuals without rounding error, for the verdicts that working precision cannot give.

use crate::element::size::{epsilon, ldexp};
use crate::element::{Element, Real};
use crate::scalar::Qd;
use ndarray::ArrayRef1;
use num_traits::Float;

/// Writes `(b - A x) 2^exponent` to `r`, where `row(i)` lists a row's columns and finite entries.
///
/// Each entry is summed exactly and then rounded to its type. None is rounded to zero.
pub fn residual<S: Element, T: Element, Row: Iterator<Item = (usize, S)>>(
    row: impl Fn(usize) -> Row,
    x: &ArrayRef1<T>,
    b: &ArrayRef1<T>,
    exponent: i32,
    r: &mut ArrayRef1<T>,
) {
    let [mut real, mut imaginary] = [LongAccumulator::ZERO; 2];
    for (i, r) in r.iter_mut().enumerate() {
        real.add_product(b[i].real_part(), 1.0);
        imaginary.add_product(b[i].imaginary_part(), 1.0);
        for (j, a) in row(i).filter(|(_, a)| !a.is_zero()) {
            real.add_product(-a.real_part(), x[j].real_part());
            if T::IS_COMPLEX {
                real.add_product(a.imaginary_part(), x[j].imaginary_part());
                imaginary.add_product(-a.real_part(), x[j].imaginary_part());
                imaginary.add_product(-a.imaginary_part(), x[j].real_part());
            }
        }
        *r = T::from_parts(real.take(exponent), imaginary.take(exponent));
    }
}

/// The bits between one digit of the accumulator and the next.
const DIGIT_BITS: i32 = 32;
/// The exponent of the lowest digit. `integer_decode` gives none below -1075.
const LOWEST: i32 = -2 * 1075;
/// The digits above a term's own that its carries can reach.
const CARRY_DIGITS: usize = 4;
const DIGITS: usize = ((2 * f64::MAX_EXP - LOWEST) / DIGIT_BITS) as usize + CARRY_DIGITS;

/// Kulisch's long accumulator: a fixed-point number wide enough for any product of two `f64`.
///
/// Digits are stored in 128 bits, so that carries can wait until the sum is read.
struct LongAccumulator {
    digits: [i128; DIGITS],
    /// The digits outside `low..high` are zero.
    low: usize,
    high: usize,
}

impl LongAccumulator {
    const ZERO: Self = Self { digits: [0; DIGITS], low: DIGITS, high: 0 };

    fn add_product(&mut self, x: impl Real, y: impl Real) {
        let y = words(y);
        for (x_digits, x_exponent) in words(x) {
            for (y_digits, y_exponent) in y.clone() {
                self.add(i128::from(x_digits) * i128::from(y_digits), x_exponent + y_exponent);
            }
        }
    }

    /// Adds `integer 2^exponent`.
    #[inline]
    fn add(&mut self, integer: i128, exponent: i32) {
        let place = exponent - LOWEST;
        let (index, offset) = ((place / DIGIT_BITS) as usize, place % DIGIT_BITS);
        self.digits[index] += i128::from(integer as u64) << offset;
        self.digits[index + 2] += (integer >> 64) << offset;
        (self.low, self.high) = (self.low.min(index), self.high.max(index + 2 + CARRY_DIGITS));
    }

    /// The sum times `2^exponent`. It leaves the accumulator at zero.
    fn take<R: Real>(&mut self, exponent: i32) -> R {
        let (low, high) = (self.low.min(self.high), self.high);
        let digits = &mut self.digits[low..high];
        // Digits of either sign, so that the leading one gives the sum's sign and size.
        let mut carry = 0;
        for digit in digits.iter_mut() {
            let total = *digit + carry;
            *digit = i128::from(total as i32);
            carry = (total - *digit) >> DIGIT_BITS;
        }
        let sum = digits.iter().rposition(|&digit| digit != 0).map_or(R::zero(), |top| {
            let needed = (-epsilon::<R>().log2()) as usize / DIGIT_BITS as usize + 2;
            let leading = digits[top.saturating_sub(needed)..=top].iter();
            let value = leading.fold(R::zero(), |lower, &digit| {
                ldexp(lower, -DIGIT_BITS) + R::from_double(f64::from(digit as i32))
            });
            let sum = ldexp(value, (low + top) as i32 * DIGIT_BITS + LOWEST + exponent);
            sum.abs().max(R::min_positive_value()).copysign(value)
        });
        digits.fill(0);
        (self.low, self.high) = (DIGITS, 0);
        sum
    }
}

/// The words of `x` that are not zero, each as an integer and its power of two.
fn words(x: impl Real) -> impl Iterator<Item = (i64, i32)> + Clone {
    x.convert::<Qd>().words().into_iter().filter(|&word| word != 0.0).map(|word| {
        let (digits, exponent, sign) = word.integer_decode();
        (digits as i64 * i64::from(sign), exponent.into())
    })
}
