//! The test suite. It is one program, so that the kernels link once.

#[macro_use]
mod support;

mod accurate;
mod blas;
mod complex;
mod dense;
mod digest;
mod elementary;
mod features;
mod gemm;
mod iterative;
mod market;
mod networks;
mod scalar;
mod sparse;
mod spectra;
mod text;
mod vector;
