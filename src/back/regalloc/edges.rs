//! Moves values from where a block leaves them to where its successor expects them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::assignment::{Edge, Edit, Place, Store, Transfer};
use super::scan::{Held, Scan};
use super::set::{Register, RegisterSet};
use crate::analysis::Rank;
use crate::back::values::File;

#[derive(Clone, Copy, Debug)]
struct Move {
    to: Place,
    from: Place,
}

/// What one edge does, all at once.
#[derive(Default)]
struct ParallelMove {
    moves: Vec<Move>,
    /// With those that stay where they are.
    read: RegisterSet,
    written: RegisterSet,
}

impl ParallelMove {
    #[inline(always)]
    fn add(&mut self, to: Place, from: Place) {
        if let Place::Register(register) = from {
            self.read.insert(register);
        }
        if to != from {
            self.moves.push(Move { to, from });
            if let Place::Register(register) = to {
                self.written.insert(register);
            }
        }
    }
}

impl Scan<'_> {
    pub fn resolve_edges(&mut self) {
        for from in 0..self.code.blocks.len() as Rank {
            let may_differ =
                |to: &Rank| self.cfg.predecessors.of(*to).len() > 1 || !self.code.blocks[*to as usize].phis.is_empty();
            if self.cfg.successors.of(from).iter().any(may_differ) {
                self.resolve_edges_from(from);
            }
        }
    }

    fn resolve_edges_from(&mut self, from: Rank) {
        self.load_layout(self.ends[from as usize].exit);
        let (successors, block) = (self.cfg.successors.of(from), &self.code.blocks[from as usize]);
        let (end, skips_to) = (block.last(), block.skips_to);
        let edges: SmallVec<[ParallelMove; 2]> = successors.iter().map(|to| self.parallel_move(from, *to)).collect();
        let read_by_terminators = self.ends[from as usize].read_by_terminators;
        let busy = edges.iter().fold(self.held | read_by_terminators, |busy, edge| busy | edge.written);
        for (index, (&to, edge)) in
            successors.iter().zip(&edges).enumerate().filter(|(_, (_, edge))| !edge.moves.is_empty())
        {
            let others = edges.iter().enumerate().filter(|(other, _)| *other != index);
            let needed = others.fold(read_by_terminators, |needed, (_, other)| needed | other.read | other.written);
            let writes_memory = edge.moves.iter().any(|step| matches!(step.to, Place::Memory(_)));
            let harms_others = !(edge.written & needed).is_empty() || (writes_memory && edges.len() > 1);
            let spare = (self.limits.within_bound() - busy).iter().next();
            let mut sequence = Sequence { file: self.file, spare, any: self.limits.general, transfers: Vec::new() };
            sequence.order(&edge.moves);
            let (file, used) = (self.file, &mut self.out.used[self.file as usize]);
            *used |= sequence.written();
            let transfers = sequence.transfers.into_iter();
            if skips_to == Some(to) || !harms_others {
                self.out.edits.extend(transfers.map(|transfer| Edit { at: end, file, transfer }));
            } else {
                self.out.edge_edits.extend(transfers.map(|transfer| Edit { at: Edge { from, to }, file, transfer }));
            }
        }
    }

    /// The registers must hold what `from` leaves.
    fn parallel_move(&self, from: Rank, to: Rank) -> ParallelMove {
        let mut edge = ParallelMove::default();
        for &Held { value, register } in self.ends[to as usize].entry.of(&self.layouts) {
            if self.code.values[value].block != to {
                edge.add(Place::Register(register), self.place_of(value));
            }
        }
        for input in self.code.phi_inputs_on(from, to, self.file) {
            let in_memory =
                (self.out.values[input.phi.index()].store == Store::OnEdges).then_some(Place::Memory(input.phi));
            if let Some(place) = self.home_of(input.phi).map(Place::Register).or(in_memory) {
                edge.add(place, self.place_of(input.value));
            }
        }
        edge
    }
}

/// Puts the moves of a parallel move in order.
struct Sequence {
    file: File,
    /// A register that holds nothing.
    spare: Option<Register>,
    /// Those that can be borrowed, if they are saved meanwhile.
    any: RegisterSet,
    transfers: Vec<Transfer>,
}

impl Sequence {
    fn order(&mut self, moves: &[Move]) {
        let mut sources: FxHashMap<Place, Place> = moves.iter().map(|step| (step.to, step.from)).collect();
        let mut readers = FxHashMap::<Place, u32>::default();
        moves.iter().for_each(|step| *readers.entry(step.from).or_default() += 1);
        for step in moves {
            // Each move may free its source to be written.
            let mut to = step.to;
            while readers.get(&to).is_none_or(|count| *count == 0)
                && let Some(from) = sources.remove(&to)
            {
                self.copy(to, from);
                readers.entry(from).and_modify(|count| *count -= 1);
                to = from;
            }
        }
        for step in moves {
            let mut cycle = vec![step.to];
            while let Some(from) = sources.remove(&cycle[cycle.len() - 1]).filter(|from| *from != step.to) {
                cycle.push(from);
            }
            if cycle.len() > 1 {
                self.rotate(&cycle);
            }
        }
    }

    /// Each place gets what the next one has, and the last what the first has.
    fn rotate(&mut self, cycle: &[Place]) {
        let register = |place: &Place| if let Place::Register(register) = place { Some(*register) } else { None };
        let registers: Option<Vec<Register>> = cycle.iter().map(register).collect();
        if let Some(registers) = registers.as_ref().filter(|_| self.file == File::Vgpr) {
            return self.transfers.extend(registers.array_windows().map(|[a, b]| Transfer::Swap(*a, *b)));
        }
        let aside = registers.and(self.spare).map_or(Place::Spare(0), Place::Register);
        self.copy(aside, cycle[0]);
        cycle.array_windows().for_each(|[to, from]| self.copy(*to, *from));
        self.copy(cycle[cycle.len() - 1], aside);
    }

    fn copy(&mut self, to: Place, from: Place) {
        if matches!(to, Place::Register(_)) || matches!(from, Place::Register(_)) {
            return self.transfers.push(Transfer::Copy { to, from });
        }
        let through = Place::Register(self.spare.or(self.any.iter().next()).unwrap_or(0));
        let saved = self.spare.is_none().then_some(Place::Spare(1));
        saved.into_iter().for_each(|saved| self.copy(saved, through));
        self.copy(through, from);
        self.copy(to, through);
        saved.into_iter().for_each(|saved| self.copy(through, saved));
    }

    fn written(&self) -> RegisterSet {
        let written = |transfer: &Transfer| match transfer {
            Transfer::Copy { to: Place::Register(register), .. } => Some(*register),
            _ => None,
        };
        self.transfers.iter().filter_map(written).collect()
    }
}
