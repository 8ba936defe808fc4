//! A device, and the modules that it has compiled.
#![allow(unsafe_code)]

use super::driver::{Arguments, Driver, Memory, Module};
use super::nvidia::Nvidia;
use super::source::Storable;
use crate::error::{Error, Result};
use std::any::TypeId;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The most blocks in a launch, far under the limit of `2^31 - 1`. Kernels stride over the rest.
const MAX_BLOCKS: usize = 1 << 16;
/// The most blocks in a reduction, each of which leaves one number for the host.
pub const PARTIALS: usize = 1024;

/// An open GPU. Clones share it.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    driver: Box<dyn Driver>,
    modules: Mutex<HashMap<TypeId, Box<dyn Module>>>,
    partials: Mutex<Box<dyn Memory>>,
    /// The first failure inside a Krylov method, whose steps cannot return one.
    failure: Mutex<Option<Error>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Device {
    /// Opens the GPU with this number, from 0. It fails if there is no driver or no such GPU.
    ///
    /// Each type's kernels are compiled when they are first used.
    pub fn open(ordinal: usize) -> Result<Self> {
        Self::with_driver(Box::new(Nvidia::open(ordinal)?))
    }

    /// A device on another driver, such as the tests' emulator.
    #[cfg(feature = "internals")]
    #[doc(hidden)]
    pub fn on(driver: Box<dyn Driver>) -> Result<Self> {
        Self::with_driver(driver)
    }

    fn with_driver(driver: Box<dyn Driver>) -> Result<Self> {
        let partials = Mutex::new(driver.allocate(32 * PARTIALS)?);
        Ok(Self(Arc::new(Shared {
            driver,
            modules: Mutex::default(),
            partials,
            failure: Mutex::default(),
        })))
    }

    /// Waits for all the routines that have been called.
    pub fn synchronize(&self) -> Result<()> {
        self.0.driver.synchronize()
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        self.0.driver.allocate(bytes.max(1))
    }

    pub(super) fn partials(&self) -> MutexGuard<'_, Box<dyn Memory>> {
        lock(&self.0.partials)
    }

    pub(super) fn failure(&self) -> MutexGuard<'_, Option<Error>> {
        lock(&self.0.failure)
    }

    /// Queues one of `T`'s kernels, unless it has no work.
    ///
    /// # Safety
    /// As for [`Module::launch`].
    pub(super) unsafe fn launch<T: Storable>(
        &self,
        kernel: &str,
        blocks: usize,
        arguments: &Arguments,
    ) -> Result<()> {
        if blocks == 0 {
            return Ok(());
        }
        let mut modules = lock(&self.0.modules);
        let module = match modules.entry(TypeId::of::<T>()) {
            Entry::Occupied(compiled) => compiled.into_mut(),
            Entry::Vacant(place) => place.insert(self.0.driver.compile(&T::source())?),
        };
        // SAFETY: the caller's promises are passed on.
        unsafe { module.launch(kernel, blocks.min(MAX_BLOCKS) as u32, arguments) }
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Device").finish_non_exhaustive()
    }
}
