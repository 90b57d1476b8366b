//! The requests that may not have completed, and what they hold.

use super::counts::{Wait, WaitInstructions};
use crate::back::timing::{Flow, SlotSet, Slots};
use crate::tables::MOST_QUEUES;
use crate::target::Subtarget;

/// A queue, as it is on one GPU.
#[derive(Clone, Copy, Default)]
pub struct Queue {
    pub counter: u8,
    /// The highest age that a wait can tell from others. 0 if requests complete in any order.
    oldest: u8,
    pub overwrites_in_order: bool,
}

pub type Queues = [Queue; MOST_QUEUES];

pub fn queues(target: &Subtarget<'_>, instructions: &WaitInstructions<'_>) -> Queues {
    let mut queues = Queues::default();
    for (queue, row) in queues.iter_mut().zip(target.tables.queues.iter()) {
        *queue = Queue {
            counter: instructions.leader(row.counter),
            oldest: if target.has(row.ordered) { instructions.highest_count(row.counter) } else { 0 },
            overwrites_in_order: target.has(row.overwrites),
        };
    }
    queues
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Held {
    pub slots: Slots,
    pub queue: u8,
    /// The request only reads them.
    pub is_input: bool,
    /// How many requests have joined the queue since, on every path.
    pub age: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InFlight {
    held: Vec<Held>,
    /// The slots of `held`.
    busy: SlotSet,
    /// A bit for each queue that may not be empty.
    open: u16,
}

impl InFlight {
    pub fn held(&self) -> &[Held] {
        &self.held
    }

    #[inline]
    pub fn holds(&self, slots: Slots) -> bool {
        self.busy.meets(slots)
    }

    pub fn is_open(&self, queue: u8) -> bool {
        self.open >> queue & 1 != 0
    }

    /// The mask of the counters that may not be zero.
    pub fn open_counters(&self, queues: &Queues) -> u8 {
        (0..)
            .zip(queues)
            .filter(|(queue, _)| self.is_open(*queue))
            .fold(0, |mask, (_, queue)| mask | 1 << queue.counter)
    }

    pub fn issue(&mut self, queue: u8, queues: &Queues) {
        self.open |= 1 << queue;
        let oldest = queues[usize::from(queue)].oldest;
        if oldest > 0 {
            for held in self.held.iter_mut().filter(|held| held.queue == queue) {
                held.age = oldest.min(held.age + 1);
            }
        }
    }

    /// Says whether that is news.
    pub fn hold(&mut self, new: Held) -> bool {
        let is_alike = |held: &&mut Held| Held { age: new.age, ..**held } == new;
        if self.busy.meets(new.slots)
            && let Some(known) = self.held.iter_mut().find(is_alike)
        {
            let is_younger = new.age < known.age;
            known.age = known.age.min(new.age);
            return is_younger;
        }
        self.held.push(new);
        self.busy.insert(new.slots);
        true
    }

    pub fn complete(&mut self, wait: Wait, queues: &Queues) {
        self.held.retain(|held| held.age < wait.limit(queues[usize::from(held.queue)].counter));
        self.busy = SlotSet::default();
        self.held.iter().for_each(|held| self.busy.insert(held.slots));
        for (number, queue) in queues.iter().enumerate() {
            self.open &= !(u16::from(wait.limit(queue.counter) == 0) << number);
        }
    }

    /// For code of which nothing is known.
    pub fn issue_unknown(&mut self) {
        self.open = u16::MAX;
    }
}

impl Flow for InFlight {
    fn join(&mut self, other: &InFlight) -> bool {
        let mut has_changed = other.open & !self.open != 0;
        self.open |= other.open;
        for held in &other.held {
            has_changed |= self.hold(*held);
        }
        has_changed
    }
}
