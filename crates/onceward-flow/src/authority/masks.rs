//! Sets as bits, so that one pass over a graph answers a question for a whole batch of subjects.
//!
//! A pass for each gate, writer or secret would take time in the square of the file's size. The
//! largest file holds only about a hundred batches.

use std::iter;

/// A set of the members of one batch.
pub(super) type Mask = u128;

pub(super) const BATCH: usize = Mask::BITS as usize;

/// A mask for each node of a graph.
pub(super) struct Masks(Vec<Mask>);

impl Masks {
    pub(super) fn new(nodes: usize) -> Self {
        Self(vec![0; nodes])
    }

    /// Each member of `batch` has its own bit, in order.
    pub(super) fn of(batch: impl IntoIterator<Item = usize>, nodes: usize) -> Self {
        let mut masks = Self::new(nodes);
        for (position, node) in (0..BATCH).zip(batch) {
            masks.add(node, 1 << position);
        }
        masks
    }

    pub(super) fn get(&self, node: usize) -> Mask {
        self.0.get(node).copied().unwrap_or(0)
    }

    pub(super) fn add(&mut self, node: usize, mask: Mask) {
        if let Some(own) = self.0.get_mut(node) {
            *own |= mask;
        }
    }
}

/// The positions in their batch of the members of `mask`, in order.
pub(super) fn positions(mut mask: Mask) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(position)
    })
}
