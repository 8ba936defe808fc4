//! NVIDIA's driver and compiler, through cudarc.
#![allow(unsafe_code)]

use super::driver::{Arguments, Driver, Memory, Module};
use super::source::THREADS;
use crate::error::{Error, Result};
use cudarc::driver::sys::CUresult;
use cudarc::driver::{
    CudaContext, CudaModule, CudaSlice, CudaStream, DevicePtr, DeviceRepr, DriverError,
    LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::{CompileError, CompileOptions, Ptx};
use std::sync::Arc;

// SAFETY: `Arguments` is plain `repr(C)` data, laid out as the kernels declare it.
unsafe impl DeviceRepr for Arguments {}

fn failure(cause: impl Into<String>) -> Error {
    Error::Cuda { cause: cause.into() }
}

fn explain(error: DriverError) -> Error {
    failure(match error.0 {
        CUresult::CUDA_ERROR_NO_DEVICE => "there is no GPU".into(),
        CUresult::CUDA_ERROR_INVALID_DEVICE => "there is no GPU with that number".into(),
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => "the GPU has too little memory".into(),
        CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION => {
            "the driver is older than NVRTC; update it, or install an older NVRTC".into()
        }
        code => format!("the driver failed with {code:?}"),
    })
}

/// Compiles a module for an architecture such as `sm_90` or `compute_80`.
pub fn compile(source: &str, architecture: &str) -> Result<Ptx> {
    // SAFETY: this only loads NVIDIA's library. cudarc would panic without it.
    if !unsafe { cudarc::nvrtc::sys::is_culib_present() } {
        return Err(failure(
            "the NVRTC library was not found; install the CUDA toolkit, or nvidia-cuda-nvrtc-cu12 from PyPI, and put it on the library path",
        ));
    }
    // The networks need every operation rounded as written, and subnormals kept.
    let options = CompileOptions {
        fmad: Some(false),
        ftz: Some(false),
        prec_div: Some(true),
        prec_sqrt: Some(true),
        options: vec![format!("--gpu-architecture={architecture}")],
        ..Default::default()
    };
    cudarc::nvrtc::compile_ptx_with_opts(source, options).map_err(|error| match error {
        CompileError::CompileError { log, .. } => {
            failure(format!("NVRTC failed: {}", log.to_string_lossy()))
        }
        other => failure(format!("NVRTC failed: {other}")),
    })
}

/// One GPU. All its work goes through one stream, which keeps it in order.
pub struct Nvidia(Arc<CudaStream>);

impl Nvidia {
    /// Opens the GPU with this number.
    pub fn open(ordinal: usize) -> Result<Self> {
        // SAFETY: this only loads NVIDIA's library. cudarc would panic without it.
        if !unsafe { cudarc::driver::sys::is_culib_present() } {
            return Err(failure("the NVIDIA driver was not found"));
        }
        let mut version = 0;
        // SAFETY: the library is present, and every version of it has this function.
        unsafe { cudarc::driver::sys::cuDriverGetVersion(&mut version) }
            .result()
            .map_err(explain)?;
        if version < 12_000 {
            return Err(failure(format!(
                "the driver supports CUDA {}.{}, and 12.0 is needed",
                version / 1000,
                version % 1000 / 10
            )));
        }
        let context = CudaContext::new(ordinal.min(i32::MAX as usize)).map_err(explain)?;
        Ok(Self(context.default_stream()))
    }
}

// SAFETY: modules and memory share one context and stream.
unsafe impl Driver for Nvidia {
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        Ok(Box::new(self.0.alloc_zeros::<u8>(bytes).map_err(explain)?))
    }

    fn compile(&self, source: &str) -> Result<Box<dyn Module>> {
        // The driver compiles this for the very GPU, even one that is newer than NVRTC.
        let (major, minor) = self.0.context().compute_capability().map_err(explain)?.min((8, 0));
        let ptx = compile(source, &format!("compute_{major}{minor}"))?;
        Ok(Box::new(Loaded(self.0.context().load_module(ptx).map_err(explain)?, self.0.clone())))
    }

    fn synchronize(&self) -> Result<()> {
        self.0.synchronize().map_err(explain)
    }
}

// SAFETY: the slice owns its allocation, which the driver aligns to 256 bytes.
unsafe impl Memory for CudaSlice<u8> {
    fn address(&self) -> u64 {
        self.device_ptr(self.stream()).0
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let stream = self.stream().clone();
        stream
            .memcpy_htod(bytes, &mut self.slice_mut(..bytes.len()))
            .and_then(|()| stream.synchronize())
            .map_err(explain)
    }

    fn read(&self, bytes: &mut [u8]) -> Result<()> {
        self.stream()
            .memcpy_dtoh(&self.slice(..bytes.len()), bytes)
            .and_then(|()| self.stream().synchronize())
            .map_err(explain)
    }
}

struct Loaded(Arc<CudaModule>, Arc<CudaStream>);

impl Module for Loaded {
    unsafe fn launch(&self, kernel: &str, blocks: u32, arguments: &Arguments) -> Result<()> {
        self.1.context().bind_to_thread().map_err(explain)?;
        let function = self.0.load_function(kernel).map_err(explain)?;
        let config = LaunchConfig {
            grid_dim: (blocks, 1, 1),
            block_dim: (THREADS as u32, 1, 1),
            shared_mem_bytes: 0,
        };
        // SAFETY: every kernel takes one `Arguments`, and the caller vouches for what it holds.
        unsafe { self.1.launch_builder(&function).arg(arguments).launch(config) }
            .map(drop)
            .map_err(explain)
    }
}
