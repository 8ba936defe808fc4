//! The last step of a product: `C = alpha S + beta C`.

use crate::arith::Backend;
use crate::driver::map::Operand::{Array, Output, Value};
use crate::driver::map::map_here;
use crate::kernel::Entry;
use crate::kernel::map::Map;
use crate::math::Basic;
use ndarray::{ArrayView2, ArrayViewMut2};

/// The scalars of a product.
#[derive(Clone, Copy)]
pub struct Update<T> {
    pub alpha: T,
    pub beta: T,
}

impl<T: Entry> Update<T> {
    /// The update for later blocks of the same sum.
    pub fn continued(self) -> Self {
        Self { beta: T::one(), ..self }
    }

    /// `C = beta C`, where a zero overwrites even NaN.
    pub fn scale(self, backend: Backend, mut c: ArrayViewMut2<T>) {
        if self.beta.is_zero() {
            c.fill(T::zero());
        } else if !self.beta.is_one() {
            map_here(backend, Map::Basic(Basic::Mul), [Output, Value(self.beta), Output], c);
        }
    }

    /// Applies the update, given the sums row by row.
    pub fn apply_rows(self, backend: Backend, sums: &[T], c: ArrayViewMut2<T>) {
        self.apply(
            backend,
            ArrayView2::from_shape(c.dim(), sums).expect("a sum for each entry"),
            c,
        );
    }

    pub fn apply(self, backend: Backend, sums: ArrayView2<T>, mut c: ArrayViewMut2<T>) {
        let (operation, operands) = if self.beta.is_zero() {
            if self.alpha.is_one() {
                return c.assign(&sums);
            }
            (Basic::Mul, [Array(sums), Value(self.alpha), Output])
        } else {
            self.scale(backend, c.view_mut());
            match self.alpha {
                alpha if alpha.is_one() => (Basic::Add, [Output, Array(sums), Output]),
                alpha if (-alpha).is_one() => (Basic::Sub, [Output, Array(sums), Output]),
                alpha => (Basic::MulAdd, [Array(sums), Value(alpha), Output]),
            }
        };
        map_here(backend, Map::Basic(operation), operands, c);
    }
}
