//! Random control flow as LLVM IR, with its results from a walk of the graph for each lane.
//!
//! A program is a graph of blocks that assign to a few variables. Any block may branch to any other, so there are
//! irreducible cycles, loops with many exits, switches, several returns, and dead ends that no lane enters. The walk
//! knows nothing of SSA or of masks. A block outside all cycles also counts the lanes that run it together, which
//! must be all that come to it.

use std::fmt::Write;

use crate::support::Random;

/// One wave, of either size.
pub const LANES: usize = 32;
/// The first two start with a value of the lane's own, and the others with a uniform one.
const WORDS: usize = 4;
const FLAG: usize = WORDS;
const TALLY: usize = WORDS + 1;
/// One for each block follows. They bound how often it branches backwards.
const FIRST_COUNTER: usize = WORDS + 2;
const MOST_REPEATS: u32 = 3;
pub const TRIPLE: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";
pub const SEED: u32 = 0x9e37_79b9;

#[derive(Clone, Copy)]
enum Test {
    Bit {
        word: usize,
        bit: u32,
    },
    Flag,
    /// False for every lane, though the compiler cannot know.
    Never {
        is_divergent: bool,
    },
}

#[derive(Clone, Copy)]
enum Statement {
    /// `to = from * factor + 12345`
    Mix {
        to: usize,
        from: usize,
        factor: u32,
    },
    Set {
        to: usize,
        value: u32,
    },
    SetFlag(Test),
    CountLanes,
}

enum Ending {
    Jump(usize),
    /// Only `taken` may lead backwards.
    Branch {
        test: Test,
        taken: usize,
        otherwise: usize,
    },
    /// On four bits of a word.
    Switch {
        word: usize,
        cases: Vec<(u32, usize)>,
        otherwise: usize,
    },
    Return,
    Unreachable,
}

struct Block {
    statements: Vec<Statement>,
    ending: Ending,
}

pub struct Program {
    blocks: Vec<Block>,
}

fn random_test(random: &mut Random) -> Test {
    match random.below(6) {
        0 => Test::Flag,
        _ => Test::Bit { word: random.below(WORDS), bit: 8 + random.below(16) as u32 },
    }
}

fn random_statement(random: &mut Random) -> Statement {
    let (to, factor) = (random.below(WORDS), random.bits() as u32 | 1);
    match random.below(8) {
        0 => Statement::Set { to, value: factor },
        1 | 2 => Statement::SetFlag(random_test(random)),
        3 => Statement::Mix { to, from: random.below(WORDS), factor },
        _ => Statement::Mix { to, from: to, factor },
    }
}

impl Program {
    pub fn random(seed: u64) -> Program {
        let random = &mut Random(seed);
        let size = random.pick(&[4, 8, 12, 24]);
        let (count, reach, back_edges) = (3 + random.below(size), random.pick(&[2, 3, 6, 24]), random.below(5));
        let (dead_end, endless) = (count, count + 1);
        let mut blocks: Vec<Block> = Vec::new();
        for index in 0..count {
            let later = |random: &mut Random| (index + 1 + random.below(reach)).min(count - 1);
            let ending = match random.below(16) {
                _ if index == count - 1 => Ending::Return,
                0 if index > 1 => Ending::Return,
                1 | 2 => Ending::Jump(later(random)),
                3 => {
                    let values: Vec<u32> = (0..16).filter(|_| random.below(8) < reach.min(7)).collect();
                    let cases = values.into_iter().map(|value| (value, later(random))).collect();
                    Ending::Switch { word: random.below(WORDS), cases, otherwise: later(random) }
                }
                4 => {
                    let test = Test::Never { is_divergent: random.below(2) == 0 };
                    Ending::Branch { test, taken: random.pick(&[dead_end, endless]), otherwise: index + 1 }
                }
                _ => {
                    let goes_back = index > 0 && random.below(8) < back_edges;
                    let taken = if goes_back { index - random.below(reach.min(index)) } else { later(random) };
                    let otherwise = if random.below(3) == 0 { later(random) } else { index + 1 };
                    Ending::Branch { test: random_test(random), taken, otherwise }
                }
            };
            blocks.push(Block { statements: (0..random.below(3)).map(|_| random_statement(random)).collect(), ending });
        }
        blocks.push(Block { statements: Vec::new(), ending: Ending::Unreachable });
        blocks.push(Block { statements: Vec::new(), ending: Ending::Jump(endless) });
        let mut program = Program { blocks };
        for index in 0..count {
            if random.below(2) == 0 && !program.reached_from(program.successors(index))[index] {
                program.blocks[index].statements.push(Statement::CountLanes);
            }
        }
        program
    }

    /// A loop with many exits, each to a block of its own. They test this word, or every so often a divergent one.
    pub fn with_many_exits(seed: u64, exits: usize, word: usize) -> Program {
        let random = &mut Random(seed);
        let mut blocks = vec![Block { statements: Vec::new(), ending: Ending::Jump(1) }];
        for index in 1..=exits {
            let word = if index % 32 == 1 { 0 } else { word };
            let statements =
                [word, 1].map(|word| Statement::Mix { to: word, from: word, factor: random.bits() as u32 | 1 }).into();
            let ending = Ending::Switch { word, cases: vec![(5, exits + 1 + index)], otherwise: index + 1 };
            blocks.push(Block { statements, ending });
        }
        let ending = Ending::Branch { test: random_test(random), taken: 1, otherwise: 2 * exits + 2 };
        blocks.push(Block { statements: Vec::new(), ending });
        for _ in 0..exits {
            let statements = vec![random_statement(random), Statement::CountLanes];
            blocks.push(Block { statements, ending: Ending::Jump(2 * exits + 2) });
        }
        blocks.push(Block { statements: vec![Statement::CountLanes], ending: Ending::Return });
        Program { blocks }
    }

    /// A row of divergent exits to one join, and every so often a uniform one. For an odd seed, the row is a loop.
    pub fn with_row_of_exits(seed: u64, exits: usize) -> Program {
        let (random, join) = (&mut Random(seed), exits + 3);
        let mut blocks = vec![Block { statements: Vec::new(), ending: Ending::Jump(1) }];
        for index in 1..=exits {
            let word = if index % 45 == 0 { 2 } else { 0 };
            let mut statements = vec![Statement::Mix { to: word, from: word, factor: random.bits() as u32 | 1 }];
            statements.push(random_statement(random));
            blocks.push(Block {
                statements,
                ending: Ending::Switch { word, cases: vec![(5, join)], otherwise: index + 1 },
            });
        }
        let again = Ending::Branch { test: random_test(random), taken: 1, otherwise: join - 1 };
        blocks
            .push(Block { statements: Vec::new(), ending: if seed % 2 == 1 { again } else { Ending::Jump(join - 1) } });
        for ending in [Ending::Jump(join + 1), Ending::Jump(join + 1), Ending::Return] {
            blocks.push(Block { statements: vec![random_statement(random), Statement::CountLanes], ending });
        }
        Program { blocks }
    }

    /// One for each edge, so a block may be there twice.
    fn successors(&self, block: usize) -> Vec<usize> {
        match &self.blocks[block].ending {
            Ending::Jump(to) => vec![*to],
            Ending::Branch { taken, otherwise, .. } => vec![*taken, *otherwise],
            Ending::Switch { cases, otherwise, .. } => cases.iter().map(|case| case.1).chain([*otherwise]).collect(),
            Ending::Return | Ending::Unreachable => Vec::new(),
        }
    }

    fn reached_from(&self, mut pending: Vec<usize>) -> Vec<bool> {
        let mut is_reached = vec![false; self.blocks.len()];
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_reached[block], true) {
                pending.extend(self.successors(block));
            }
        }
        is_reached
    }

    /// Runs one lane, which counts `crowds[block]` lanes in a block. Gives its variables and the blocks on its way.
    fn walk(&self, lane: u32, crowds: &[u32]) -> (Vec<u32>, Vec<usize>) {
        let mut variables = vec![0; FIRST_COUNTER + self.blocks.len()];
        let own = (lane + 1).wrapping_mul(SEED);
        variables[..WORDS].copy_from_slice(&[own, own.wrapping_mul(own), SEED, SEED.wrapping_mul(SEED)]);
        let holds = |test: Test, variables: &[u32]| match test {
            Test::Bit { word, bit } => variables[word] >> bit & 1 != 0,
            Test::Flag => variables[FLAG] != 0,
            Test::Never { .. } => false,
        };
        let (mut block, mut path) = (0, Vec::new());
        loop {
            path.push(block);
            for statement in &self.blocks[block].statements {
                match *statement {
                    Statement::Mix { to, from, factor } => {
                        variables[to] = variables[from].wrapping_mul(factor).wrapping_add(12345);
                    }
                    Statement::Set { to, value } => variables[to] = value,
                    Statement::SetFlag(test) => variables[FLAG] = holds(test, &variables).into(),
                    Statement::CountLanes => {
                        variables[TALLY] = variables[TALLY].wrapping_mul(37).wrapping_add(crowds[block])
                    }
                }
            }
            block = match &self.blocks[block].ending {
                Ending::Jump(to) => *to,
                Ending::Branch { test, taken, otherwise } => {
                    variables[FIRST_COUNTER + block] += u32::from(*taken <= block);
                    let is_allowed = variables[FIRST_COUNTER + block] <= MOST_REPEATS;
                    if holds(*test, &variables) && is_allowed { *taken } else { *otherwise }
                }
                Ending::Switch { word, cases, otherwise } => {
                    cases.iter().find(|case| case.0 == variables[*word] >> 28).map_or(*otherwise, |case| case.1)
                }
                Ending::Return => return (variables, path),
                Ending::Unreachable => unreachable!(),
            };
        }
    }

    /// For each lane, its variables without the counters, and the block that it returns from.
    pub fn expected(&self) -> Vec<u32> {
        let mut crowds = vec![0; self.blocks.len()];
        for lane in 0..LANES as u32 {
            self.walk(lane, &crowds).1.into_iter().for_each(|block| crowds[block] += 1);
        }
        let result = |lane| {
            let (variables, path) = self.walk(lane, &crowds);
            [&variables[..FIRST_COUNTER], &[path[path.len() - 1] as u32, 0]].concat()
        };
        (0..LANES as u32).flat_map(result).collect()
    }

    pub fn to_ir(&self) -> String {
        let is_reached = self.reached_from(vec![0]);
        let reached: Vec<usize> = (0..self.blocks.len()).filter(|block| is_reached[*block]).collect();
        let variables = FIRST_COUNTER + self.blocks.len();
        let mut initial: Vec<String> = ["%own", "%own2", "%seed", "%seed2", "false"].map(String::from).into();
        initial.resize(variables, "0".to_owned());

        // Each block starts with a phi for each variable. Those that choose nothing are then replaced.
        let phi = |block: usize, variable: usize| format!("%p{block}.{variable}");
        let is_written = |variable: usize| {
            let counted = variable.checked_sub(FIRST_COUNTER);
            counted.is_none_or(|block| self.successors(block).first().is_some_and(|taken| *taken <= block))
        };
        let start = |block, variable| if is_written(variable) { phi(block, variable) } else { "0".to_owned() };
        let mut starts: Vec<Vec<String>> = (0..self.blocks.len())
            .map(|block| (0..variables).map(|variable| start(block, variable)).collect())
            .collect();
        starts[0] = initial;
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for &from in &reached {
            self.successors(from).into_iter().for_each(|to| predecessors[to].push(from));
        }
        let mut ends: Vec<Vec<String>> =
            (0..self.blocks.len()).map(|block| self.block_to_ir(block, &starts[block]).1).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (&block, variable) in
                reached[1..].iter().flat_map(|block| (0..variables).map(move |variable| (block, variable)))
            {
                let own = phi(block, variable);
                let mut inputs =
                    predecessors[block].iter().map(|from| &ends[*from][variable]).filter(|input| **input != own);
                let first = inputs.next().cloned().unwrap_or_default();
                if starts[block][variable] == own && inputs.all(|input| *input == first) {
                    let names = starts.iter_mut().chain(&mut ends).flatten();
                    names.filter(|name| **name == own).for_each(|name| name.clone_from(&first));
                    has_changed = true;
                }
            }
        }

        let mut ir = TRIPLE.to_owned();
        ir.push_str(
            "define amdgpu_kernel void @walk(ptr addrspace(1) %out, i32 %seed) {\n\
             b0:\n  %lane = call i32 @llvm.amdgcn.workitem.id.x()\n  %next = add i32 %lane, 1\n  %own = mul i32 %next, %seed\n  \
             %own2 = mul i32 %own, %own\n  %seed2 = mul i32 %seed, %seed\n  \
             %row = getelementptr [8 x i32], ptr addrspace(1) %out, i32 %lane\n",
        );
        for &block in &reached {
            if block > 0 {
                writeln!(ir, "b{block}:").unwrap();
            }
            for variable in (0..variables).filter(|variable| starts[block][*variable] == phi(block, *variable)) {
                let inputs: Vec<String> =
                    predecessors[block].iter().map(|from| format!("[{}, %b{from}]", ends[*from][variable])).collect();
                let ty = if variable == FLAG { "i1" } else { "i32" };
                writeln!(ir, "  {} = phi {ty} {}", phi(block, variable), inputs.join(", ")).unwrap();
            }
            ir += &self.block_to_ir(block, &starts[block]).0;
        }
        ir + "}\n"
    }

    /// The block's instructions, and the variables at its end.
    fn block_to_ir(&self, block: usize, start: &[String]) -> (String, Vec<String>) {
        let mut code = Code { text: String::new(), block, count: 0, variables: start.to_vec() };
        for statement in &self.blocks[block].statements {
            match *statement {
                Statement::Mix { to, from, factor } => {
                    let product = code.value(format!("mul i32 {}, {}", code.variables[from], factor as i32));
                    code.variables[to] = code.value(format!("add i32 {product}, 12345"));
                }
                Statement::Set { to, value } => code.variables[to] = (value as i32).to_string(),
                Statement::SetFlag(test) => code.variables[FLAG] = code.test(test),
                Statement::CountLanes => {
                    let lanes = code.value("call i64 @llvm.amdgcn.ballot.i64(i1 true)".to_owned());
                    let low = code.value(format!("trunc i64 {lanes} to i32"));
                    let crowd = code.value(format!("call i32 @llvm.ctpop.i32(i32 {low})"));
                    let product = code.value(format!("mul i32 {}, 37", code.variables[TALLY]));
                    code.variables[TALLY] = code.value(format!("add i32 {product}, {crowd}"));
                }
            }
        }
        let terminator = match &self.blocks[block].ending {
            Ending::Jump(to) => format!("br label %b{to}"),
            Ending::Branch { test, taken, otherwise } => {
                let mut condition = code.test(*test);
                if *taken <= block {
                    let count = code.value(format!("add i32 {}, 1", code.variables[FIRST_COUNTER + block]));
                    let is_allowed = code.value(format!("icmp ule i32 {count}, {MOST_REPEATS}"));
                    condition = code.value(format!("and i1 {condition}, {is_allowed}"));
                    code.variables[FIRST_COUNTER + block] = count;
                }
                format!("br i1 {condition}, label %b{taken}, label %b{otherwise}")
            }
            Ending::Switch { word, cases, otherwise } => {
                let value = code.value(format!("lshr i32 {}, 28", code.variables[*word]));
                let cases: Vec<String> = cases.iter().map(|(value, to)| format!("i32 {value}, label %b{to}")).collect();
                format!("switch i32 {value}, label %b{otherwise} [ {} ]", cases.join(" "))
            }
            Ending::Return => {
                let mut results = code.variables[..FIRST_COUNTER].to_vec();
                results[FLAG] = code.value(format!("zext i1 {} to i32", results[FLAG]));
                results.push(block.to_string());
                for (index, result) in results.iter().enumerate() {
                    let address = code.value(format!("getelementptr i32, ptr addrspace(1) %row, i32 {index}"));
                    writeln!(code.text, "  store i32 {result}, ptr addrspace(1) {address}").unwrap();
                }
                "ret void".to_owned()
            }
            Ending::Unreachable => "store volatile i32 0, ptr addrspace(1) null\n  unreachable".to_owned(),
        };
        (format!("{}  {terminator}\n", code.text), code.variables)
    }
}

/// One block's text, as it is written.
struct Code {
    text: String,
    block: usize,
    count: usize,
    variables: Vec<String>,
}

impl Code {
    fn value(&mut self, instruction: String) -> String {
        self.count += 1;
        let name = format!("%v{}.{}", self.block, self.count);
        writeln!(self.text, "  {name} = {instruction}").unwrap();
        name
    }

    fn test(&mut self, test: Test) -> String {
        match test {
            Test::Bit { word, bit } => {
                let masked = self.value(format!("and i32 {}, {}", self.variables[word], 1 << bit));
                self.value(format!("icmp ne i32 {masked}, 0"))
            }
            Test::Flag => self.variables[FLAG].clone(),
            Test::Never { is_divergent } => {
                self.value(format!("icmp eq i32 {}, 0", if is_divergent { "%own" } else { "%seed" }))
            }
        }
    }
}
