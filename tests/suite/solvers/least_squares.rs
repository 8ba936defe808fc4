//! `lstsq`, `pinv`, `rank` and `null_space`.

use super::oracle::*;
use crate::support::matrices::{assert_orthonormal, epsilon, matrix};
use crate::support::*;
use multiword::Dd;
use multiword::dense::Cutoff;
use multiword::prelude::*;
use ndarray::{Array1, Array2, array};

/// The pseudo-inverse of `U V`, or `None` unless both have full rank.
fn exact_pseudo_inverse(u: &Array2<Exact>, v: &Array2<Exact>) -> Option<Array2<Exact>> {
    let left_inverse = |f: &Array2<Exact>| {
        let transposed = f.t().to_owned();
        exact_solve(&product(&transposed, f), &transposed).map(|solved| solved.1)
    };
    Some(product(&left_inverse(&v.t().to_owned())?.reversed_axes(), &left_inverse(u)?))
}

fn any_shape_rank_weights_and_units<T: Checked>() {
    let rng = &mut Rng::with_seed(1);
    for trial in 0..trials(150) {
        let (m, n) = (rng.usize(1..9), rng.usize(1..9));
        let rank = rng.usize(..=m.min(n) + 1).min(m.min(n));
        let (rows, columns) = (exponents(rng, m, reach::<T>()), exponents(rng, n, reach::<T>()));
        // Small integers make heavy rows and large columns depend on each other.
        let [u, v] = [(m, rank), (rank, n)]
            .map(|shape| Array2::from_shape_simple_fn(shape, || f64::from(rng.i8(-2..3))));
        let (left, right) =
            (scaled(&u, &rows, &vec![0; rank]), scaled(&v, &vec![0; rank], &columns));
        let Some(inverse) =
            exact_pseudo_inverse(&left.mapv(Exact::float), &right.mapv(Exact::float))
        else {
            continue;
        };
        // Complex entries get a quarter turn for each row and column, which is unitary.
        let turn = if T::IS_COMPLEX { T::from_parts(number(0), number(1)) } else { -T::one() };
        let [row_turns, column_turns] = [m, n]
            .map(|len| Vec::from_iter((0..len).map(|_| if rng.bool() { turn } else { T::one() })));
        let plain = u.dot(&v);
        let plain = Array2::from_shape_fn((m, n), |(i, j)| {
            number::<T>(plain[[i, j]]) * row_turns[i] * column_turns[j]
        });
        let a = scaled(&plain, &rows, &columns);

        // In the plain units, where every size is moderate.
        let expected = Array2::from_shape_fn((n, m), |(j, i)| {
            let entry = inverse[[j, i]].clone().shifted((columns[j] + rows[i]) as isize);
            let (mut rest, mut value) = (entry, T::zero());
            for _ in 0..5 {
                let word = number::<T::Real>(rest.to_f64());
                (rest, value) = (&rest - &word.exact(), value + T::from_real(word));
            }
            value * (row_turns[i] * column_turns[j]).conjugate()
        });
        let tolerance = 300.0 * epsilon::<T>() * (1.0 + largest(&expected)).powi(2);
        let b = random::<T, _>(rng, (m, 1));
        let solution = a.lstsq_with_rank(&scaled(&b, &rows, &[0])).unwrap();
        assert_eq!(
            (solution.rank, a.rank(Cutoff::Rounding).unwrap()),
            (rank, rank),
            "trial {trial}"
        );
        // Rows within 2^5 of each other count as one size, and so do columns.
        let tolerance = tolerance
            * if rows.iter().chain(&columns).any(|shift| (1..12).contains(&shift.abs())) {
                100.0
            } else {
                1.0
            };
        let error = largest(&(scaled(&solution.x, &columns, &[0]) - expected.matmul(&b)));
        assert!(error <= tolerance, "lstsq, trial {trial}: {}", error / tolerance);
        let error = largest(&(scaled(&a.pinv().unwrap(), &columns, &rows) - &expected));
        assert!(error <= tolerance, "pinv, trial {trial}: {}", error / tolerance);

        let basis = a.null_space(Cutoff::Rounding).unwrap();
        assert_eq!(basis.dim(), (n, n - rank));
        assert_orthonormal(&basis);
        // Making the vectors orthogonal may leave errors of second order in any entry.
        let stray = epsilon::<T>() * 2f64.powi(*columns.iter().max().unwrap());
        for vector in scaled(&basis, &columns, &vec![0; n - rank]).columns() {
            assert!(
                largest(&plain.matmul(&vector)) <= tolerance * (largest(vector) + stray),
                "null space, trial {trial}"
            );
        }
    }
}

/// Products that were rounded, at sizes where errors gather.
fn rounded_products_keep_their_rank<T: Checked>() {
    let rng = &mut Rng::with_seed(2);
    for trial in 0..trials(24) {
        let (m, n) = (rng.usize(2..60), rng.usize(2..60));
        let rank = rng.usize(1..=m.min(n) * 5 / 4).min(m.min(n));
        let plain = random::<T, _>(rng, (m, rank)).matmul(&random::<T, _>(rng, (rank, n)));
        // A square factor is too ill-conditioned for `f32` at times.
        let plain = if rank == m.min(n) { random(rng, (m, n)) } else { plain };
        let (rows, columns) = (exponents(rng, m, reach::<T>()), exponents(rng, n, reach::<T>()));
        let (a, b) = (scaled(&plain, &rows, &columns), plain.matmul(&random::<T, _>(rng, (n, 1))));
        let solution = a.lstsq_with_rank(&scaled(&b, &rows, &[0])).unwrap();
        assert_eq!(solution.rank, rank, "trial {trial}: {m} x {n}");
        let x = scaled(&solution.x, &columns, &[0]);
        let error = largest(&(plain.matmul(&x) - &b))
            / (largest(&plain) * largest(&x) * n as f64 * epsilon::<T>());
        assert!(error <= 300.0, "trial {trial}: {error}");
    }
}

fn tall_bands_with_weights<T: Checked>() {
    let rng = &mut Rng::with_seed(3);
    for trial in 0..trials(20) {
        let (n, extra) = (rng.usize(2..40), rng.usize(1..4));
        let band = |i: usize, j: usize| number::<T>([4, -1, 0][(i % n).abs_diff(j).min(2)]);
        let (plain, x) = (
            Array2::from_shape_fn((n + extra, n), |(i, j)| band(i, j)),
            random::<T, _>(rng, (n, 1)),
        );
        let (rows, columns) =
            (exponents(rng, n + extra, reach::<T>()), exponents(rng, n, reach::<T>()));
        let found =
            scaled(&plain, &rows, &columns).lstsq(&scaled(&plain.matmul(&x), &rows, &[0])).unwrap();
        let error = largest(&(scaled(&found, &columns, &[0]) - x)) / epsilon::<T>();
        assert!(error <= 1000.0, "trial {trial}: {error}");
    }
}

for_solver_types!(
    any_shape_rank_weights_and_units,
    rounded_products_keep_their_rank,
    tall_bands_with_weights
);

fn powers(points: impl Iterator<Item = i32>, degree: usize) -> Array2<Dd> {
    let points = Vec::from_iter(points);
    Array2::from_shape_fn((points.len(), degree + 1), |(i, j)| Dd::from(points[i]).powi(j as i32))
}

#[test]
fn polynomials_in_calendar_years() {
    for degree in [12, 16, 20, 30] {
        let (a, b) = (
            powers(1900..2020, degree),
            Array1::from_shape_fn(120, |i| (Dd::from(i) / 40.0).sin()),
        );
        let residual = residual_norm(&a, &a.lstsq(&b).unwrap(), &b);
        assert!(residual < 1e-10, "degree {degree}: {residual}");
    }
    let (a, b) =
        (powers((2000..2080).step_by(10), 12), Array1::from_shape_fn(8, |i| Dd::from(1 + i % 3)));
    assert!(residual_norm(&a, &a.lstsq(&b).unwrap(), &b) < 1e-12);
}

#[test]
fn polynomials_whose_rows_differ_in_size() {
    for (points, degree) in [(100, 16), (100, 30), (200, 44), (200, 50), (200, 100), (12, 20)] {
        let (a, b) = (
            powers(0..points, degree),
            Array1::from_shape_fn(points as usize, |i| (Dd::from(i) / 40.0).sin()),
        );
        let residual = residual_norm(&a, &a.lstsq(&b).unwrap(), &b);
        assert!(residual < 1e-14, "degree {degree}: {residual}");
    }
}

#[test]
fn large_columns_and_heavy_rows() {
    let is_near =
        |x: Dd, numerator: f64, denominator: f64| (x * denominator / numerator - 1.0).abs() < 1e-29;
    let s = 2f64.powi(110);
    let a = Array2::from_shape_fn((4, 3), |(i, j)| {
        Dd::from(if j < 2 { s * [1.0, 2.0, 3.0, 5.0][i] } else { 1.0 })
    });
    let x = a.lstsq(&array![3, 4, 5, 8].mapv(Dd::from)).unwrap();
    assert!(
        is_near(x[0], 22.0, 35.0 * s) && is_near(x[1], 22.0, 35.0 * s) && is_near(x[2], 54.0, 35.0)
    );

    let s = 2f64.powi(100);
    let x = matrix::<Dd, 2, 3>([[s, 1.0, 2.0], [s, 3.0, 1.0]])
        .lstsq(&array![1, 2].mapv(Dd::from))
        .unwrap();
    assert!(is_near(x[1], 2.0, 5.0) && is_near(x[2], -1.0, 5.0));

    let a = matrix::<Dd, 3, 2>([[1.0, -1.0], [1.0, 2.0], [1e31, 1e31]]);
    let x = a.lstsq(&a.matmul(&array![2, 1].mapv(Dd::from))).unwrap();
    assert!(is_near(x[0], 2.0, 1.0) && is_near(x[1], 1.0, 1.0));

    let a = Array2::from_shape_fn((24, 24), |(i, j)| {
        Dd::from(100).powi(i as i32) * [4.0, -1.0, 0.0][i.abs_diff(j).min(2)]
    });
    assert!(a.lstsq(&a.matmul(&Array1::ones(24))).unwrap().iter().all(|x| (x - 1.0).abs() < 1e-30));

    let x =
        matrix::<Dd, 1, 2>([[2f64.powi(300), 2f64.powi(-300)]]).lstsq(&array![Dd::ONE]).unwrap();
    assert!(x[0] == 2f64.powi(-300) && x[1] == 2f64.powi(-900));
    let wide = array![1e300, 1e-300, 0.0].mapv(Dd::from);
    let x = matrix::<Dd, 3, 2>([[0.0, 7.0], [1.0, 0.0], [0.0, 1.0]]).lstsq(&wide).unwrap();
    assert!(x[0] == wide[1] && is_near(x[1] / 1e300, 7.0, 50.0));
}

#[test]
fn a_triangle_that_pivoting_cannot_tame() {
    for n in [20, 35, 50, 90] {
        let a = Array2::from_shape_fn((n + 1, n), |(i, j)| {
            Dd::from(if i == j { 1 } else { -i32::from(j < i && i < n) })
        });
        let b = a.matmul(&random::<Dd, _>(&mut Rng::with_seed(4), n));
        assert!(residual_norm(&a, &a.lstsq(&b).unwrap(), &b) < 1e-27, "{n}");
        if n < 40 {
            let defect = a.pinv().unwrap().matmul(&a) - Array2::<Dd>::eye(n);
            assert!(largest(&defect) < 2f64.powi(n as i32) * 1e-30, "{n}");
        }
    }
}

#[test]
fn a_cut_off_for_noisy_data() {
    let rng = &mut Rng::with_seed(5);
    let a = random::<f64, _>(rng, (100, 40)).dot(&random::<f64, _>(rng, (40, 60))).mapv(Dd::from);
    let (cutoff, b) = (Cutoff::Relative(1e-12), random::<Dd, _>(rng, 100));
    let solution = a.lstsq_with_cutoff(&b, cutoff).unwrap();
    assert_eq!(
        (a.rank(Cutoff::Rounding).unwrap(), a.rank(cutoff).unwrap(), solution.rank),
        (60, 40, 40)
    );
    assert!(
        largest(&solution.x) < 1.0
            && largest(&(a.pinv_with_cutoff(cutoff).unwrap().matmul(&b) - &solution.x)) < 1e-28
    );
    let basis = a.null_space(cutoff).unwrap();
    assert!(basis.ncols() == 20 && largest(&a.matmul(&basis)) < 1e-13);
    assert!(panic_message(|| a.rank(Cutoff::Relative(f64::NAN))).contains("NaN"));
}
