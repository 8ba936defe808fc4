//! Restarted generalised minimal residuals (Saad and Schultz), preconditioned on the right.

use super::driver::{DRIFT, Method, NEGLIGIBLE, Run};
use super::vector::KrylovVector;
use crate::blas::{Rotation, rotg};
use crate::element::Element;
use crate::element::size::{epsilon, leading_abs};
use ndarray::Array2;
use num_traits::{Float, Zero};
use std::ops::ControlFlow;

pub struct Gmres<V: KrylovVector> {
    basis: Vec<V>,
    preconditioned: V,
    /// The Hessenberg matrix, rotated to a triangle, a column in each row.
    columns: Array2<V::Entry>,
    rotations: Vec<Rotation<V::Entry>>,
    /// The rotated right-hand side of the small least-squares problem.
    projected: Vec<V::Entry>,
    /// Its solution: the coefficients of the basis vectors.
    coefficients: Vec<V::Entry>,
    /// The residual's norm after each step.
    residuals: Vec<f64>,
    /// The largest entry of the Hessenberg matrix, which estimates the operator's norm.
    largest_entry: f64,
}

impl<V: KrylovVector> Method<V> for Gmres<V> {
    fn new(like: &V, restart: usize) -> Self {
        Self {
            basis: (0..restart).map(|_| like.zeros_like()).collect(),
            preconditioned: like.zeros_like(),
            columns: Array2::zeros((restart, restart)),
            rotations: Vec::with_capacity(restart),
            projected: vec![Zero::zero(); restart + 1],
            coefficients: Vec::with_capacity(restart),
            residuals: Vec::with_capacity(restart),
            largest_entry: 0.0,
        }
    }

    fn cycle(&mut self, run: &mut Run<V>, x: &mut V, r: &mut V) -> ControlFlow<()> {
        self.rotations.clear();
        self.residuals.clear();
        let _ = self.arnoldi(run, r);
        let (steps, credible) = (self.rotations.len(), self.credible_steps());
        if credible < steps {
            self.form_correction(run, credible, r);
            run.propose(x, &self.preconditioned, steps - credible);
        }
        self.form_correction(run, steps, r);
        run.step(x, num_traits::one(), &self.preconditioned);
        ControlFlow::Break(())
    }
}

impl<V: KrylovVector> Gmres<V> {
    /// Solves the least-squares problem of the first `steps` steps, by back substitution.
    fn solve_projected(&mut self, steps: usize) {
        let y = &mut self.coefficients;
        y.clear();
        y.extend(&self.projected[..steps]);
        for j in (0..steps).rev() {
            y[j] = y[j].divide(self.columns[[j, j]]);
            for i in 0..j {
                let term = self.columns[[j, i]] * y[j];
                y[i] -= term;
            }
        }
    }

    /// Leaves in `preconditioned` what the first `steps` steps add to the iterate.
    fn form_correction(&mut self, run: &mut Run<V>, steps: usize, sum: &mut V) {
        self.solve_projected(steps);
        sum.scal(Zero::zero());
        self.basis.iter().zip(&self.coefficients).for_each(|(vector, &y)| sum.axpy(y, vector));
        run.precondition(sum, &mut self.preconditioned);
    }

    /// The fewest steps that are as good as any, once the rounding of their solution is counted.
    /// On a singular matrix, the later ones only make that solution huge.
    fn credible_steps(&mut self) -> usize {
        let (mut credible, mut least) = (self.residuals.len(), f64::INFINITY);
        for steps in (1..=self.residuals.len()).rev() {
            let (residual, as_good) = (self.residuals[steps - 1], least * (1.0 + NEGLIGIBLE));
            if residual > as_good {
                break;
            }
            self.solve_projected(steps);
            let size: f64 = self.coefficients.iter().map(|&y| leading_abs(y)).sum();
            let bound = residual + DRIFT * epsilon::<V::Entry>() * self.largest_entry * size;
            if bound <= as_good {
                (credible, least) = (steps, least.min(bound));
            }
        }
        credible
    }

    /// Builds the basis by modified Gram-Schmidt, starting from `next`, which it overwrites.
    fn arnoldi(&mut self, run: &mut Run<V>, next: &mut V) -> ControlFlow<()> {
        let real = V::Entry::from_real;
        let mut norm = next.nrm2();
        self.projected[0] = real(norm);
        for j in 0..self.basis.len() {
            next.scal(real(norm.recip()));
            self.basis[j].copy_from(next);
            run.precondition(next, &mut self.preconditioned);
            run.multiply(&self.preconditioned, next);
            let mut column = self.columns.row_mut(j);
            for (entry, vector) in column.iter_mut().zip(&self.basis[..=j]) {
                *entry = vector.dotc(next);
                next.axpy(-*entry, vector);
            }
            norm = next.nrm2();
            let size = column
                .iter()
                .take(j + 1)
                .fold(leading_abs(norm), |size, &entry| size.max(leading_abs(entry)));
            self.largest_entry = self.largest_entry.max(size);
            for (i, Rotation { c, s, .. }) in self.rotations.iter().enumerate() {
                let (upper, lower) = (column[i], column[i + 1]);
                (column[i], column[i + 1]) = (
                    upper.times_real(*c) + *s * lower,
                    lower.times_real(*c) - s.conjugate() * upper,
                );
            }
            let rotation = rotg(column[j], real(norm));
            // A singular matrix can give a column that adds nothing.
            if leading_abs(rotation.r) <= epsilon::<V::Entry>() * size {
                break;
            }
            column[j] = rotation.r;
            self.projected[j + 1] = -rotation.s.conjugate() * self.projected[j];
            self.projected[j] = self.projected[j].times_real(rotation.c);
            self.rotations.push(rotation);
            self.residuals.push(leading_abs(self.projected[j + 1].modulus()));
            run.record(self.residuals[j], None)?;
        }
        ControlFlow::Continue(())
    }
}
