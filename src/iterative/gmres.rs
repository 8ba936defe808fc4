//! Restarted generalised minimal residuals (Saad and Schultz), preconditioned on the right.

use super::driver::{Method, Run};
use super::vector::Vector;
use crate::blas::{Rotation, rotg};
use crate::element::Element;
use crate::element::size::{epsilon, leading_abs};
use ndarray::Array2;
use num_traits::{Float, Zero};
use std::ops::ControlFlow;

pub struct Gmres<V: Vector> {
    basis: Vec<V>,
    preconditioned: V,
    /// The Hessenberg matrix, rotated to a triangle, a column in each row.
    columns: Array2<V::Entry>,
    rotations: Vec<Rotation<V::Entry>>,
    /// The rotated right-hand side of the small least-squares problem.
    projected: Vec<V::Entry>,
}

impl<V: Vector> Method<V> for Gmres<V> {
    fn new(like: &V, restart: usize) -> Self {
        Self {
            basis: (0..restart).map(|_| like.zeros_like()).collect(),
            preconditioned: like.zeros_like(),
            columns: Array2::zeros((restart, restart)),
            rotations: Vec::with_capacity(restart),
            projected: vec![Zero::zero(); restart + 1],
        }
    }

    fn cycle(&mut self, run: &mut Run<V>, x: &mut V, r: &mut V) -> ControlFlow<()> {
        self.rotations.clear();
        let _ = self.extend(run, r);
        let steps = self.rotations.len();
        for j in (0..steps).rev() {
            self.projected[j] = self.projected[j].divide(self.columns[[j, j]]);
            for i in 0..j {
                let term = self.columns[[j, i]] * self.projected[j];
                self.projected[i] -= term;
            }
        }
        r.scale(Zero::zero());
        self.basis
            .iter()
            .zip(&self.projected[..steps])
            .for_each(|(vector, &weight)| r.add_scaled(weight, vector));
        run.precondition(r, &mut self.preconditioned);
        run.step(x, num_traits::one(), &self.preconditioned);
        ControlFlow::Break(())
    }
}

impl<V: Vector> Gmres<V> {
    /// Builds the basis by modified Gram-Schmidt, with `next` as the vector in the making.
    fn extend(&mut self, run: &mut Run<V>, next: &mut V) -> ControlFlow<()> {
        let real = V::Entry::from_real;
        let mut length = next.length();
        self.projected[0] = real(length);
        for j in 0..self.basis.len() {
            next.scale(real(length.recip()));
            self.basis[j].set(next);
            run.precondition(next, &mut self.preconditioned);
            run.multiply(&self.preconditioned, next);
            let mut column = self.columns.row_mut(j);
            for (entry, vector) in column.iter_mut().zip(&self.basis[..=j]) {
                *entry = vector.inner(next);
                next.add_scaled(-*entry, vector);
            }
            length = next.length();
            let size = column
                .iter()
                .take(j + 1)
                .fold(leading_abs(length), |size, &entry| size.max(leading_abs(entry)));
            for (i, Rotation { c, s, .. }) in self.rotations.iter().enumerate() {
                let (upper, lower) = (column[i], column[i + 1]);
                (column[i], column[i + 1]) = (
                    upper.times_real(*c) + *s * lower,
                    lower.times_real(*c) - s.conjugate() * upper,
                );
            }
            let rotation = rotg(column[j], real(length));
            // A singular matrix can give a column that adds nothing.
            if leading_abs(rotation.r) <= epsilon::<V::Entry>() * size {
                break;
            }
            column[j] = rotation.r;
            self.projected[j + 1] = -rotation.s.conjugate() * self.projected[j];
            self.projected[j] = self.projected[j].times_real(rotation.c);
            self.rotations.push(rotation);
            run.record(leading_abs(self.projected[j + 1].modulus()), None)?;
        }
        ControlFlow::Continue(())
    }
}
