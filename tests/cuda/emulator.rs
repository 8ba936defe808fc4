//! A device that compiles the kernels with the host's C++ compiler, and runs them through `shim.h`.
#![allow(unsafe_code)]

use libloading::Library;
use multiword::cuda::Device;
use multiword::internals::cuda::{Arguments, Driver, Memory, Module, THREADS};
use multiword::{Error, Result};
use std::cell::UnsafeCell;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Bytes of NaN on each side of an array: reading them spoils a result, and writing them is caught.
const MARGIN: usize = 4096;

pub struct Emulator {
    /// The bytes that may still be allocated.
    pub memory: AtomicUsize,
    /// The most blocks to run. Fewer than were asked for make the kernels stride.
    pub most_blocks: u32,
}

pub fn device() -> Device {
    Device::on(Box::new(Emulator { memory: usize::MAX.into(), most_blocks: u32::MAX })).unwrap()
}

// SAFETY: it compiles the given source for the host, whose memory it allocates.
unsafe impl Driver for Emulator {
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        self.memory
            .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes))
            .map_err(|_| Error::Cuda { cause: "too little memory".into() })?;
        let mut memory = Allocation(
            (0..(bytes + 2 * MARGIN).div_ceil(16)).map(|_| UnsafeCell::new(u128::MAX)).collect(),
            bytes,
        );
        memory.write(&vec![0; bytes])?;
        Ok(Box::new(memory))
    }

    fn compile(&self, source: &str) -> Result<Box<dyn Module>> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("module.cu"), source).unwrap();
        std::fs::write(folder.path().join("shim.cpp"), include_str!("shim.h")).unwrap();
        let flags = [
            "-std=c++17",
            "-O1",
            "-ffp-contract=off",
            "-fno-gnu-unique",
            "-shared",
            "-fPIC",
            "shim.cpp",
            "-o",
            "module.so",
        ];
        assert!(
            Command::new("g++")
                .args(flags)
                .current_dir(&folder)
                .status()
                .expect("these tests need g++")
                .success()
        );
        // SAFETY: the library is the one just built, and its initialisers only make empty containers.
        Ok(Box::new(Compiled(
            unsafe { Library::new(folder.path().join("module.so")) }.unwrap(),
            self.most_blocks,
        )))
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }
}

struct Allocation(Box<[UnsafeCell<u128>]>, usize);

// SAFETY: kernels write to an allocation only while its array is borrowed mutably, or locked.
unsafe impl Sync for Allocation {}

impl Allocation {
    fn bytes(&self) -> &[u8] {
        // SAFETY: the cells are initialised, and no kernel runs on them meanwhile.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), 16 * self.0.len()) }
    }
}

// SAFETY: each allocation is aligned, of its full size, and freed only when dropped.
unsafe impl Memory for Allocation {
    fn address(&self) -> u64 {
        (self.0.as_ptr().expose_provenance() + MARGIN) as u64
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        assert!(bytes.len() <= self.1);
        // SAFETY: the bytes fit after the margin.
        unsafe {
            self.0.as_mut_ptr().cast::<u8>().add(MARGIN).copy_from(bytes.as_ptr(), bytes.len())
        };
        Ok(())
    }

    fn read(&self, bytes: &mut [u8]) -> Result<()> {
        let (before, rest) = self.bytes().split_at(MARGIN);
        assert!(
            before.iter().chain(&rest[self.1..]).all(|&byte| byte == 0xff),
            "a kernel wrote outside its array"
        );
        bytes.copy_from_slice(&rest[..self.1][..bytes.len()]);
        Ok(())
    }
}

struct Compiled(Library, u32);

impl Module for Compiled {
    unsafe fn launch(&self, kernel: &str, blocks: u32, arguments: &Arguments) -> Result<()> {
        type Kernel = unsafe extern "C" fn(Arguments);
        assert!((1..1 << 31).contains(&blocks) && THREADS <= 1024, "past CUDA's launch limits");
        let blocks = if kernel.ends_with("_blocks") { blocks } else { blocks.min(self.1) };
        // SAFETY: the signatures are those of `shim.h`, and the device launches one kernel at a time.
        let kept_step = unsafe {
            let launch = self
                .0
                .get::<unsafe extern "C" fn(Kernel, u32, u32, &Arguments) -> bool>("launch")
                .unwrap();
            launch(*self.0.get(kernel).unwrap(), blocks, THREADS as u32, arguments)
        };
        assert!(kept_step, "the threads of {kernel} met different barriers");
        Ok(())
    }
}
