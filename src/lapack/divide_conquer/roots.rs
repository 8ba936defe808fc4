//! The roots of a secular equation: guessed in `f64`, then polished in two words, then in all.
//!
//! Halley's method triples the digits, so each stage usually evaluates the equation once. Where the
//! guess was no good, the stage searches again in its own precision.

use super::search::{Moments, Search, Step};
use super::secular::{block_rows, nearness, thread_count};
use crate::driver::threads;
use crate::element::size::epsilon;
use crate::element::{Element, Real};
use crate::scalar::Dd;
use crate::{blas, vector};
use ndarray::{Array1, Array2, ArrayRef1, s};

/// The fewest poles for which a stage in two words saves more than it costs.
const STAGED_FROM: usize = 8;

/// The origin and the offset of each root.
pub fn find<R: Real>(poles: &ArrayRef1<R>, weights: &ArrayRef1<R>) -> (Array1<R>, Array1<R>) {
    let (k, rows) = (poles.len(), block_rows(poles.len()));
    let leading = |x: &ArrayRef1<R>| Vec::from_iter(x.iter().map(|x| x.leading_f64()));
    let (high, leading_weights, mut differences) =
        (leading(poles), leading(weights), Array1::zeros(k));
    vector::sub(
        poles,
        &high.iter().map(|&x| R::from_double(x)).collect::<Array1<R>>(),
        &mut differences,
    );
    let low = leading(&differences);
    vector::sub(
        &poles.slice(s![1..]),
        &poles.slice(s![..-1]),
        &mut differences.slice_mut(s![..-1]),
    );
    differences[k - 1] = R::infinity();
    let narrow = (size_of::<R>() > size_of::<Dd>() && k >= STAGED_FROM)
        .then(|| [poles, weights].map(|x| x.mapv(R::convert::<Dd>)));

    let total = leading_weights.iter().sum();
    let mut searches =
        Vec::from_iter((0..k).map(|i| Search::new(i, differences[i].leading_f64(), total)));
    let mut offsets = vec![R::zero(); k];
    let blocks = searches.chunks_mut(rows).zip(offsets.chunks_mut(rows));
    threads::for_each(thread_count::<R>(k), blocks, |(searches, offsets)| {
        let mut scratch = vec![0.0; k];
        let resolved = Vec::from_iter(
            (0..searches.len()).filter(|&i| searches[i].is_resolved(high[searches[i].origin()])),
        );
        resolved
            .iter()
            .for_each(|&i| searches[i].guess([&high, &low], &leading_weights, &mut scratch));
        if let Some([poles, weights]) = &narrow {
            let mut rough = Vec::from_iter(searches.iter().map(|search| Dd::from(search.offset())));
            Equation { poles, weights, leading_weights: &leading_weights }.polish(
                resolved,
                searches,
                &mut rough,
                &mut scratch,
            );
            offsets.iter_mut().zip(rough).for_each(|(offset, rough)| *offset = rough.convert());
        } else {
            offsets
                .iter_mut()
                .zip(&*searches)
                .for_each(|(offset, search)| *offset = R::from_double(search.offset()));
        }
        let all = Vec::from_iter(0..searches.len());
        Equation { poles, weights, leading_weights: &leading_weights }.polish(
            all,
            searches,
            offsets,
            &mut scratch,
        );
    });
    (searches.iter().map(|search| poles[search.origin()]).collect(), offsets.into())
}

struct Equation<'a, R> {
    poles: &'a ArrayRef1<R>,
    weights: &'a ArrayRef1<R>,
    leading_weights: &'a [f64],
}

impl<R: Real> Equation<'_, R> {
    /// Brings the `open` ones of these roots to the precision of `R`.
    fn polish(
        &self,
        mut open: Vec<usize>,
        searches: &mut [Search],
        offsets: &mut [R],
        leading_w: &mut [f64],
    ) {
        open.iter().for_each(|&i| searches[i].restart());
        while !open.is_empty() {
            let [mut w, mut squares] =
                [(); 2].map(|()| Array2::zeros((open.len(), self.poles.len())));
            let origins = Array1::from_iter(open.iter().map(|&i| self.poles[searches[i].origin()]));
            let mut firsts = Array1::from_iter(open.iter().map(|&i| offsets[i]));
            nearness(self.poles, &origins, &firsts, &mut w, &mut squares);
            open.iter()
                .enumerate()
                .for_each(|(row, &i)| w[[row, searches[i].origin()]] = R::zero());
            let mut seconds =
                Array1::from_iter(open.iter().map(|&i| self.weights[searches[i].origin()]));
            blas::gemv(R::one(), &w, self.weights, R::one(), &mut firsts);
            let mut residuals = Array1::zeros(open.len());
            vector::sub(&firsts, &seconds, &mut residuals);
            vector::mul(&w, &w, &mut squares);
            blas::gemv(R::one(), &squares, self.weights, R::one(), &mut seconds);

            let mut rows =
                w.as_slice().expect("it is stored by rows").chunks(w.ncols()).enumerate();
            open.retain(|&i| {
                let ((row, w), search, offset) =
                    (rows.next().expect("a row for each"), &mut searches[i], &mut offsets[i]);
                leading_w.iter_mut().zip(w).for_each(|(leading, w)| *leading = w.leading_f64());
                let moments = Moments {
                    first: firsts[row].leading_f64(),
                    residual: residuals[row].leading_f64(),
                    ..Moments::new(
                        offset.leading_f64(),
                        search.origin(),
                        self.leading_weights,
                        leading_w,
                    )
                };
                match search.step(&moments, epsilon::<R>()) {
                    Step::Stop => false,
                    Step::Move => {
                        *offset = R::from_double(search.offset());
                        true
                    }
                    Step::Polish => {
                        let slope = seconds[row] + R::from_double(moments.halley());
                        *offset = offset.mul_add(-(residuals[row] / slope), *offset);
                        !moments.is_last_step(epsilon::<R>())
                    }
                }
            });
        }
    }
}
