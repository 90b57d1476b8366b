//! The hazards whose first instruction has been seen, and whose distances have not passed.

use crate::back::timing::{Flow, Slots};
use crate::tables::{HazardDef, MOST_DISTANCES, Opcode, Sets};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Open {
    pub row: u16,
    /// That of the first instruction, and its registers.
    pub opcode: Opcode,
    pub slots: Slots,
    /// The registers of the instruction at which an earlier row continued in this one.
    pub also: Slots,
    /// What remains of each distance.
    pub left: [u8; MOST_DISTANCES],
}

impl Open {
    pub fn new(rows: &[HazardDef], row: usize, opcode: Opcode, slots: Slots) -> Open {
        Open {
            row: row as u16,
            opcode,
            slots,
            also: Slots::default(),
            left: rows[row].until.map(|distance| distance.count),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OpenHazards(Vec<Open>);

impl OpenHazards {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Says whether that is news.
    #[inline]
    pub fn add(&mut self, new: Open) -> bool {
        let Some(known) = self.0.iter_mut().find(|known| Open { left: new.left, ..**known } == new) else {
            self.0.push(new);
            return true;
        };
        let before = known.left;
        known.left = std::array::from_fn(|index| before[index].max(new.left[index]));
        known.left != before
    }

    #[inline]
    pub fn retain(&mut self, stays: impl FnMut(&Open) -> bool) {
        self.0.retain(stays);
    }

    /// Lets `count` instructions of these sets pass.
    #[inline]
    pub fn pass(&mut self, rows: &[HazardDef], sets: Sets, count: u8) {
        self.0.retain_mut(|open| {
            open.left.iter_mut().zip(&rows[usize::from(open.row)].until).all(|(left, distance)| {
                if sets.intersects(distance.of) {
                    *left = left.saturating_sub(count);
                }
                *left > 0
            })
        });
    }
}

impl Flow for OpenHazards {
    fn join(&mut self, other: &OpenHazards) -> bool {
        other.0.iter().fold(false, |has_changed, open| self.add(*open) | has_changed)
    }
}
