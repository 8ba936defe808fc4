//! The merge of two solved halves: deflation, and the update of their vectors.

use super::ascending;
use super::secular::{Secular, across, block_rows, down, thread_count};
use crate::blas::{self, Rotation};
use crate::driver::threads;
use crate::element::Real;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs};
use crate::vector;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};
use std::ops::Range;

/// A part of the problem. Its values are in no order, and entry or row `i` of every field belongs to one.
///
/// A part of a bidiagonal matrix may have one more column than rows. The right vector of its null space
/// then comes last, in `ends` and `right`.
pub struct Part<'a, R> {
    pub values: &'a mut [R],
    /// The first and last entry of each right vector: all that a merge needs to find the values.
    pub ends: &'a mut [[R; 2]],
    /// The eigenvectors or right singular vectors as rows, if they are wanted.
    pub right: Option<ArrayViewMut2<'a, R>>,
    /// The left singular vectors as rows, if they are wanted.
    pub left: Option<ArrayViewMut2<'a, R>>,
}

/// What joins the halves.
#[derive(Clone, Copy)]
pub enum Coupling<R> {
    /// The entry beside a tridiagonal matrix's diagonal, whose size has been taken off its two neighbours.
    Tridiagonal(R),
    /// The two entries of the row between the halves of a bidiagonal matrix.
    Bidiagonal([R; 2]),
}

/// The halves in which a vector is not zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Support {
    First,
    Both,
    Second,
}

/// A merge in progress: the matrix is `diag(values) + rho z z^T`, or `diag(values)` with `z` in the
/// row of its one zero.
pub struct Merge<'a, R> {
    part: Part<'a, R>,
    /// The columns of the first half.
    split: usize,
    /// `None` for a bidiagonal matrix.
    rho: Option<R>,
    z: Array1<R>,
    support: Vec<Support>,
}

impl<'a, R: Real> Merge<'a, R> {
    pub fn new(part: Part<'a, R>, split: usize, coupling: Coupling<R>) -> Self {
        let (first, second) = part.ends.split_at_mut(split);
        let inner = first
            .iter_mut()
            .map(|ends| &mut ends[1])
            .chain(second.iter_mut().map(|ends| &mut ends[0]));
        let mut z = Array1::from_iter(inner.map(std::mem::take));
        let (mut z0, mut z1) = z.view_mut().split_at(Axis(0), split);
        let rho = match coupling {
            Coupling::Tridiagonal(e) => {
                if e.is_sign_negative() {
                    z1.mapv_inplace(R::neg);
                }
                Some(e.abs())
            }
            Coupling::Bidiagonal([d, e]) => {
                blas::scal(d, &mut z0);
                blas::scal(e, &mut z1);
                None
            }
        };
        let support = (0..z.len())
            .map(|i| if i < split { Support::First } else { Support::Second })
            .collect();
        Self { part, split, rho, z, support }
    }

    /// Solves the merged problem. The last merge names the vectors that are `wanted`, by their place
    /// in ascending order, and leaves the others and the ends undefined.
    pub fn finish(mut self, wanted: Option<Range<usize>>) {
        let n = self.part.values.len();
        if self.z.len() > n {
            // One of the halves' two null vectors stays one.
            let (c, s) = self.gather_z(self.split - 1, n);
            rotate(&mut self.part.right, self.split - 1, n, c, s);
        }
        let coupled = self.rho.map_or_else(|| largest(&self.z), leading_abs);
        let size = coupled.max(largest(&*self.part.values));
        let kept = self.deflate(2.0 * epsilon::<R>() * size);
        match (&kept[..], self.rho) {
            ([], _) => {}
            (&[i], Some(rho)) => self.part.values[i] += rho * self.z[i] * self.z[i],
            (&[i], None) => {
                self.part.values[i] = self.z[i].abs();
                if let Some(left) = self.part.left.as_mut().filter(|_| self.z[i].is_sign_negative())
                {
                    left.row_mut(i).mapv_inplace(R::neg);
                }
            }
            _ => self.solve(&kept, exponent(size), wanted),
        }
    }

    /// Rotates `z[from]` into `z[to]`, and the ends with it. Returns the cosine and sine.
    fn gather_z(&mut self, to: usize, from: usize) -> (R, R) {
        let Rotation { c, s, r } = blas::rotg(self.z[to], self.z[from]);
        (self.z[to], self.z[from]) = (r, R::zero());
        let (x, y) = (self.part.ends[to], self.part.ends[from]);
        self.part.ends[to] = [0, 1].map(|end| c.mul_add(x[end], s * y[end]));
        self.part.ends[from] = [0, 1].map(|end| c.mul_add(y[end], -s * x[end]));
        if self.support[to] != self.support[from] {
            self.support[to] = Support::Both;
        }
        (c, s)
    }

    /// Sets aside the values that are already right to within `tolerance`: those with a tiny `z`, and one
    /// of each close pair (as LAPACK's `laed2` and `lasd2`). Returns the rest, ascending.
    fn deflate(&mut self, tolerance: f64) -> Vec<usize> {
        // The zero of a bidiagonal merge is a pole of its own kind, which always stays.
        let zero = self.rho.is_none().then(|| self.split - 1);
        let (mut kept, strength) = (Vec::from_iter(zero), self.rho.map_or(1.0, leading_abs));
        for i in ascending(self.part.values) {
            if Some(i) == zero || strength * leading_abs(self.z[i]) <= tolerance {
                continue;
            }
            if let Some(&before) = kept.last().filter(|&&before| Some(before) != zero) {
                let gap = self.part.values[i] - self.part.values[before];
                let ratio = leading_abs(self.z[i]) / leading_abs(self.z[before]);
                if gap.leading_f64() / (ratio + ratio.recip()) <= tolerance {
                    let (c, s) = self.gather_z(i, before);
                    rotate(&mut self.part.right, i, before, c, s);
                    rotate(&mut self.part.left, i, before, c, s);
                    let moved = gap * s * s;
                    self.part.values[before] += moved;
                    self.part.values[i] =
                        (self.part.values[i] - moved).max(self.part.values[before] - moved);
                    kept.pop();
                }
            }
            kept.push(i);
        }
        kept
    }

    /// Solves the secular equation of the `kept` values, in units of `2^scale`.
    fn solve(mut self, kept: &[usize], scale: i32, wanted: Option<Range<usize>>) {
        let k = kept.len();
        let mut d = Array1::from_iter(kept.iter().map(|&i| ldexp(self.part.values[i], -scale)));
        let mut z = Array1::from_iter(kept.iter().map(|&i| self.z[i]));
        let (mut poles, mut weights) = (d.clone(), Array1::zeros(k));
        if let Some(rho) = self.rho {
            vector::mul(&z, &z, &mut weights);
            blas::scal(ldexp(rho, -scale), &mut weights);
        } else {
            // The zero could not be deflated, so its weight and its gap are raised to rounding level.
            z.mapv_inplace(|z| ldexp(z, -scale));
            (z[0], d[1]) = (z[0].abs().max(R::epsilon()).copysign(z[0]), d[1].max(R::epsilon()));
            vector::mul(&z, &z, &mut weights);
            vector::mul(&d, &d, &mut poles);
        }
        let secular = Secular::solve(poles.clone(), &weights);
        let mut roots = secular.roots();
        if self.rho.is_none() {
            vector::sqrt(&roots.clone(), &mut roots);
        }

        // Sorted by support, each half of the new vectors is a product with half of the old ones.
        let mut order = Vec::from_iter(0..k);
        order.sort_by_key(|&j| self.support[kept[j]]);
        let sources = Vec::from_iter(order.iter().map(|&j| kept[j]));
        let count = |most: Support| sources.partition_point(|&i| self.support[i] <= most);
        let halves = [0..count(Support::Both), count(Support::First)..k];
        let old = self.take_out(&sources, &halves);
        self.part
            .values
            .iter_mut()
            .zip(&roots)
            .for_each(|(value, &root)| *value = ldexp(root, scale));

        let needed = wanted.clone().map_or(0..k, |wanted| {
            let roots = ascending(self.part.values)[wanted]
                .iter()
                .copied()
                .filter(|&i| i < k)
                .collect::<Vec<_>>();
            roots
                .iter()
                .min()
                .zip(roots.iter().max())
                .map_or(0..0, |(&first, &last)| first..last + 1)
        });
        if needed.is_empty() {
            return;
        }
        let exact = secular.exact_z();
        let [poles, d] = [poles, d].map(|x| Array1::from_iter(order.iter().map(|&j| x[j])));
        let z = Array1::from_iter(order.iter().map(|&j| exact[j].copysign(z[j])));

        let (rows, has_vectors) = (block_rows(k), self.part.right.is_some());
        let mut mixing = Array2::zeros((needed.len(), if has_vectors { k } else { 0 }));
        let mut scales = Array1::zeros(needed.len());
        let blocks = mixing
            .axis_chunks_iter_mut(Axis(0), rows)
            .zip(scales.axis_chunks_iter_mut(Axis(0), rows));
        let blocks = blocks.zip(self.part.ends[needed.clone()].chunks_mut(rows)).enumerate();
        threads::for_each(
            thread_count::<R>(k),
            blocks,
            |(block, ((mut mixing, mut scales), ends))| {
                let (first, shape) = (needed.start + block * rows, (ends.len(), k));
                let mut vectors = Array2::zeros(shape);
                scales.assign(&secular.vectors(
                    first..first + shape.0,
                    [&poles, &z],
                    vectors.view_mut(),
                ));
                if wanted.is_none() {
                    // Apart from the products below, so that the values are the same with vectors or without.
                    let (mut sums, mut ends) = (Array1::zeros(shape.0), ArrayViewMut2::from(ends));
                    for (end, half) in halves.iter().enumerate() {
                        blas::gemv(
                            R::one(),
                            &vectors.slice(s![.., half.clone()]),
                            &old.ends[end],
                            R::zero(),
                            &mut sums,
                        );
                        vector::mul(&sums, &scales, &mut ends.column_mut(end));
                    }
                }
                if has_vectors {
                    vector::mul(&vectors, &down(&scales, shape), &mut mixing);
                }
            },
        );

        let mix = |mixing: ArrayView2<R>, old: &[Array2<R>; 2], new: &mut ArrayViewMut2<R>| {
            let new = new.slice_mut(s![needed.clone(), ..]).split_at(Axis(1), self.split);
            for ((half, old), mut new) in halves.iter().zip(old).zip(<[_; 2]>::from(new)) {
                blas::gemm(R::one(), &mixing.slice(s![.., half.clone()]), old, R::zero(), &mut new);
            }
        };
        if let Some((old, new)) = old.right.as_ref().zip(self.part.right.as_mut()) {
            mix(mixing.view(), old, new);
        }
        if let Some((old, new)) = old.left.as_ref().zip(self.part.left.as_mut()) {
            // The left vector is the matrix times the right one, over the value. In the row of z the
            // secular equation gives that product without cancellation.
            let (shape, mut images) = (mixing.dim(), Array2::zeros(mixing.dim()));
            vector::mul(&mixing, &across(&d, shape), &mut images);
            let zero = order.iter().position(|&j| j == 0).expect("it is always kept");
            vector::mul(
                &secular.offsets.slice(s![needed.clone()]),
                &-scales,
                &mut images.column_mut(zero),
            );
            vector::div(&images, &down(&roots.slice(s![needed.clone()]), shape), &mut mixing);
            mix(mixing.view(), old, new);
        }
    }

    /// Copies out the vectors at `sources`, and moves the deflated ones behind as many free places.
    fn take_out(&mut self, sources: &[usize], halves: &[Range<usize>; 2]) -> Old<R> {
        let Part { values, ends, right, left } = &mut self.part;
        let copy = |rows: &ArrayViewMut2<R>| {
            let columns: [_; 2] = rows.view().split_at(Axis(1), self.split).into();
            [0, 1].map(|half| columns[half].select(Axis(0), &sources[halves[half].clone()]))
        };
        let old = Old {
            ends: [0, 1]
                .map(|end| sources[halves[end].clone()].iter().map(|&i| ends[i][end]).collect()),
            right: right.as_ref().map(copy),
            left: left.as_ref().map(copy),
        };
        let mut is_free = vec![false; values.len()];
        sources.iter().for_each(|&i| is_free[i] = true);
        let in_the_way = (0..sources.len()).filter(|&i| !is_free[i]);
        for (from, to) in in_the_way.zip((sources.len()..values.len()).filter(|&i| is_free[i])) {
            (values[to], ends[to]) = (values[from], ends[from]);
            for rows in [&mut *right, &mut *left].into_iter().flatten() {
                let (from, mut to) = rows.multi_slice_mut((s![from, ..], s![to, ..]));
                to.assign(&from);
            }
        }
        old
    }
}

/// Each half of the vectors that a merge mixes.
struct Old<R> {
    ends: [Array1<R>; 2],
    right: Option<[Array2<R>; 2]>,
    left: Option<[Array2<R>; 2]>,
}

fn largest<'a, R: Real>(x: impl IntoIterator<Item = &'a R>) -> f64 {
    x.into_iter().fold(0.0, |largest, &x| leading_abs(x).max(largest))
}

fn rotate<R: Real>(rows: &mut Option<ArrayViewMut2<R>>, i: usize, j: usize, c: R, s: R) {
    if let Some(rows) = rows.as_mut().filter(|_| !s.is_zero()) {
        let (mut x, mut y) = rows.multi_slice_mut((s![i, ..], s![j, ..]));
        blas::rot(&mut x, &mut y, c, s);
    }
}
