use crate::mir::{Function, InstId};

/// Lists of values by a dense key, in two allocations.
#[derive(Clone, Debug, Default)]
pub struct Groups<T> {
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy + Default> Groups<T> {
    /// Keeps the order of `pairs` within each key.
    pub fn new(keys: usize, pairs: &[(u32, T)]) -> Groups<T> {
        let mut starts: Vec<u32> = vec![0; keys + 2];
        pairs.iter().for_each(|(key, _)| starts[*key as usize + 2] += 1);
        (2..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
        let mut values: Vec<T> = vec![T::default(); pairs.len()];
        for (key, value) in pairs {
            values[starts[*key as usize + 1] as usize] = *value;
            starts[*key as usize + 1] += 1;
        }
        Groups { starts, values }
    }

    pub fn of(&self, key: u32) -> &[T] {
        &self.values[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

impl Groups<InstId> {
    /// The instructions that use each register, by its number.
    pub fn users(function: &Function) -> Groups<InstId> {
        let uses = |inst: InstId| {
            function.all_operands(inst).iter().filter_map(move |operand| Some((operand.used_reg()?.0, inst)))
        };
        Groups::new(function.regs.len(), &function.all_insts().flat_map(uses).collect::<Vec<_>>())
    }
}
