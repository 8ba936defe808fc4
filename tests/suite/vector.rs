//! Entry-by-entry routines give the scalar's bits, on any view, back end and number of threads.

use crate::scalar::SPECIALS;
use crate::support::*;
use multiword::{Dd, blas, vector};
use ndarray::{Array1, Array2, Array3, ArrayRef2, Zip, arr0, s};

type Pair<T> = (fn(&ArrayRef2<T>, &ArrayRef2<T>, &mut ArrayRef2<T>), fn(T, T, T) -> T);

fn operations<T: Tested>() -> [Pair<T>; 8] {
    [
        (vector::add, |x, y, _| x + y),
        (vector::sub, |x, y, _| x - y),
        (vector::mul, |x, y, _| x * y),
        (vector::div, |x, y, _| x / y),
        (|x, _, z| vector::sqrt(x, z), |x, _, _| x.sqrt()),
        (|x, y, z| vector::mul_add(x, y, &z.to_owned(), z), T::mul_add),
        (|x, _, z| blas::axpy(T::PI(), x, z), |x, _, z| T::PI().mul_add(x, z)),
        (|_, _, z| blas::scal(T::PI(), z), |_, _, z| T::PI() * z),
    ]
}

fn the_bits_of_the_scalar<T: Tested>() {
    let rng = &mut Rng::with_seed(1);
    for shape in [(0, 3), (3, 0), (1, 1), (1, 37), (37, 1), (5, 7), (3, 300), (70, 41), (180, 190)]
    {
        let mut entry = || match rng.u8(..24) {
            0 => number(SPECIALS[rng.usize(..SPECIALS.len())]),
            1 => T::awkward(rng) * T::two_to(rng.i32(T::BOTTOM..T::TOP)),
            _ => T::awkward(rng),
        };
        let [x, y, c] = [(); 3].map(|()| Array2::from_shape_simple_fn(shape, &mut entry));
        for (index, (routine, scalar)) in operations::<T>().into_iter().enumerate() {
            let expected = Zip::from(&x).and(&y).and(&c).map_collect(|&x, &y, &c| scalar(x, y, c));
            let run = |[i, j, k]: [usize; 3]| {
                let mut z = laid_out(&c, k);
                routine(&laid_out(&x, i), &laid_out(&y, j), &mut z);
                z
            };
            assert_same_bits(&everywhere(|| run([0; 3])), &expected, &format!("operation {index}"));
            for layout in 1..LAYOUTS {
                assert_same_bits(&run([layout; 3]), &expected, "one layout");
                assert_same_bits(
                    &run([layout, rng.usize(..), rng.usize(..)]),
                    &expected,
                    "mixed layouts",
                );
            }
        }
    }
}
for_six!(the_bits_of_the_scalar, single = f32, double = f64);

#[test]
fn any_dimension_and_broadcast_views() {
    let rng = &mut Rng::with_seed(2);
    let (x, row): (Array3<Dd>, Array1<Dd>) = (random(rng, (4, 50, 6)), random(rng, 50));
    let x = x.slice(s![..;-1, .., 1..]).permuted_axes([2, 0, 1]);
    let mut z = Array3::zeros(x.dim());
    vector::mul(&x, &row.broadcast(x.dim()).unwrap(), &mut z);
    assert_same_bits(&z, &(&x * &row), "three axes");
    let mut root = arr0(Dd::ZERO);
    vector::sqrt(&arr0(Dd::from(9)), &mut root);
    assert_eq!(root[()], 3.0);
    let mut doubles = Array1::zeros(3);
    vector::exp(&Array1::from(vec![0.5f64, 1.0, -2.0]), &mut doubles);
    assert_eq!(doubles.to_vec(), [0.5f64, 1.0, -2.0].map(f64::exp));
}

#[test]
fn a_shape_that_does_not_fit_panics_with_both() {
    let message =
        panic_message(|| vector::sqrt(&Array2::<Dd>::zeros((2, 3)), &mut Array2::zeros((3, 2))));
    assert!(message.contains("[2, 3] and [3, 2]"), "{message}");
}

fn the_three_forms_agree<T: Checked>() {
    let rng = &mut Rng::with_seed(3);
    for layout in 0..LAYOUTS {
        let [x, y] = [(); 2].map(|()| laid_out(&random::<T, _>(rng, (9, 37)), layout));
        macro_rules! check {
            ($($name:ident($($argument:expr),*)),*) => {$(
                let (mut z, mut overwritten) = (Array2::zeros(x.dim()), x.clone());
                vector::$name(&x, $($argument,)* &mut z);
                vector::in_place::$name(&mut overwritten, $($argument),*);
                assert_same_bits(&overwritten, &z, stringify!($name));
                assert_same_bits(&vector::owned::$name(&x, $($argument),*), &z, stringify!($name));
            )*};
        }
        check!(sub(&y), mul(&y), div(&y), mul_add(&y, &y), exp(), powf(&y), powi(2), powi(-3));
    }
}
for_types!(the_three_forms_agree: single = f32, dd = multiword::Dd, qs = multiword::Qs,
    complex_qd = num_complex::Complex<multiword::Qd>, complex_ds = num_complex::Complex<multiword::Ds>);
