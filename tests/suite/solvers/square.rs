//! `solve`, `solve_refined`, `inv`, `det` and `condition`.

use super::oracle::*;
use crate::support::matrices::{epsilon, matrix};
use crate::support::*;
use multiword::prelude::*;
use multiword::{Dd, Error, Qd};
use ndarray::{Array1, Array2, Axis, array};

/// The bound of promise 7 on the componentwise backward error, with the rounding of its own check.
const BACKWARD: f64 = 300.0;

/// A well-conditioned matrix with one of many patterns, its rows and columns perhaps shuffled.
fn well_conditioned<T: Checked>(rng: &mut Rng, n: usize) -> Array2<T> {
    let (pattern, width, cut) = (rng.u8(..9), rng.usize(1..4), rng.usize(..n));
    let mut a = Array2::from_shape_fn((n, n), |(i, j)| {
        let is_kept = match pattern {
            0 => true,
            1 => i.abs_diff(j) <= width,
            2 => i < j,
            3 => j < i && i - j <= width,
            4 => rng.usize(..n) < 2,
            5 => i < cut || j >= cut,
            6 => i == cut || j == cut,
            7 => j == (i + 1) % n,
            _ => return shifted(entry::<T>(rng), -(i.abs_diff(j) as i32 * 3).min(reach::<T>())),
        };
        if is_kept { entry(rng) } else { T::zero() }
    });
    for i in 0..n {
        a[[i, i]] = number(0.25 + 1.5 * a.row(i).iter().map(|&x| size(x)).sum::<f64>());
    }
    for axis in [Axis(0), Axis(1)] {
        let mut order = Vec::from_iter(0..n);
        if rng.bool() {
            rng.shuffle(&mut order);
        }
        a = a.select(axis, &order);
    }
    a
}

fn units_do_not_matter<T: Checked>() {
    let rng = &mut Rng::with_seed(1);
    for trial in 0..trials(60) {
        let n = if trial % 20 == 19 { 70 } else { rng.usize(1..20) };
        let plain = well_conditioned::<T>(rng, n);
        // Some solutions have zeros, and one right-hand side has them instead.
        let mut x = random::<T, _>(rng, (n, 3));
        x.column_mut(1).mapv_inplace(|x| if rng.bool() { x } else { T::zero() });
        let mut b = plain.matmul(&x);
        b.column_mut(2).fill(T::zero());
        b[[rng.usize(..n), 2]] = T::one();
        let (rows, columns) = (exponents(rng, n, reach::<T>()), exponents(rng, n, reach::<T>()));
        let (a, b) = (scaled(&plain, &rows, &columns), scaled(&b, &rows, &[0; 3]));
        for (name, found) in
            [("solve", a.solve(&b)), ("solve_refined", a.solve_refined(&b)), ("lstsq", a.lstsq(&b))]
        {
            let found = found.unwrap_or_else(|error| panic!("{name}, trial {trial}: {error}"));
            for k in 0..3 {
                let error = backward_error(&a, &found.column(k), &b.column(k));
                assert!(error <= BACKWARD, "{name}, trial {trial}, column {k}: {error}");
            }
            let error = largest(
                (scaled(&found, &columns, &[0; 3]) - &x).columns().into_iter().take(2).flatten(),
            );
            assert!(error <= 100.0 * epsilon::<T>(), "{name}, trial {trial}: {error}");
        }
        let defect =
            plain.matmul(&scaled(&a.inv().unwrap(), &columns, &rows)) - Array2::<T>::eye(n);
        assert!(largest(&defect) <= 1000.0 * epsilon::<T>(), "inv, trial {trial}");
    }
}

/// Entries and unknowns of unrelated sizes, which no scaling evens out.
fn entries_of_any_size<T: Checked>() {
    let (rng, mut overflows) = (&mut Rng::with_seed(7), 0);
    for trial in 0..trials(150) {
        let (n, spread) = (rng.usize(2..16), reach::<T>() >> rng.u8(..8));
        let wild = |rng: &mut Rng, spread: i32| shifted(entry::<T>(rng), rng.i32(-spread..=spread));
        let a = Array2::from_shape_fn((n, n), |(i, j)| {
            if i == j || rng.usize(..n) < 2 { wild(rng, spread) } else { T::zero() }
        });
        let b = a.matmul(&Array1::from_shape_simple_fn(n, || wild(rng, 2 * reach::<T>())));
        for found in [a.solve(&b), a.solve_refined(&b)] {
            match found {
                Ok(x) => assert!(backward_error(&a, &x, &b) <= BACKWARD, "trial {trial}"),
                // The rounding of `b` can ask for a huge solution.
                Err(Error::Overflow) => overflows += 1,
                Err(error) => panic!("trial {trial}: {error}"),
            }
        }
    }
    assert!(overflows * 10 < trials(150), "{overflows}");
}

fn determinants_keep_their_digits<T: Checked>() {
    let rng = &mut Rng::with_seed(2);
    for trial in 0..trials(60) {
        let n = rng.usize(1..9);
        let plain = well_conditioned::<T::Real>(rng, n);
        let expected = exact_solve(&plain.mapv(Tested::exact), &Array2::default((n, 0))).unwrap().0;
        let rows = exponents(rng, n, reach::<T>());
        let mut columns = Vec::from_iter(rows.iter().map(|shift| -shift));
        rng.shuffle(&mut columns);
        let a = scaled(&plain.mapv(T::from_real), &rows, &columns);
        let error = a.det().unwrap().real_part().relative_error(&expected);
        assert!(error <= 200.0, "trial {trial}: {error}");
        let ln_abs = a.ln_det().unwrap().ln_abs.exact().to_f64();
        assert!((ln_abs - expected.to_f64().abs().ln()).abs() < 1e-4);
    }
}

/// Wilkinson's matrix, whose pivots double at each step of partial pivoting.
fn doubling<T: Checked>(n: usize) -> Array2<T> {
    Array2::from_shape_fn((n, n), |(i, j)| {
        number(if i == j || j == n - 1 { 1 } else { -i32::from(i > j) })
    })
}

/// A boundary value problem by multiple shooting (Wright), whose pivots grow likewise.
fn shooting<T: Checked>(n: usize) -> Array2<T> {
    let mut a = Array2::<T>::eye(n);
    for (i, j) in (2..n).flat_map(|i| [(i, i - 2), (i, (i - 2) ^ 1)]) {
        a[[i, j]] = number(if j == i - 2 { -0.9375 } else { -0.875 });
    }
    (a[[0, n - 2]], a[[1, n - 1]]) = (T::one(), T::one());
    a
}

fn pivots_that_grow<T: Checked>() {
    let rng = &mut Rng::with_seed(3);
    // The first has no zeros, and so looks ordinary until it is factored.
    let filled = doubling::<T>(60).mapv(|x| if x.is_zero() { number(1.0 / 30000.0) } else { x });
    for a in [
        filled,
        doubling(20),
        doubling(60),
        doubling(120),
        doubling(260),
        shooting(60),
        shooting(300),
    ] {
        let (n, x) = (a.nrows(), random::<T, _>(rng, a.nrows()));
        let b = a.matmul(&x);
        let mut solutions = vec![a.solve(&b), a.solve_refined(&b), a.lstsq(&b)];
        if n <= 120 {
            solutions.push(a.inv().map(|inverse| inverse.matmul(&b)));
            let many = Array2::from_shape_fn((n, 20), |(i, _)| b[i]);
            solutions.push(a.solve(&many).map(|x| x.column(19).to_owned()));
        }
        for (index, found) in solutions.into_iter().enumerate() {
            let error = largest(&(found.unwrap() - &x)) / epsilon::<T>();
            assert!(error <= 1000.0, "order {n}, routine {index}: {error}");
        }
        assert!(a.condition().unwrap() <= 10.0 * n as f64);
    }
}

fn singular_matrices_are_refused<T: Checked>() {
    let rng = &mut Rng::with_seed(4);
    for trial in 0..trials(100) {
        let (n, sparsity) = (rng.usize(2..12), rng.u8(1..4));
        let mut integers = |shape| {
            Array2::from_shape_simple_fn(shape, || {
                number::<T>(rng.i8(-9..10) * i8::from(rng.u8(..sparsity) == 0))
            })
        };
        let plain = integers((n, n - 1)).matmul(&integers((n - 1, n)));
        let a = scaled(&plain, &exponents(rng, n, reach::<T>()), &exponents(rng, n, reach::<T>()));
        let b = random::<T, _>(rng, n);
        for error in [a.solve(&b).err(), a.solve_refined(&b).err(), a.inv().err()] {
            // No type would help, so the message must not send the user to one.
            let is_true = matches!(
                error,
                Some(Error::Singular { .. } | Error::IllConditioned { condition: 1e62.. })
            );
            assert!(is_true, "trial {trial}: {error:?}");
        }
        assert!(a.condition().unwrap() >= 1e62, "trial {trial}");
    }
}

/// Each is solved with a small backward error, or refused for what it is.
fn nearly_singular_matrices<T: Checked>() {
    let rng = &mut Rng::with_seed(5);
    for trial in 0..trials(40) {
        let (n, bits) = (rng.usize(2..12), <T::Real>::BITS - rng.i32(0..16));
        let values = crate::support::matrices::spectrum::<T::Real>(n, bits);
        let plain = crate::support::matrices::with_singular_values::<T>(rng, (n, n), &values);
        let (rows, columns) =
            (exponents(rng, n, reach::<T>() / 2), exponents(rng, n, reach::<T>() / 2));
        let a = scaled(&plain, &rows, &columns);
        let b = a.matmul(&Array1::from_iter(
            columns.iter().map(|shift| shifted(entry::<T>(rng), -shift)),
        ));
        match a.solve(&b) {
            Ok(x) => assert!(backward_error(&a, &x, &b) <= BACKWARD, "trial {trial}"),
            Err(Error::IllConditioned { condition }) => {
                assert!(
                    bits > <T::Real>::BITS - 12 && condition * epsilon::<T>() > 0.01,
                    "trial {trial}"
                );
            }
            Err(error) => assert!(bits > <T::Real>::BITS - 4, "trial {trial}: {error}"),
        }
    }
}

fn small_entries_are_kept<T: Checked>() {
    let two_to = |exponent| shifted(T::one(), exponent);
    let (top, bottom) = (<T::Real>::TOP - 1, 2 - <T::Real>::TOP);
    let (wide, ones) = (array![two_to(top), two_to(bottom)], Array1::<T>::ones(2));
    let (identity, diagonal) = (Array2::<T>::eye(2), Array2::from_diag(&wide));
    for solve in [
        |a: &Array2<T>, b: &Array1<T>| a.solve(b),
        |a: &Array2<T>, b: &Array1<T>| a.solve_refined(b),
        |a: &Array2<T>, b: &Array1<T>| a.lstsq(b),
    ] {
        assert_eq!(solve(&identity, &wide).unwrap(), wide);
        assert_eq!(solve(&diagonal, &ones).unwrap(), array![two_to(-top), two_to(-bottom)]);
    }
    assert_eq!(
        (diagonal.det().unwrap(), diagonal.lu().unwrap().det()),
        (two_to(top + bottom), two_to(top + bottom))
    );

    // The solution falls through the whole range, and out of it.
    let (n, step) = (60, <T::Real>::TOP / 20);
    let band = Array2::from_shape_fn((n, n), |(i, j)| match i.abs_diff(j) {
        0 => two_to(step),
        distance => number(-i32::from(distance == 1)),
    });
    let b = Array1::from_shape_fn(n, |i| if i == 0 { two_to(top) } else { T::zero() });
    for x in [band.solve(&b).unwrap(), band.solve_refined(&b).unwrap()] {
        assert!(backward_error(&band, &x, &b) <= BACKWARD && !x[37].is_zero());
    }
}

for_solver_types!(
    units_do_not_matter,
    entries_of_any_size,
    determinants_keep_their_digits,
    pivots_that_grow,
    singular_matrices_are_refused,
    nearly_singular_matrices,
    small_entries_are_kept
);

#[test]
fn one_pass_of_scaling_is_not_enough() {
    let unit = |j: usize| Dd::from(1e6).powi(j as i32);
    let a =
        Array2::from_shape_fn((10, 10), |(i, j)| unit(j) * [4.0, -1.0, 0.0][i.abs_diff(j).min(2)]);
    let x = a.solve(&a.matmul(&Array1::from_shape_fn(10, |j| unit(j).recip()))).unwrap();
    assert!((0..10).all(|j| (x[j] * unit(j) - 1.0).abs() < 1e-30));

    let s = 2f64.powi(110);
    let a = matrix::<Dd, 3, 3>([[s, 1.0, 1.0], [s, 1.0, 2.0], [0.0, 1.0, 3.0]]);
    assert_eq!(
        a.solve(&array![6, 9, 11].mapv(Dd::from)).unwrap(),
        array![1.0 / s, 2.0, 3.0].mapv(Dd::from)
    );
    let det = matrix::<Dd, 3, 3>([[3.0, s, s], [1.0, 1.0, 2.0], [1.0, 2.0, 1.0]]).det().unwrap();
    assert!((det / (Dd::from(2.0 * s) - 9.0) - 1.0).abs() < 1e-31);
    let det = matrix::<Dd, 2, 2>([[1e200, 1e200], [1e-200, 2e-200]]).det().unwrap();
    assert!((det - Dd::from(1e200) * 1e-200).abs() < 1e-31);
    assert!((array![[1e38f32, 0.0], [0.0, 1e-38]].det().unwrap() - 1.0).abs() < 1e-6);
}

/// A matching alone scales the first badly, and leaves the sizes of the second's blocks open.
#[test]
fn long_triangular_bands_in_wild_units() {
    let (rng, n) = (&mut Rng::with_seed(8), 300);
    for corner in [1e-30, 0.0] {
        let mut plain = Array2::from_shape_fn((n, n), |(i, j)| {
            [4.0, -1.0, -1.0, 0.0][j.wrapping_sub(i).min(3)]
        });
        plain[[n - 1, 0]] = corner;
        let [rows, columns] = [(); 2].map(|()| Vec::from_iter((0..n).map(|_| rng.i32(-200..200))));
        let x = random::<f64, _>(rng, (n, 1));
        let found = scaled(&plain, &rows, &columns).solve(&scaled(&plain.dot(&x), &rows, &[0]));
        assert!(largest(&(scaled(&found.unwrap(), &columns, &[0]) - x)) < 1e-14);
    }
}

#[test]
fn condition_numbers_past_the_type() {
    let is_near = |found: f64, expected: f64| (0.33..1.01).contains(&(found / expected));
    let huge = matrix::<Dd, 2, 2>([[1.0, 1.0], [1.0, 1.0 + 1e-10]]) * Dd::from(1e300);
    assert!(
        is_near(huge.condition().unwrap(), 4e10) && is_near(huge.lu().unwrap().condition(), 4e10)
    );

    let pascal = |n: usize| {
        let mut a = Array2::<Qd>::ones((n, n));
        ndarray::indices((n - 1, n - 1))
            .into_iter()
            .for_each(|(i, j)| a[[i + 1, j + 1]] = a[[i, j + 1]] + a[[i + 1, j]]);
        a
    };
    let exact = pascal(28).mapv(Tested::exact);
    let identity = Array2::from_shape_fn((28, 28), |(i, j)| Exact::integer(u8::from(i == j)));
    let norm = |a: &Array2<Exact>| {
        a.mapv(|x| x.to_f64().abs()).sum_axis(Axis(0)).fold(0.0, |x, &y| y.max(x))
    };
    let expected = norm(&exact) * norm(&exact_solve(&exact, &identity).unwrap().1);
    let doubles = pascal(28).mapv(f64::from);
    assert!(expected > 1e30 && is_near(doubles.condition().unwrap(), expected));
    let error = doubles.solve(&Array1::ones(28)).unwrap_err().to_string();
    assert!(error.contains("solve_refined") && doubles.solve_refined(&Array1::ones(28)).is_ok());

    let beyond = pascal(100).condition_estimate().unwrap();
    assert!(beyond.is_lower_bound && beyond.value == 1e62);
    let scaling_alone = array![[1e150, 1e150], [0.0, 1e-100]].condition_estimate().unwrap();
    assert!(!scaling_alone.is_lower_bound && is_near(scaling_alone.value, 2e250));
}

#[test]
fn a_double_matrix_under_a_wider_right_hand_side() {
    let rng = &mut Rng::with_seed(6);
    let (a, x) = (random::<f64, _>(rng, (70, 70)), random::<Qd, _>(rng, (70, 2)));
    let (wide, b) = (a.mapv(Qd::from), a.matmul_mixed(&x));
    let (found, vector) = (a.solve_mixed(&b).unwrap(), a.matmul_mixed(&x.column(0)));
    assert!(backward_error(&wide, &x.column(1), &b.column(1)) <= 32.0);
    assert!(backward_error(&wide, &x.column(0), &vector) <= 32.0);
    assert!(backward_error(&wide, &found.column(1), &b.column(1)) <= BACKWARD);
}
