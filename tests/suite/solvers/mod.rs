//! Promises 7 and 8 for the dense solvers, judged in exact arithmetic.

/// Makes tests of functions `<T>` for every kind of word, and for complex entries.
macro_rules! for_solver_types {
    ($($name:ident),*) => {$(
        for_types!($name: single = f32, double = f64, ds = multiword::Ds, ts = multiword::Ts,
            dd = multiword::Dd, qd = multiword::Qd, complex_dd = num_complex::Complex<multiword::Dd>);
    )*};
}

mod factors;
mod least_squares;
mod oracle;
mod square;
