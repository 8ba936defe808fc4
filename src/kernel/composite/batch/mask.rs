//! Conditions on the lanes of a batch.

use crate::kernel::composite::CHUNK;
use std::ops::{BitAnd, Not};

/// A truth value for each lane.
#[derive(Clone, Copy)]
pub struct Mask {
    lanes: [bool; CHUNK],
    len: usize,
}

impl Mask {
    #[inline]
    pub fn new(values: impl ExactSizeIterator<Item = bool>) -> Self {
        let (mut lanes, len) = ([false; CHUNK], values.len());
        lanes.iter_mut().zip(values).for_each(|(lane, value)| *lane = value);
        Self { lanes, len }
    }

    pub fn full(len: usize) -> Self {
        Self { lanes: [true; CHUNK], len }
    }

    #[inline]
    pub fn lanes(&self) -> &[bool] {
        &self.lanes[..self.len]
    }

    #[inline]
    pub fn get(&self, lane: usize) -> bool {
        self.lanes[lane]
    }

    pub fn any(&self) -> bool {
        self.lanes().iter().fold(false, |any, &lane| any | lane)
    }

    pub fn all(&self) -> bool {
        self.lanes().iter().fold(true, |all, &lane| all & lane)
    }

    /// The lanes that are set, and how many they are.
    pub(super) fn indices(&self) -> ([u8; CHUNK], usize) {
        let (mut indices, mut count) = ([0; CHUNK], 0);
        for lane in 0..self.len {
            indices[count] = lane as u8;
            count += usize::from(self.lanes[lane]);
        }
        (indices, count)
    }
}

impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self { lanes: std::array::from_fn(|lane| self.lanes[lane] & other.lanes[lane]), ..self }
    }
}

impl Not for Mask {
    type Output = Self;

    fn not(self) -> Self {
        Self { lanes: self.lanes.map(|lane| !lane), ..self }
    }
}
