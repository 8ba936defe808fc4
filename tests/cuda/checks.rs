//! The checks that run on the emulator and on a GPU alike.

use crate::support::sums::{self, product_error};
use crate::support::*;
use multiword::cuda::{self, Device, Half, Number};
use multiword::iterative::{self, Options};
use multiword::prelude::*;
use multiword::{Ds, Result, blas, vector};
use ndarray::{Array1, Array2, Axis, array};

pub fn all<T: Number + Tested>(device: &Device) -> Result<()> {
    entries_have_the_bits_of_the_cpu::<T>(device)?;
    reductions::<T>(device)?;
    products::<T>(device)?;
    exact_and_special_products::<T>(device)?;
    conjugate_gradients::<T>(device)
}

fn entries_have_the_bits_of_the_cpu<T: Number + Tested>(device: &Device) -> Result<()> {
    let rng = &mut Rng::with_seed(1);
    for shape in [(0, 3), (1, 1), (3, 85), (70, 59)] {
        let mut entry = || match rng.u8(..8) {
            0 => {
                [T::zero(), -T::zero(), T::infinity(), T::neg_infinity(), T::nan(), T::max_value()]
                    [rng.usize(..6)]
            }
            1 => T::awkward(rng) * T::two_to(rng.i32(T::BOTTOM..T::TOP)),
            _ => T::awkward(rng),
        };
        let [x, y, mut z] = [1, 2, 3]
            .map(|layout| laid_out(&Array2::from_shape_simple_fn(shape, &mut entry), layout));
        let (on_x, on_y, mut on_z) = (device.upload(&x)?, device.upload(&y)?, device.upload(&z)?);
        macro_rules! compare {
            ($($there:expr, $here:expr;)*) => {$(
                ($there?, $here);
                assert_same_bits(&on_z.download()?, &z, stringify!($there));
            )*};
        }
        compare! {
            cuda::axpy(T::PI(), &on_x, &mut on_z), blas::axpy(T::PI(), &x, &mut z);
            cuda::scal(-T::E(), &mut on_z), blas::scal(-T::E(), &mut z);
            cuda::div(&on_x, &on_y, &mut on_z), vector::div(&x, &y, &mut z);
            cuda::sqrt(&on_x, &mut on_z), vector::sqrt(&x, &mut z);
            cuda::copy(&on_y, &mut on_z), on_y.download_into(&mut z)?;
        }
    }
    Ok(())
}

fn reductions<T: Number + Tested>(device: &Device) -> Result<()> {
    let rng = &mut Rng::with_seed(2);
    for n in [0, 1, 255, 1025, 40_000] {
        let [x, y]: [Array1<T>; 2] = [random(rng, n), random(rng, n)];
        let exact = sums::dot(&x.mapv(sums::Sum::of), &y.mapv(sums::Sum::of));
        assert!(exact.error(cuda::dot(&device.upload(&x)?, &device.upload(&y)?)?) <= 64.0);
        let norm = x.iter().map(|x| &x.exact() * &x.exact()).sum::<Exact>().sqrt();
        assert!(cuda::nrm2(&device.upload(&x)?)?.relative_error(&norm) <= 64.0);
    }
    let norm = |x: Array1<T>| cuda::nrm2(&device.upload(&x)?);
    for scale in [T::TOP - 3, T::BOTTOM / 2, T::BOTTOM].map(T::two_to) {
        assert_eq!(norm(array![scale * number(3), scale * number(-4)])?, scale * number(5));
    }
    assert!(
        norm(array![T::one(), T::neg_infinity()])? == T::infinity()
            && norm(array![T::nan(), T::infinity()])?.is_nan()
    );
    Ok(())
}

fn multiplied<T: Number>(
    device: &Device,
    alpha: T,
    a: &Array2<T>,
    b: &Array2<T>,
    beta: T,
    c: &Array2<T>,
) -> Result<Array2<T>> {
    let mut c = device.upload(c)?;
    cuda::gemm(alpha, &device.upload(a)?, &device.upload(b)?, beta, &mut c)?;
    c.download()
}

fn product<T: Number>(device: &Device, a: &Array2<T>, b: &Array2<T>) -> Result<Array2<T>> {
    multiplied(
        device,
        T::one(),
        a,
        b,
        T::zero(),
        &Array2::from_elem((a.nrows(), b.ncols()), T::nan()),
    )
}

fn products<T: Number + Tested>(device: &Device) -> Result<()> {
    let rng = &mut Rng::with_seed(3);
    for (m, k, n) in [(0, 2, 3), (3, 0, 2), (1, 1, 1), (65, 33, 35), (33, 70, 65), (3, 2100, 2)] {
        let [a, b, c] = [(m, k), (k, n), (m, n)]
            .map(|shape| random::<T, _>(rng, shape).mapv(|x| x * T::two_to(rng.i32(0..20))));
        let (alpha, beta) = (entry::<T>(rng), entry::<T>(rng));
        let expected = sums::gemm(alpha, &a, &b, beta, &c);
        assert!(
            sums::worst(&expected, &multiplied(device, alpha, &a, &b, beta, &c)?) <= 64.0,
            "{m} {k} {n}"
        );
        let mut y = device.upload(&c.column(0))?;
        cuda::gemv(alpha, &device.upload(&a)?, &device.upload(&b.column(0))?, beta, &mut y)?;
        assert!(
            sums::worst(
                &expected.column(0).insert_axis(Axis(1)),
                &y.download()?.insert_axis(Axis(1))
            ) <= 64.0
        );
    }
    // Sums that are out of range until alpha is applied.
    let floor = T::BOTTOM + T::BITS;
    for (of_alpha, of_factors) in [(T::TOP - 2, floor * 3 / 4), (floor + 8, T::TOP * 9 / 16)] {
        let [a, b] = [(3, 20), (20, 2)]
            .map(|shape| random::<T, _>(rng, shape).mapv(|x| x * T::two_to(of_factors)));
        let (alpha, c) = (entry::<T>(rng) * T::two_to(of_alpha), Array2::zeros((3, 2)));
        let expected = sums::gemm(alpha, &a, &b, T::zero(), &c);
        assert!(sums::worst(&expected, &multiplied(device, alpha, &a, &b, T::zero(), &c)?) <= 64.0);
        let mut y = device.zeros(3)?;
        cuda::gemv(alpha, &device.upload(&a)?, &device.upload(&b.column(1))?, T::zero(), &mut y)?;
        assert!(expected.column(1).iter().zip(y.download()?).all(|(sum, y)| sum.error(y) <= 64.0));
    }
    let [a, b] = [(1, 9000), (9000, 1)].map(|shape| Array2::from_elem(shape, entry::<T>(rng)));
    assert!(product_error(&a, &b, &product(device, &a, &b)?) <= 512.0);
    Ok(())
}

fn exact_and_special_products<T: Number + Tested>(device: &Device) -> Result<()> {
    let rng = &mut Rng::with_seed(4);
    let mut a = Array2::from_shape_simple_fn((5, 70), || T::awkward(rng));
    assert_eq!(product(device, &a, &Array2::eye(70))?, a);
    let integers = a.mapv(|x| (x * T::two_to(T::BITS / 2 - 12)).round());
    assert_eq!(
        product_error(
            &integers,
            &integers.t(),
            &product(device, &integers, &integers.t().to_owned())?
        ),
        0.0
    );
    (a[[0, 1]], a[[1, 69]], a[[2, 3]], a[[2, 4]]) =
        (T::infinity(), T::nan(), T::infinity(), T::neg_infinity());
    let ones = Array2::ones((70, 2));
    assert_eq!(product(device, &a, &ones)?.mapv(T::classify), a.matmul(&ones).mapv(T::classify));
    Ok(())
}

fn conjugate_gradients<T: Number + Tested>(device: &Device) -> Result<()> {
    let a = Array2::from_shape_fn((6, 6), |(i, j)| number::<T>([4, -1, 0][i.abs_diff(j).min(2)]));
    let solution = iterative::cg(
        &device.upload(&a)?,
        &device.upload(&a.matmul(&Array1::ones(6)))?,
        &Options::default(),
    )?;
    assert!(
        solution.x.download()?.iter().all(|&x| (x - T::one()).abs() < T::epsilon() * number(1000))
    );

    // Only an exact residual tells the first system's solution from the second's rounding noise.
    let (ones, exactly) = (device.upload(&Array1::ones(6))?, Options::default().tolerance(0.0));
    let b = device.upload(&a.matmul(&Array1::ones(6)))?;
    iterative::cg(&device.upload(&a)?, &b, &exactly.guess(&ones))?;
    let singular = device.upload(&array![[64, -72], [-72, 81]].mapv(number::<T>))?;
    let b = device.upload(&array![-1, 1].mapv(number::<T>))?;
    let error = iterative::cg(&singular, &b, &Options::default()).unwrap_err();
    assert!(error.best.residual > 0.058, "{error}");
    Ok(())
}

pub fn halves<T: Half + Into<f32>>(device: &Device, near: fn(f32) -> T) -> Result<()> {
    let rng = &mut Rng::with_seed(5);
    let [mut a, b] = [(35, 2100), (2100, 3)]
        .map(|shape| random::<f32, _>(rng, shape).mapv(|x| near(x * 2f32.powi(rng.i32(-20..10)))));
    let (mut c, wide) = (device.zeros((35, 3))?, |x: &Array2<T>| x.mapv(|x| Ds::from(x.into())));
    cuda::accurate_matmul(&device.upload(&a)?, &device.upload(&b)?, &mut c)?;
    let expected = sums::gemm(Ds::ONE, &wide(&a), &wide(&b), Ds::ZERO, &Array2::zeros((35, 3)));
    assert!(sums::worst(&expected, &c.download()?) <= 64.0);
    assert!(
        expected[[0, 0]]
            .error(cuda::accurate_dot(&device.upload(&a.row(0))?, &device.upload(&b.column(0))?)?)
            <= 64.0
    );
    a[[0, 7]] = near(f32::NEG_INFINITY);
    let row = device.upload(&a.row(0))?;
    assert_eq!(cuda::accurate_dot(&row, &row)?, Ds::INFINITY);
    Ok(())
}
