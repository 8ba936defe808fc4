//! The test suite. It is one program, so that the kernels link once.

#[macro_use]
mod support;

mod accurate;
mod blas;
mod complex;
mod complex_functions;
mod dense;
mod digest;
mod elementary;
mod gemm;
mod general;
mod generic;
mod graded;
mod iterative;
mod market;
mod networks;
mod range;
mod scalar;
mod solvers;
mod sparse;
mod special;
mod spectra;
mod text;
mod threads;
mod vector;
