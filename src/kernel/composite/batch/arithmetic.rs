//! The arithmetic of a batch.

use super::{Batch, Mask, flipped, padded};
use crate::kernel::composite::{Reals, fused};
use crate::kernel::map::{self, Source};
use crate::math::Op;
use crate::math::constants::Wide;
use crate::math::dyadic::Dyadic;
use crate::math::elementary::Function;
use crate::math::elementary::fused::{SinCos, SumOfProducts};
use crate::math::words::ldexp;
use crate::network::MAX_WORDS;
use bytemuck::{cast_slice, cast_slice_mut};
use std::ops::{Add, Div, Mul, Neg, Sub};

impl<'a> Batch<'a> {
    fn source(self) -> Source<'a> {
        Source::Slice(cast_slice(self.data))
    }

    #[inline(never)]
    fn run(self, op: Op, sources: &[Source]) -> Self {
        let kernel = [map::DD, map::TD, map::QD, map::five_words][self.words - 2];
        self.build(|out| kernel(op, sources, cast_slice_mut(out)))
    }

    /// Applies `op` with the same second argument in every lane.
    #[inline(never)]
    pub fn with_value(self, op: Op, value: &Wide) -> Self {
        self.run(op, &[self.source(), Source::Value(cast_slice(&value[..self.words]))])
    }

    pub fn function(self, function: Function) -> Self {
        self.run(Op::Function(function), &[self.source()])
    }

    /// `self * 2^exponent`, for any exponent.
    pub fn ldexp(self, exponent: i64) -> Self {
        let exponent = exponent.clamp(-2500, 2500) as i32;
        if exponent == 0 {
            return self;
        }
        // Zeros behind the words change nothing, and let one copy of `ldexp` serve every width.
        self.patch(&Mask::full(self.len), &|lane| ldexp(padded(self.lane(lane)), exponent))
    }

    /// The exact `a b + c d + constant` of one lane, whose factors have these exponents beside them.
    pub fn exact_sum(products: [[(&[f64], i64); 2]; 2], constant: f64) -> Dyadic {
        let mut sum = Dyadic::from_words(&[constant]);
        for [(x, x_exponent), (y, y_exponent)] in products {
            if x[0] != 0.0 && y[0] != 0.0 {
                let (x, y) = (Dyadic::from_words(x), Dyadic::from_words(y));
                let exponent = x.exponent + y.exponent + (x_exponent + y_exponent) as isize;
                let product = Dyadic { integer: x.integer * y.integer, exponent };
                let exponent = exponent.min(sum.exponent);
                let integer = sum.in_units(exponent) + product.in_units(exponent);
                sum = Dyadic { integer, exponent };
            }
        }
        sum
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident),*) => {$(
        impl $trait for Batch<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.run(Op::$trait, &[self.source(), other.source()])
            }
        }
    )*};
}

operators!(Add::add, Sub::sub, Mul::mul, Div::div);

impl Neg for Batch<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.scale(-1.0)
    }
}

impl Reals for Batch<'_> {
    fn words(self) -> usize {
        self.words
    }

    /// Dropping the last words of a normalised number rounds it.
    #[inline(never)]
    fn with_words(self, words: usize) -> Self {
        if words == self.words {
            self
        } else if words < self.words {
            self.arena.load(self.data, self.words, words)
        } else {
            let wider = Self { words: self.words + 1, ..self }.build(|data| {
                with_constant!(
                    K = self.words,
                    {
                        for (to, from) in data
                            .as_chunks_mut::<{ K + 1 }>()
                            .0
                            .iter_mut()
                            .zip(self.data.as_chunks::<K>().0)
                        {
                            to[..K].copy_from_slice(from);
                            to[K] = 0.0;
                        }
                    },
                    [2, 3, 4]
                );
            });
            wider.with_words(words)
        }
    }

    fn split_guard(self) -> (Self, Self) {
        let rounded = self.with_words(self.words - 1);
        let last_words =
            Self { data: &self.data[rounded.words..], ..self }.map_leading(|word| word);
        (rounded, rounded.singles(last_words))
    }

    #[inline(never)]
    fn constant(self, value: f64) -> Self {
        self.repeat(&padded(&[value]))
    }

    #[inline]
    fn test(self, predicate: impl Fn(f64) -> bool) -> Mask {
        Mask::new(self.leading_words().map(predicate))
    }

    #[inline(never)]
    fn select(mask: &Mask, yes: Self, no: Self) -> Self {
        if !mask.any() {
            return no;
        }
        no.build(|data| {
            with_constant!(K = no.words, {
                let sides = no.data.as_chunks::<K>().0.iter().zip(yes.data.as_chunks::<K>().0);
                for ((to, (no, yes)), &is_set) in
                    data.as_chunks_mut().0.iter_mut().zip(sides).zip(mask.lanes())
                {
                    *to = *std::hint::select_unpredictable(is_set, yes, no);
                }
            });
        })
    }

    #[inline(never)]
    fn copysign(self, sign: Self) -> Self {
        self.build(|data| {
            with_constant!(K = self.words, {
                let pairs = self.data.as_chunks::<K>().0.iter().zip(sign.data.as_chunks::<K>().0);
                for (to, (from, sign)) in data.as_chunks_mut().0.iter_mut().zip(pairs) {
                    *to = flipped(*from, from[0].to_bits() ^ sign[0].to_bits());
                }
            });
        })
    }

    #[inline(never)]
    fn abs(self) -> Self {
        self.times_signs(self.leading_words())
    }

    #[inline(never)]
    fn scale(self, power_of_two: f64) -> Self {
        self.build(|data| {
            data.iter_mut().zip(self.data).for_each(|(to, from)| *to = from * power_of_two)
        })
    }

    fn plus(self, term: f64) -> Self {
        self.with_value(Op::Add, &padded(&[term]))
    }

    fn times(self, factor: f64) -> Self {
        self.with_value(Op::Mul, &padded(&[factor]))
    }

    fn mul_add(self, y: Self, c: Self) -> Self {
        self.run(Op::MulAdd, &[self.source(), y.source(), c.source()])
    }

    /// A guard word absorbs some cancellation. The lanes that have more are summed in integers.
    #[inline(never)]
    fn sum_of_products([[a, b], [c, d]]: [[Self; 2]; 2], constant: f64) -> Self {
        // Adding -0 changes no sum, not even the sign of a zero.
        let (factors, term) =
            ([a.data, b.data, c.data, d.data], if constant == 0.0 { -0.0 } else { constant });
        let sum = a.build(|sum| {
            with_constant!(K = a.words, {
                const L: usize = if K < MAX_WORDS { K + 1 } else { K };
                fused::run::<_, K, 4, 1>(SumOfProducts::<L>(term), factors, [sum]);
            });
        });
        sum.patch(&sum.test(f64::is_nan), &|lane| {
            let factors = [[a, b], [c, d]].map(|pair| pair.map(|x| (x.lane(lane), 0)));
            let are_finite = factors.as_flattened().iter().all(|(x, _)| x[0].is_finite());
            if are_finite {
                Self::exact_sum(factors, constant).to_words()
            } else {
                padded(&[f64::NAN])
            }
        })
    }

    fn sqrt(self) -> Self {
        self.run(Op::Sqrt, &[self.source()])
    }

    fn exp(self) -> Self {
        self.function(Function::Exp)
    }

    fn sinh(self) -> Self {
        self.function(Function::Sinh)
    }

    fn sin_cos(self) -> (Self, Self) {
        let [sin, cos] = [(); 2].map(|()| self.arena.allocate(self.data.len()));
        with_constant!(
            K = self.words,
            {
                fused::run::<_, K, 1, 2>(SinCos::<{ K + 1 }>, [self.data], [&mut *sin, &mut *cos]);
            },
            [2, 3, 4]
        );
        let (sin, cos) = (Self { data: sin, ..self }, Self { data: cos, ..self });
        let is_left = cos.test(f64::is_nan);
        if !is_left.any() {
            return (sin, cos);
        }
        let redo = |values: Self, function| {
            values.replace(&is_left, self.subset(&is_left).function(function))
        };
        (redo(sin, Function::Sin), redo(cos, Function::Cos))
    }

    fn ln_1p(self) -> Self {
        self.function(Function::Ln1p)
    }

    fn atan2(self, x: Self) -> Self {
        self.run(Op::Function(Function::Atan2), &[self.source(), x.source()])
    }
}
