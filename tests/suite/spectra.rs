//! Hermitian eigenvalues and singular values.

use crate::support::matrices::*;
use crate::support::*;
use multiword::prelude::*;
use ndarray::{Array2, array};
use num_traits::{Float, One};

#[track_caller]
fn check_eigh<T: Checked>(a: &Array2<T>, expected: &[T::Real]) {
    let (eigh, mut expected) = (lower_only(a).eigh().unwrap(), expected.to_vec());
    expected.sort_by(|x, y| x.partial_cmp(y).unwrap());
    let values = diagonal::<T>(eigh.values.as_slice().unwrap());
    assert_orthonormal(&eigh.vectors);
    assert_near(&a.matmul(&eigh.vectors), &eigh.vectors.matmul(&values), norm(a), "eigenvectors");
    assert_near(&values, &diagonal(&expected), norm(a), "eigenvalues");
    assert!(eigh.values.iter().is_sorted() && eigh.values == a.eigvalsh().unwrap());
}

#[track_caller]
fn check_svd<T: Checked>(a: &Array2<T>, expected: &[T::Real]) {
    let (svd, mut expected) = (a.svd().unwrap(), expected.to_vec());
    expected.sort_by(|x, y| y.partial_cmp(x).unwrap());
    let values = diagonal::<T>(svd.s.as_slice().unwrap());
    assert_orthonormal(&svd.u);
    assert_orthonormal(&adjoint(&svd.vt));
    assert_near(&svd.u.matmul(&values).matmul(&svd.vt), a, norm(a), "svd");
    assert_near(&values, &diagonal(&expected), norm(a), "singular values");
    assert!(
        svd.s.iter().rev().is_sorted()
            && svd.s.iter().all(|s| s.is_sign_positive())
            && svd.s == a.singular_values().unwrap()
    );
}

fn spectra<T: Checked>() {
    let rng = &mut Rng::with_seed(3);
    for (m, n) in SHAPES {
        let k = m.min(n);
        let clustered =
            (0..k).map(|i| T::Real::one() + T::Real::epsilon() * number((i * i) as f64)).collect();
        let repeated = (0..k).map(|i| number((i % 3) as f64)).collect();
        for values in [spectrum(k, 4), spectrum(k, <T::Real>::BITS + 20), clustered, repeated] {
            check_svd(&with_singular_values::<T>(rng, (m, n), &values), &values);
            let signed: Vec<_> =
                values.iter().map(|&x| if rng.u8(..4) == 0 { -x } else { x }).collect();
            check_eigh(&with_eigenvalues::<T>(rng, &signed), &signed);
        }
    }
}

fn spectra_of_awkward_bands<T: Checked>() {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..400 {
        let (n, spread) =
            (rng.usize(2..9), [1, <T::Real>::BITS, -<T::Real>::BOTTOM][rng.usize(..3)]);
        let mut entry =
            || T::from_real(Tested::two_to(-rng.i32(0..spread))) * number(rng.i8(-2..3));
        let mut a =
            Array2::from_shape_fn(
                (n, n),
                |(i, j)| if j == i || j == i + 1 { entry() } else { T::zero() },
            );
        a[[n / 2, n / 2]] += T::one();
        check_svd(&a, a.singular_values().unwrap().as_slice().unwrap());
        let symmetric = &a + &a.t();
        check_eigh(&symmetric, symmetric.eigvalsh().unwrap().as_slice().unwrap());
    }
}

fn faults_of_other_libraries<T: Checked>() {
    let two_to = |exponent| T::from_real(Tested::two_to(exponent));
    let reals = |values: &[i32]| values.iter().map(|&x| number(x)).collect::<Vec<T::Real>>();
    let bottom = <T::Real>::BOTTOM;
    check_svd::<T>(
        &matrix([
            [2.0, 0.0, 0.0, 0.0],
            [0.0, 5.0, 3.0, 0.0],
            [0.0, 3.0, 5.0, 0.0],
            [0.0, 0.0, 0.0, -2.0],
        ]),
        &reals(&[8, 2, 2, 2]),
    );
    let mut nearly_zero = matrix([[3.0, 0.0, 0.0], [0.0, 0.0, 4.0], [0.0; 3]]);
    nearly_zero[[1, 1]] = two_to(bottom + 4);
    check_svd(&nearly_zero, &reals(&[4, 3, 0]));
    check_svd::<T>(&Array2::ones((4, 9)), &reals(&[6, 0, 0, 0]));
    check_svd::<T>(&matrix([[3.0, 4.0]]), &reals(&[5]));
    check_eigh::<T>(
        &Array2::from_shape_fn((10, 10), |(i, j)| number((i == 0) != (j == 0))),
        &reals(&[-3, 0, 0, 0, 0, 0, 0, 0, 0, 3]),
    );
    let coupled = array![[number(4), two_to(-70)], [two_to(-70), T::one()]];
    check_eigh(&coupled, coupled.eigvalsh().unwrap().as_slice().unwrap());
}

for_elements!(spectra, spectra_of_awkward_bands, faults_of_other_libraries);
