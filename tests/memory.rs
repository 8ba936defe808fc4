//! What the routines allocate. A program of its own, since it counts every thread's allocations.
#![allow(unsafe_code)]

use multiword::iterative::{self, Options, Progress};
use multiword::prelude::*;
use multiword::{Dd, Qd, accurate, blas, dense, io};
use ndarray::{Array1, Array2};
use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

struct Counting;

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);
static TURN: Mutex<()> = Mutex::new(());
thread_local!(static CALLS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
thread_local!(static LARGEST_GRANTED: std::cell::Cell<usize> = const { std::cell::Cell::new(usize::MAX) });

// SAFETY: it only counts or refuses, and leaves the work to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > LARGEST_GRANTED.get() {
            return std::ptr::null_mut();
        }
        CALLS.set(CALLS.get() + 1);
        PEAK.fetch_max(HELD.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The most MiB that `body` holds at once, on one fresh thread.
fn scratch(body: impl FnOnce() + Send) -> usize {
    let (sender, receiver) = std::sync::mpsc::channel();
    let spawn = |thread: rayon::ThreadBuilder| {
        sender.send(std::thread::spawn(|| thread.run())).map_err(std::io::Error::other)
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).spawn_handler(spawn).build().unwrap();
    let before = HELD.load(Relaxed);
    PEAK.store(before, Relaxed);
    pool.install(body);
    drop(pool);
    receiver.recv().unwrap().join().unwrap();
    (PEAK.load(Relaxed) - before) >> 20
}

#[test]
fn scratch_memory_is_bounded_by_the_blocks() {
    let _turn = TURN.lock().unwrap();
    for (m, k, n) in [(4096, 512, 576), (576, 9000, 576), (1152, 256, 4096)] {
        let [a, b, mut c] = [(m, k), (k, n), (m, n)]
            .map(|shape| Array2::from_shape_fn(shape, |(i, j)| Qd::PI + ((i * j) % 5) as f64));
        let used = scratch(|| blas::gemm(Qd::PI, &a, &b, Qd::ONE, &mut c));
        assert!((8..64).contains(&used), "{used} MiB for {m} x {k} x {n}");
        let [a, b, mut c] = [a, b, c].map(|matrix| matrix.mapv(Qd::cast));
        assert!(scratch(|| blas::gemm(Dd::PI, &a, &b, Dd::ONE, &mut c)) < 4);
    }
    let tall = Array2::<f32>::ones((4000, 4000));
    assert!(scratch(|| drop(accurate::matmul(&tall, &tall.row(0)))) < 4);
}

#[test]
fn scratch_memory_can_be_released() {
    let _turn = TURN.lock().unwrap();
    let (a, mut c) = (Array2::from_elem((300, 300), Qd::PI), Array2::zeros((300, 300)));
    scratch(|| {
        blas::gemm(Qd::ONE, &a, &a, Qd::ZERO, &mut c);
        let held = HELD.load(Relaxed);
        multiword::release_scratch();
        assert!(held - HELD.load(Relaxed) > 8 << 20);
        blas::gemm(-Qd::ONE, &a, &a, Qd::ONE, &mut c);
    });
    assert!(c.iter().all(|&x| x == 0.0));
}

#[test]
fn spectra_take_a_few_copies_of_the_matrix() {
    let _turn = TURN.lock().unwrap();
    // One matrix of this order would take 244 MiB.
    let (diagonal, below) = (Array1::zeros(4000), Array1::from_elem(3999, Dd::ONE));
    assert!(scratch(|| drop(dense::eigvalsh_tridiagonal(&diagonal, &below).unwrap())) < 4);
    // This one takes 2 MiB.
    let a = Array2::from_shape_fn((512, 512), |(i, j)| ((i * j + i + j) as f64).sin());
    assert!(scratch(|| drop(a.eigh().unwrap())) <= 5 * 2);
    assert!(scratch(|| drop(a.svd().unwrap())) <= 7 * 2);
}

#[test]
fn iterations_allocate_nothing() {
    let _turn = TURN.lock().unwrap();
    let n = 100;
    let dense = Array2::from_shape_fn((n, n), |(i, j)| Qd::from([2, -1, 0][i.abs_diff(j).min(2)]));
    let (sparse, b) = (
        sprs::CsMat::csc_from_dense(dense.mapv(f64::from).view(), 0.0),
        Array1::from_iter((0..n).map(Qd::from)),
    );
    let counts = Mutex::new(Vec::with_capacity(40));
    let options = Options::default().max_iterations(40).restart(10).callback(|_: Progress| {
        counts.lock().unwrap().push(CALLS.get());
        ControlFlow::Continue(())
    });
    macro_rules! check {
        ($($method:ident),*) => {$(
            for operator in [&dense as &dyn iterative::Operator<_>, &sparse] {
                assert!(iterative::$method(operator, &b, &options).is_err());
                let mut counts = counts.lock().unwrap();
                assert!(counts.len() == 40 && counts[0] == counts[39], stringify!($method));
                counts.clear();
            }
        )*};
    }
    check!(cg, minres, bicgstab, gmres);
}

#[test]
fn a_reader_that_runs_out_of_memory_returns_an_error() {
    let _turn = TURN.lock().unwrap();
    let triangle: String =
        (1..=150).flat_map(|i| (1..=i).map(move |j| format!("{j} {i} 1\n"))).collect();
    let files = [
        "general\n200000 2 0\n".to_owned(),
        format!("symmetric\n150 150 11325\n{triangle}"),
        format!("general\n1 1 1\n1 1 1.{}D0\n", "0".repeat(100_000)),
    ];
    let file = tempfile::NamedTempFile::new().unwrap();
    for text in files {
        std::fs::write(&file, format!("%%MatrixMarket matrix coordinate real {text}")).unwrap();
        // Each doubling of the limit lets the reader get to a later allocation.
        for bits in 14..=23 {
            LARGEST_GRANTED.set(1 << bits);
            let errors = [io::read_dense::<Dd>(&file).err(), io::read_sparse::<Dd>(&file).err()];
            LARGEST_GRANTED.set(usize::MAX);
            for error in errors {
                match error {
                    Some(error) => assert!(
                        bits < 23 && error.to_string().contains("not enough memory"),
                        "{error}"
                    ),
                    None => assert!(bits > 14),
                }
            }
        }
    }
}
