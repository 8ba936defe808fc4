//! Matrix products on every route, entry by entry against exact arithmetic.

use crate::support::sums::{self, product_error};
use crate::support::*;
use multiword::internals::{Backend, Forced, integer, multiply};
use multiword::prelude::*;
use multiword::{Dd, Qd, Td, blas};
use ndarray::{Array1, Array2, Array3, ArrayRef2, Axis, array, s};

type Shape = (usize, usize, usize);

const KINDS: [&str; 20] = [
    "uniform",
    "gaussian",
    "positive",
    "constant",
    "rows and columns",
    "inner",
    "inner, one side",
    "scattered a little",
    "scattered",
    "band",
    "huge entry",
    "triangular",
    "sparse",
    "nearly diagonal",
    "hilbert",
    "near overflow",
    "near underflow",
    "subnormal",
    "cauchy",
    "extreme",
];

fn factors<T: Tested>(rng: &mut Rng, kind: &str, (m, k, n): Shape) -> [Array2<T>; 2] {
    let span = T::TOP / 3;
    let grade = |i: usize, len: usize| T::two_to(span * i as i32 / len as i32 - span / 4);
    let constant = T::uniform(rng);
    // Each factor is built as lines that are summed along.
    let [a, b] = [(m, true), (n, false)].map(|(lines, is_left)| {
        Array2::from_shape_fn((lines, k), |(line, step)| {
            let x = T::uniform(rng);
            match kind {
                "uniform" => x,
                "gaussian" => x * number((-2.0 * (1.0 - rng.f64()).ln()).sqrt()),
                "positive" => x.abs(),
                "constant" => constant,
                "rows and columns" => x * grade(line, lines),
                "inner" if is_left => x * grade(step, k),
                "inner" => x / grade(step, k),
                "inner, one side" => x * if is_left { grade(step, k) } else { T::one() },
                "scattered a little" => x * T::two_to(rng.i32(0..40)),
                "scattered" => x * T::two_to(rng.i32(0..span)),
                "band" => x * T::two_to(span - (3 * line.abs_diff(step) as i32).min(span)),
                "huge entry" => {
                    x * if (line, step) == (lines / 2, k / 3) { T::two_to(span) } else { T::one() }
                }
                "triangular" => x * number((step <= line) == is_left || step == line),
                "sparse" => x * number(rng.u8(..16) == 0),
                "nearly diagonal" => x * T::two_to(if line == step { 30 } else { 0 }),
                "hilbert" => number::<T>((line + step + 1) as f64).recip(),
                "near overflow" => {
                    x * T::two_to(if is_left { T::TOP - 1 } else { -(k.ilog2() as i32) / 2 - 2 })
                }
                "near underflow" => x * T::two_to((T::BOTTOM + T::BITS) / 2 + 4),
                "subnormal" => x * T::two_to(if is_left { T::BOTTOM + 12 } else { T::TOP - 20 }),
                "cauchy" => x / (T::uniform(rng).abs() + number(1e-9)),
                _ => (T::one() - T::epsilon()) * number(if line % 3 == 0 { -1 } else { 1 }),
            }
        })
    });
    [a, b.reversed_axes()]
}

/// The worst error over the edges of the product and a scattering of other entries.
fn sampled_error<T: Tested>(a: &ArrayRef2<T>, b: &ArrayRef2<T>, c: &ArrayRef2<T>) -> f64 {
    let lines = |len: usize| -> Vec<usize> {
        (0..len).filter(|i| i % (len / 12 + 1) == 0 || i + 2 >= len).collect()
    };
    let (rows, columns) = (lines(c.nrows()), lines(c.ncols()));
    product_error(
        &a.select(Axis(0), &rows),
        &b.select(Axis(1), &columns),
        &c.select(Axis(0), &rows).select(Axis(1), &columns),
    )
}

fn bound(kind: &str) -> f64 {
    if matches!(kind, "constant" | "extreme") { 512.0 } else { 64.0 }
}

fn every_kind_of_data<T: Tested>() {
    let rng = &mut Rng::with_seed(1);
    for kind in KINDS {
        for shape in [(5, 9, 7), (66, 71, 69)] {
            let [a, b] = factors::<T>(rng, kind, shape);
            let error = product_error(&a, &b, &everywhere(|| a.matmul(&b)));
            assert!(error <= bound(kind), "{kind} {shape:?}: {error}");
        }
        let [a, b] = factors::<T>(rng, kind, (131, 530, 150));
        let error = sampled_error(&a, &b, &a.matmul(&b));
        assert!(error <= bound(kind), "{kind}: {error}");
    }
}
for_six!(every_kind_of_data);

fn block_edges<T: Tested>() {
    let rng = &mut Rng::with_seed(2);
    let thin = [
        (1, 700, 1),
        (3, 1500, 2),
        (300, 65, 1),
        (1, 129, 300),
        (260, 1, 270),
        (17, 513, 33),
        (2, 9000, 40),
    ];
    for shape in thin.into_iter().chain([(600, 260, 70), (70, 64, 1200), (80, 8300, 70)]) {
        let [a, b] = factors::<T>(rng, "uniform", shape);
        let c = on_threads(1, || a.matmul(&b));
        assert!(sampled_error(&a, &b, &c) <= 64.0, "{shape:?}");
        if T::WORDS > 1 {
            assert_same_bits(&c, &on_threads(64, || a.matmul(&b)), "64 threads");
        }
    }
}
for_six!(block_edges, single = f32, double = f64);

fn long_sums<T: Tested>() {
    let rng = &mut Rng::with_seed(3);
    for (kind, k) in [
        ("positive", 100_000),
        ("constant", 100_000),
        ("constant", 512),
        ("constant", 8192),
        ("constant", 4096),
    ] {
        for _ in 0..if k < 10_000 { 12 } else { 1 } {
            let [a, b] = factors::<T>(rng, kind, (1, k, 1));
            let exact = &sums::gemm(T::one(), &a, &b, T::zero(), &Array2::zeros((1, 1)))[[0, 0]];
            assert!(
                exact.error(blas::dot(&a.row(0), &b.column(0))) <= bound(kind),
                "dot, {kind} {k}"
            );
            for (m, n) in [(1, 1), (1, 9), (4, 9), (48, 48)] {
                let c = a.broadcast((m, k)).unwrap().matmul(&b.broadcast((k, n)).unwrap());
                let error = exact.error(c[[m - 1, n - 1]]);
                assert!(error <= bound(kind), "{kind} {m} x {k} x {n}: {error}");
            }
        }
    }
}
for_six!(long_sums);

fn scalars_and_views<T: Tested>() {
    let rng = &mut Rng::with_seed(4);
    for (m, k, n) in [
        (0, 3, 2),
        (3, 0, 2),
        (2, 3, 0),
        (1, 1, 1),
        (9, 5, 3),
        (2, 200, 3),
        (40, 20, 1),
        (65, 66, 67),
    ] {
        let [a, b] = [(m, k), (k, n)].map(|shape| random::<T, _>(rng, shape));
        for (alpha, beta) in
            [(1.0, 0.0), (-0.7, 0.0), (1.0, 1.0), (-1.0, 1.0), (0.0, 2.0), (0.3, -1.7)]
        {
            let (alpha, beta) = (number::<T>(alpha), number::<T>(beta));
            let c = if beta.is_zero() {
                Array2::from_elem((m, n), T::nan())
            } else {
                random(rng, (m, n))
            };
            let run = |[i, j, l]: [usize; 3]| {
                let mut c = laid_out(&c, l);
                blas::gemm(alpha, &laid_out(&a, i), &laid_out(&b, j), beta, &mut c);
                c
            };
            let (expected, first) = (sums::gemm(alpha, &a, &b, beta, &c), run([0; 3]));
            assert!(sums::worst(&expected, &first) <= 64.0);
            for layout in 1..LAYOUTS {
                let other = run([layout, layout + rng.usize(..2), rng.usize(..)]);
                if T::WORDS > 1 {
                    assert_same_bits(&first, &other, "layouts")
                } else {
                    assert!(sums::worst(&expected, &other) <= 64.0)
                }
            }
        }
    }
}
for_six!(scalars_and_views, single = f32, double = f64);

fn exact_where_users_expect_it<T: Tested>() {
    let rng = &mut Rng::with_seed(5);
    for n in [1, 3, 20, 70, 140, 520] {
        let a = Array2::from_shape_simple_fn((n.min(150), n), || {
            T::awkward(rng) * T::two_to(rng.i32(-20..20))
        });
        let mut order: Vec<usize> = (0..n).collect();
        rng.shuffle(&mut order);
        let permutation = Array2::<T>::eye(n).select(Axis(1), &order);
        assert!(a.matmul(&permutation) == a.select(Axis(1), &order), "{n}");
        assert!(permutation.t().matmul(&a.t()) == a.t().select(Axis(0), &order), "{n}");
    }
    for (shape, left_bits) in [
        ((7, 9, 5), T::BITS / 2),
        ((66, 70, 68), T::BITS / 2),
        ((66, 70, 68), 8),
        ((66, 70, 68), T::BITS - 24),
    ] {
        let [a, b] = factors::<T>(rng, "uniform", shape);
        let (a, b) = (
            a.mapv(|x| (x * T::two_to(left_bits)).round()),
            b.mapv(|x| (x * T::two_to(T::BITS - 18 - left_bits)).round()),
        );
        assert_eq!(product_error(&a, &b, &a.matmul(&b)), 0.0, "{shape:?} {left_bits}");
    }
}
for_six!(exact_where_users_expect_it);

fn infinities_and_nan<T: Tested>() {
    let rng = &mut Rng::with_seed(6);
    for (m, k, n) in [(6, 7, 5), (6, 300, 5), (70, 75, 80), (70, 600, 80)] {
        let [mut a, mut b] = factors::<T>(rng, "positive", (m, k, n));
        (a[[0, 1]], a[[1, 2]], b[[3, 0]], b[[k - 1, 1]]) =
            (T::infinity(), T::nan(), T::neg_infinity(), T::infinity());
        (a[[2, 3]], b[[1, 2]], b[[5, 3]]) = (T::zero(), T::zero(), number(8));
        a[[3, 5]] = T::max_value() / number(2);
        let c = everywhere(|| a.matmul(&b));
        let as_f64 = |x: &Array2<T>| x.mapv(|x| x.to_f64().unwrap());
        for ((i, j), plain) in as_f64(&a).dot(&as_f64(&b)).mapv(number::<T>).indexed_iter() {
            assert!(
                plain.classify() == c[[i, j]].classify()
                    && (plain.is_nan() || plain.signum() == c[[i, j]].signum()),
                "{i} {j}"
            );
            assert!(c[[i, j]].is_normalised());
        }
        assert!(
            sampled_error(&a.slice(s![2.., ..]), &b.slice(s![.., 4..]), &c.slice(s![2.., 4..]))
                <= 64.0
        );
        assert!(Array2::zeros((m, k)).matmul(&b).column(0).iter().all(|x| x.is_nan()));
    }
}
for_six!(infinities_and_nan, double = f64);

#[test]
fn the_guard_is_what_keeps_entries_right() {
    let rng = &mut Rng::with_seed(7);
    for kind in ["scattered", "band"] {
        let [a, b] = factors::<Qd>(rng, kind, (64, 64, 64));
        let [guarded, unguarded] = [Forced::Residues, Forced::UnguardedResidues].map(|way| {
            let mut c = Array2::zeros((64, 64));
            multiply(way, &a, &b, &mut c);
            product_error(&a, &b, &c)
        });
        assert!(guarded <= 64.0 && unguarded > 1000.0, "{kind}: {guarded} and {unguarded}");
    }
}

#[test]
fn residues_hold_at_every_depth() {
    // Each depth has its own sets of moduli, and wider scatter reaches the larger ones.
    let rng = &mut Rng::with_seed(8);
    for k in [1, 2, 3, 7, 16, 31, 33, 128, 255, 512] {
        for spread in [1, 12, 20, 40] {
            let [a, b] = [(17, k), (k, 33)].map(|shape| {
                random::<Qd, _>(rng, shape).mapv(|x| x * Qd::two_to(rng.i32(0..spread)))
            });
            let mut c = Array2::zeros((17, 33));
            multiply(Forced::Residues, &a, &b, &mut c);
            let (short_a, short_b, mut short_c) =
                (a.mapv(Qd::cast), b.mapv(Qd::cast), Array2::<Td>::zeros((17, 33)));
            multiply(Forced::Residues, &short_a, &short_b, &mut short_c);
            assert!(
                product_error(&a, &b, &c) <= 64.0
                    && product_error(&short_a, &short_b, &short_c) <= 64.0,
                "{k} {spread}"
            );
        }
    }
}

#[test]
fn integer_sums_do_not_wrap() {
    let rng = &mut Rng::with_seed(9);
    let extreme =
        vec![std::array::from_fn(|line| [if line % 2 == 0 { 2047 } else { -2047 }; 2]); 256];
    let mixed: Vec<integer::Pairs> = (0..256)
        .map(|_| std::array::from_fn(|_| [rng.i16(-2047..2048), rng.i16(-2047..2048)]))
        .collect();
    for &backend in Backend::available() {
        for rows in [&extreme, &mixed] {
            let (columns, mut out) = ([&extreme[..], &mixed[..]], [[0; 32]; 16]);
            backend.install(|| integer::IntGemm { rows, columns, out: &mut out, stride: 1 }.run());
            for (i, j) in ndarray::indices((16, 32)) {
                let terms = rows
                    .iter()
                    .zip(columns[j / 16])
                    .flat_map(|(x, y)| x[i].into_iter().zip(y[j % 16]));
                assert_eq!(
                    i64::from(out[i][j]),
                    terms.map(|(x, y)| i64::from(x) * i64::from(y)).sum::<i64>()
                );
            }
        }
    }
}

#[test]
fn batches_vectors_and_shapes() {
    let rng = &mut Rng::with_seed(10);
    let (a, b): (Array3<Dd>, Array3<Dd>) = (random(rng, (40, 30, 20)), random(rng, (40, 20, 25)));
    let (c, shared) = (everywhere(|| a.matmul(&b)), a.matmul(&b.index_axis(Axis(0), 0)));
    for (index, a) in a.outer_iter().enumerate() {
        assert_same_bits(
            &c.index_axis(Axis(0), index),
            &a.matmul(&b.index_axis(Axis(0), index)),
            "batch",
        );
        assert_same_bits(
            &shared.index_axis(Axis(0), index),
            &a.matmul(&b.index_axis(Axis(0), 0)),
            "shared",
        );
    }
    assert_eq!(Array3::<Dd>::zeros((0, 2, 3)).matmul(&Array3::zeros((0, 3, 4))).dim(), (0, 2, 4));
    let (a, x) = (array![[1.0, 2.0], [3.0, 4.0]], array![1.0, 10.0]);
    assert_eq!([a.matmul(&x), x.matmul(&a)], [array![21.0, 43.0], array![31.0, 42.0]]);
    let message = panic_message(|| a.matmul(&Array1::zeros(3)));
    assert!(message.contains("[2, 2] and [3]"), "{message}");
}
