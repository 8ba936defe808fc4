//! A scaling of a square matrix that does not depend on the units that it came in.
//!
//! A matching of rows to columns with the largest product gives a scaling under which the matched
//! entries are 1 and none is larger (Olschowka and Neumaier; Duff and Koster). Many scalings do that.
//! The one taken here lies midway between the two extreme ones, in each irreducible block.

use super::graph::{Graph, reversed, shortest_paths, strong_components};
use super::{Scaling, Sizes};

use crate::element::size::{exponent, ldexp};
use crate::error::{Error, Result};

/// The bits after the point of a logarithm. Whole exponents would drift along a long band.
const FRACTION_BITS: u32 = 16;

/// An order of rows and columns that makes a matrix block upper triangular, with irreducible blocks.
#[derive(Clone)]
pub struct BlockTriangular {
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
    /// Where each diagonal block starts, and where the last ends.
    pub bounds: Vec<usize>,
    /// It suits each diagonal block. Their sizes against each other are left open.
    pub scaling: Scaling,
}

impl BlockTriangular {
    /// It fails if the places of the zeros alone make the matrix singular.
    pub fn of(a: &Sizes) -> Result<Self> {
        let costs = (0..a.row_sizes.len()).map(|i| {
            let entries = a.row(i).iter().enumerate().filter(|(_, size)| **size > 0.0);
            entries.map(|(j, &size)| (j, -logarithm(size))).collect()
        });
        Ok(Matching::cheapest(costs.collect())?.balanced())
    }
}

/// The base-2 logarithm in fixed point. Unlike `f64::log2`, it has the same bits on every machine.
fn logarithm(size: f64) -> i64 {
    let significand = ldexp(size, -exponent(size));
    let t = (significand - 1.0) / (significand + 1.0);
    let series = [9.0, 7.0, 5.0, 3.0, 1.0].iter().fold(0.0, |sum, odd| sum * t * t + 1.0 / odd);
    let fraction = 2.0 * t * series * std::f64::consts::LOG2_E;
    (i64::from(exponent(size)) << FRACTION_BITS) + ldexp(fraction, FRACTION_BITS as i32) as i64
}

/// An assignment of rows to columns, and the dual variables that prove it cheapest.
struct Matching {
    /// From rows to columns.
    costs: Graph,
    row_of: Vec<Option<usize>>,
    row_duals: Vec<i64>,
    column_duals: Vec<i64>,
}

impl Matching {
    /// The Hungarian method, by shortest augmenting paths.
    fn cheapest(costs: Graph) -> Result<Self> {
        let n = costs.len();
        let row_duals = Vec::from_iter(
            costs.iter().map(|row| row.iter().map(|edge| edge.1).min().unwrap_or(0)),
        );
        let mut column_duals = vec![i64::MAX; n];
        for (row, dual) in costs.iter().zip(&row_duals) {
            row.iter().for_each(|&(j, cost)| column_duals[j] = column_duals[j].min(cost - dual));
        }
        let mut matching = Self { costs, row_of: vec![None; n], row_duals, column_duals };
        (0..n).for_each(|row| matching.augment(row));
        match matching.row_of.iter().position(Option::is_none) {
            Some(column) => Err(Error::Singular { column }),
            None => Ok(matching),
        }
    }

    /// A row's entries, each with minus the logarithm of its scaled size.
    fn reduced(&self, row: usize) -> impl Iterator<Item = (usize, i64)> {
        self.costs[row]
            .iter()
            .map(move |&(j, cost)| (j, cost - self.row_duals[row] - self.column_duals[j]))
    }

    /// Matches one more row, if a path leads from it to a free column.
    fn augment(&mut self, row: usize) {
        // The nodes are the columns, each standing for its row too, and one more for the new row.
        let start = self.row_of.len();
        let row_at =
            |row_of: &[Option<usize>], node: usize| row_of.get(node).map_or(Some(row), |&row| row);
        let edges =
            |node| self.reduced(row_at(&self.row_of, node).expect("a free column ends the search"));
        let reached = shortest_paths(start + 1, start, edges, |node| self.row_of[node].is_none());
        let (end, passed) = reached.split_last().expect("the start is reached");
        if row_at(&self.row_of, end.node).is_some() {
            return;
        }
        for step in passed {
            let slack = end.distance - step.distance;
            self.row_duals[row_at(&self.row_of, step.node).expect("it was passed")] += slack;
            if step.node != start {
                self.column_duals[step.node] -= slack;
            }
        }
        let mut node = end.node;
        for step in reached[1..].iter().rev() {
            if step.node == node {
                (self.row_of[node], node) = (row_at(&self.row_of, step.previous), step.previous);
            }
        }
    }

    fn balanced(mut self) -> BlockTriangular {
        let row_of = Vec::from_iter(self.row_of.iter().flatten().copied());
        let n = row_of.len();
        let forward: Graph = row_of.iter().map(|&row| self.reduced(row).collect()).collect();
        let backward = reversed(&forward);
        let (mut columns, mut bounds, mut block_of) = (Vec::new(), vec![0], vec![usize::MAX; n]);
        for mut block in strong_components(&forward, &backward) {
            block.sort_unstable();
            let root = block[0];
            block.iter().for_each(|&j| block_of[j] = root);
            // The distances from the root and to it are the extreme scalings.
            let mut moves = vec![0; n];
            for (graph, sign) in [(&forward, 1), (&backward, -1)] {
                let edges =
                    |j: usize| graph[j].iter().copied().filter(|&(k, _)| block_of[k] == root);
                for step in shortest_paths(n, root, edges, |_| false) {
                    moves[step.node] += sign * step.distance;
                }
            }
            // The root's column keeps the user's unit.
            let offset = self.column_duals[root];
            for &j in &block {
                self.column_duals[j] += moves[j] / 2 - offset;
                self.row_duals[row_of[j]] -= moves[j] / 2 - offset;
            }
            columns.extend(block);
            bounds.push(columns.len());
        }
        let rounded = |duals: &[i64]| {
            duals
                .iter()
                .map(|dual| ((dual + (1 << (FRACTION_BITS - 1))) >> FRACTION_BITS) as i32)
                .collect()
        };
        let scaling =
            Scaling { rows: rounded(&self.row_duals), columns: rounded(&self.column_duals) };
        BlockTriangular {
            rows: columns.iter().map(|&j| row_of[j]).collect(),
            columns,
            bounds,
            scaling,
        }
    }
}
