//! The ground state of hydrogen, which is exactly -1/2, in a basis of Gaussians `exp(-a r^2)`.
//!
//! The exponents form a geometric series. The closer they lie, the better the basis is and the nearer its
//! overlap matrix comes to singular, until a type runs out of digits. The kinetic energies spread over
//! dozens of orders, so the pencil is also graded.

use multiword::prelude::*;
use multiword::{Dd, Real, Td};
use ndarray::Array2;

/// The lowest energy in `n` Gaussians, whose exponents start at 1e-3 and grow by `ratio`.
fn ground_state<T: Real>(ratio: f64, n: usize) -> multiword::Result<T> {
    let number = T::from_double;
    let a = Vec::from_iter((0..n as i32).map(|i| number(1e-3) * number(ratio).powi(i)));
    let (mut overlap, mut hamiltonian) = (Array2::zeros((n, n)), Array2::zeros((n, n)));
    for i in 0..n {
        // Only the lower triangles are read.
        for j in 0..=i {
            let (product, sum) = (a[i] * a[j], a[i] + a[j]);
            let (kinetic, potential) =
                (number(3.0) * product / sum, number(-2.0) * (sum / T::PI()).sqrt());
            overlap[[i, j]] = (number(2.0) * product.sqrt() / sum).sqrt().powi(3);
            hamiltonian[[i, j]] = overlap[[i, j]] * (kinetic + potential);
        }
    }
    Ok(hamiltonian.eigh_generalized_range(&overlap, ..1)?.values[0])
}

fn error<T: Real>(ratio: f64, n: usize) -> multiword::Result<String> {
    match ground_state::<T>(ratio, n) {
        Ok(energy) => Ok(format!("{:.1e}", energy + T::from_double(0.5))),
        Err(multiword::Error::NotPositiveDefinite { .. }) => Ok("dependent".into()),
        Err(other) => Err(other),
    }
}

fn main() -> multiword::Result<()> {
    println!("Gaussians  ratio {:>10} {:>10} {:>10}   (error in the energy)", "f64", "Dd", "Td");
    for (ratio, n) in [(2.0, 50), (1.5, 120), (1.3, 300), (1.18, 450)] {
        let errors = [error::<f64>(ratio, n)?, error::<Dd>(ratio, n)?, error::<Td>(ratio, n)?];
        println!("{n:>9} {ratio:>6} {:>10} {:>10} {:>10}", errors[0], errors[1], errors[2]);
    }
    Ok(())
}
