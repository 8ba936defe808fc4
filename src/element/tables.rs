//! Each element type's kernels, routes and routines.

use super::routines::{self, Routines};
use super::{Element, Real, Sealed, Widest};
use crate::arith::Backend;
use crate::driver;
use crate::gemm::{self, Fast, residue, widened};
use crate::kernel::map::{self, Map, Source};
use crate::kernel::reduce::{Magnitude, Product, Value, reduce};
use crate::kernel::summation::{Biased, Stepwise};
use crate::kernel::{Entry, Kernels, Number, Stored, rotate::rotate, slab, tile};
use crate::math::words::shift_number;
use crate::scalar::{Dd, Ds, Qd, Qs, Td, Ts};
use num_complex::Complex;

macro_rules! routines {
    ($type:ty, spectral $spectral:ty: $($name:ident: $routine:expr),*) => {
        impl Sealed for $type {
            type Spectral = $spectral;

            #[inline]
            fn routines() -> &'static Routines<Self> {
                static TABLE: Routines<$type> = Routines {
                    map_slices: driver::map::map_slices,
                    map_matrices: driver::map::map_matrices,
                    map_arrays: driver::map::map_arrays,
                    $($name: $routine),*
                };
                &TABLE
            }
        }
    };
}

macro_rules! elements {
    ($($type:ident: $k:literal words, spectral $spectral:ident, cost $cost:literal, $map:expr, $fast:expr, |$x:ident| $rough:expr, $narrow:expr;)*) => {$(
        impl Entry for $type {
            const COST: usize = $cost;

            fn apply(backend: Backend, map: Map, sources: [Source<Self>; 3], out: &mut [Self]) {
                $map(backend, map, sources, out);
            }
        }

        impl Number for $type {
            #[inline]
            fn kernels() -> &'static Kernels<Self> {
                static TABLE: Kernels<$type> = Kernels {
                    dot: reduce::<Product, $type, $type, $k, $k>,
                    sum: reduce::<Value, $type, $type, $k, $k>,
                    absolute_sum: reduce::<Magnitude, $type, $type, $k, $k>,
                    fused: tile::sums::<Stepwise, $type, $type, $k, $k>,
                    tiny: tile::tiny_sums::<$type, $k>,
                    rotate: rotate::<$type, $k>,
                    slab: slab::sums::<$type, $k>,
                };
                &TABLE
            }

            #[inline]
            fn ldexp(self, exponent: i32) -> Self {
                bytemuck::cast(shift_number::<<Self as Stored<$k>>::Word, $k>(bytemuck::cast(self), exponent))
            }

            #[inline]
            fn leading_f64(self) -> f64 {
                let $x = self;
                $rough
            }
        }

        routines! { $type, spectral $spectral:
            dot: routines::real_dot,
            sum: routines::real_sum,
            absolute_sum: driver::reduce::absolute_sum,
            norm: routines::real_norm,
            slab: |backend, x, y, sums| ($type::kernels().slab)(backend, x, y, sums),
            gemm: |product, _| gemm::multiply(&$fast, product)
        }

        routines! { Complex<$type>, spectral Complex<$spectral>:
            dot: routines::complex_dot,
            sum: routines::complex_sum,
            absolute_sum: routines::complex_absolute_sum,
            norm: routines::complex_norm,
            slab: routines::complex_slab,
            gemm: |product, conjugates| gemm::complex::multiply($type::routines().gemm, product, conjugates)
        }

        impl Element for $type {
            type Real = Self;
            const IS_COMPLEX: bool = false;

            #[inline]
            fn from_parts(real: Self, _: Self) -> Self {
                real
            }
            #[inline]
            fn real_part(self) -> Self {
                self
            }
            #[inline]
            fn imaginary_part(self) -> Self {
                Self::default()
            }
            #[inline]
            fn divide(self, divisor: Self) -> Self {
                self / divisor
            }
        }

        impl Widest for $type {
            #[inline]
            fn to_widest(self) -> Qd {
                self.into()
            }
            #[inline]
            fn from_widest(value: Qd) -> Self {
                $narrow(value)
            }
        }

        impl Real for $type {}
    )*};
}

elements! {
    f32: 1 words, spectral f64, cost 1, map::map_floats, Fast::Library, |x| x.into(), Qd::into;
    f64: 1 words, spectral f64, cost 2, map::map_floats, Fast::Library, |x| x, Qd::into;
    Ds: 2 words, spectral Dd, cost 6, map::map_singles::<2, 2>, Fast::Biased(tile::sums::<Biased, Ds, Ds, 2, 2>), |x| x.0[0].into(), Qd::cast;
    Ts: 3 words, spectral Dd, cost 20, map::map_singles::<3, 3>, Fast::Widened(widened::sums, 96, 96), |x| x.0[0].into(), Qd::cast;
    Qs: 4 words, spectral Dd, cost 45, map::map_singles::<4, 3>, Fast::Widened(widened::sums, 40, 20), |x| x.0[0].into(), Qd::cast;
    Dd: 2 words, spectral Dd, cost 12, map::map_doubles::<2, 3>, Fast::Biased(tile::sums::<Biased, Dd, Dd, 2, 2>), |x| x.0[0], Qd::cast;
    Td: 3 words, spectral Td, cost 40, map::map_doubles::<3, 4>, Fast::Residues(residue::multiply, 56), |x| x.0[0], Qd::cast;
    Qd: 4 words, spectral Qd, cost 90, map::map_doubles::<4, 5>, Fast::Residues(residue::multiply, 32), |x| x.0[0], Qd::cast;
}
