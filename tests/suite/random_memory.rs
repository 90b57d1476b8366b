//! Random kernels that keep their state in memory of every kind, against a model that is just arrays of bytes.
//!
//! They are what the front end's optimizations and the scheduler work on: accesses of mixed types at near or indexed
//! places, copies and fills, flat pointers, branches and loops, and calls that must be inlined.

use std::fmt::Write;

use pretty_assertions::assert_eq;
use wavesel::{Dispatch, KernelArgument, Pass};

use crate::support::{Random, cases, selector_with};

const LANES: usize = 4;
const BYTES: usize = 32;
/// The address space of each object. A lane has its own bytes in all of them.
const SPACES: [u32; 6] = [5, 5, 5, 1, 1, 3];
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

#[rustfmt::skip]
const TYPES: [(&str, usize); 13] = [
    ("i8", 1), ("i16", 2), ("i24", 3), ("<3 x i8>", 3), ("i32", 4), ("i32", 4), ("float", 4), ("<2 x i16>", 4),
    ("i64", 8), ("ptr", 8), ("<2 x i32>", 8), ("<3 x i32>", 12), ("<4 x i32>", 16),
];

#[derive(Clone, Copy)]
struct Place {
    object: usize,
    offset: usize,
    align: usize,
    /// Adds this many bytes if a bit of the state is set.
    step: usize,
    is_flat: bool,
}

enum Statement {
    Load(Place, (&'static str, usize)),
    Store(Place, (&'static str, usize)),
    Move {
        to: Place,
        from: Place,
        bytes: usize,
    },
    Fill {
        to: Place,
        bytes: usize,
        byte: Option<u8>,
    },
    If {
        bit: usize,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    /// Once more if the bit is set.
    Twice {
        bit: usize,
        body: Vec<Statement>,
    },
    Call(Vec<Statement>),
}

fn place(random: &mut Random, bytes: usize) -> Place {
    let object = random.below(SPACES.len());
    let align = 1 << bytes.trailing_zeros().min(random.pick(&[1, 2, 2, 4]));
    // The first object is never indexed, and the second only by dwords.
    let may_step = object > 1 || (object == 1 && align >= 4);
    let step = if may_step && random.below(3) == 0 { align * random.pick(&[1, 1, 3]) } else { 0 };
    let step = if step + bytes <= BYTES { step } else { 0 };
    let offset = random.below((BYTES - bytes - step) / align + 1) * align;
    Place { object, offset, align, step, is_flat: random.below(3) == 0 }
}

fn statements(random: &mut Random, depth: usize) -> Vec<Statement> {
    let mut all = Vec::new();
    for _ in 0..1 + random.below(2 + 3 * depth) {
        let (ty, bit, bytes) = (random.pick(&TYPES), random.below(64), random.pick(&[1, 4, 7, 8, 16, 24, 32]));
        match random.below(if depth == 0 { 8 } else { 11 }) {
            kind @ 0..6 => {
                let mut at = place(random, ty.1);
                for _ in 0..1 + random.below(4) {
                    let is_load = (kind < 3) != (random.below(5) == 0);
                    all.push(if is_load { Statement::Load(at, ty) } else { Statement::Store(at, ty) });
                    at.offset += if at.offset + at.step + 2 * ty.1 <= BYTES && random.below(5) > 0 { ty.1 } else { 0 };
                }
            }
            6 => all.push(Statement::Move { to: place(random, bytes), from: place(random, bytes), bytes }),
            7 => all.push(Statement::Fill {
                to: place(random, bytes),
                bytes,
                byte: (bit % 2 == 0).then_some(bit as u8 * 4),
            }),
            8 => all.push(Statement::If { bit, then: statements(random, depth - 1), otherwise: statements(random, 0) }),
            9 => all.push(Statement::Twice { bit, body: statements(random, depth - 1) }),
            _ => all.push(Statement::Call(statements(random, depth - 1))),
        }
    }
    all
}

/// Fills each object, does something, and reads the private and shared ones.
fn program(random: &mut Random) -> Vec<Statement> {
    let whole = |object, offset| Place { object, offset, align: 16, step: 0, is_flat: false };
    let own = || (0..SPACES.len()).filter(|object| SPACES[*object] != 1);
    let fills = own().map(|object| Statement::Move { to: whole(object, 0), from: whole(3, 0), bytes: BYTES });
    let reads = own().flat_map(|object| [0, 16].map(|offset| Statement::Load(whole(object, offset), TYPES[12])));
    fills.chain(statements(random, 2)).chain(statements(random, 2)).chain(reads).collect()
}

struct Lane {
    state: u64,
    objects: [[u8; BYTES]; SPACES.len()],
}

impl Lane {
    fn bytes(&mut self, place: &Place, count: usize) -> &mut [u8] {
        &mut self.objects[place.object][place.offset + (self.state >> 40 & 1) as usize * place.step..][..count]
    }

    fn run(&mut self, statements: &[Statement]) {
        for statement in statements {
            let state = self.state;
            match statement {
                Statement::Load(place, (_, count)) => {
                    let value =
                        self.bytes(place, *count).iter().rev().fold(0, |value, byte| value << 8 | u128::from(*byte));
                    self.state = (state ^ value as u64).wrapping_mul(MIXER).wrapping_add((value >> 64) as u64);
                }
                Statement::Store(place, (_, count)) => {
                    let value = u128::from(!state) << 64 | u128::from(state);
                    self.bytes(place, *count).copy_from_slice(&value.to_le_bytes()[..*count]);
                    self.state = state.wrapping_add(77);
                }
                Statement::Move { to, from, bytes } => {
                    let moved = self.bytes(from, *bytes).to_vec();
                    self.bytes(to, *bytes).copy_from_slice(&moved);
                }
                Statement::Fill { to, bytes, byte } => self.bytes(to, *bytes).fill(byte.unwrap_or(state as u8)),
                Statement::If { bit, then, otherwise } => {
                    self.run(if state >> bit & 1 == 1 { then } else { otherwise })
                }
                Statement::Twice { bit, body } => (0..=state >> bit & 1).for_each(|_| self.run(body)),
                Statement::Call(body) => self.run(body),
            }
        }
    }
}

#[derive(Default)]
struct Writer {
    code: String,
    callees: String,
    names: usize,
}

impl Writer {
    fn name(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    fn line(&mut self, text: String) {
        writeln!(self.code, "  {text}").unwrap();
    }

    fn value(&mut self, text: String) -> String {
        let name = format!("%v{}", self.name());
        self.line(format!("{name} = {text}"));
        name
    }

    fn bit(&mut self, state: &str, bit: usize) -> String {
        let shifted = self.value(format!("lshr i64 {state}, {bit}"));
        self.value(format!("trunc i64 {shifted} to i1"))
    }

    /// The pointer with its type, and its address space.
    fn pointer(&mut self, place: &Place, state: &str) -> (String, u32) {
        let (mut pointer, mut space) = (format!("%o{}", place.object), SPACES[place.object]);
        if place.is_flat {
            (pointer, space) = (self.value(format!("addrspacecast ptr addrspace({space}) {pointer} to ptr")), 0);
        }
        let mut index = place.offset.to_string();
        if place.step > 0 {
            let bit = self.bit(state, 40);
            let count = self.value(format!("zext i1 {bit} to i32"));
            let bytes = self.value(format!("mul nsw i32 {count}, {}", place.step));
            index = self.value(format!("add nsw i32 {bytes}, {index}"));
        }
        let sum = self.value(format!("getelementptr inbounds i8, ptr addrspace({space}) {pointer}, i32 {index}"));
        (format!("ptr addrspace({space}) {sum}"), space)
    }

    fn aligned_pointer(&mut self, place: &Place, state: &str) -> (String, u32) {
        let (pointer, space) = self.pointer(place, state);
        (pointer.replace(" %", &format!(" align {} %", place.align)), space)
    }

    fn write(&mut self, statements: &[Statement]) {
        for statement in statements {
            let state = self.value("load i64, ptr addrspace(5) %state".into());
            self.write_one(statement, &state);
        }
    }

    fn write_one(&mut self, statement: &Statement, state: &str) {
        let label = self.name();
        match statement {
            Statement::Load(place, (ty, count)) => {
                let (pointer, bits) = (self.pointer(place, state).0, 8 * count);
                let loaded = self.value(format!("load {ty}, {pointer}, align {}", place.align));
                let cast = if *ty == "ptr" { "ptrtoint" } else { "bitcast" };
                let mut wide = self.value(format!("{cast} {ty} {loaded} to i{bits}"));
                if bits < 128 {
                    wide = self.value(format!("zext i{bits} {wide} to i128"));
                }
                let upper = self.value(format!("lshr i128 {wide}, 64"));
                let [low, high] = [wide, upper].map(|half| self.value(format!("trunc i128 {half} to i64")));
                let mixed = self.value(format!("xor i64 {state}, {low}"));
                let product = self.value(format!("mul i64 {mixed}, {}", MIXER as i64));
                let next = self.value(format!("add i64 {product}, {high}"));
                self.line(format!("store i64 {next}, ptr addrspace(5) %state"));
            }
            Statement::Store(place, (ty, count)) => {
                let (pointer, bits) = (self.pointer(place, state).0, 8 * count);
                let inverse = self.value(format!("xor i64 {state}, -1"));
                let low = self.value(format!("insertelement <2 x i64> poison, i64 {state}, i32 0"));
                let both = self.value(format!("insertelement <2 x i64> {low}, i64 {inverse}, i32 1"));
                let mut number = self.value(format!("bitcast <2 x i64> {both} to i128"));
                if bits < 128 {
                    number = self.value(format!("trunc i128 {number} to i{bits}"));
                }
                let cast = if *ty == "ptr" { "inttoptr" } else { "bitcast" };
                let value = self.value(format!("{cast} i{bits} {number} to {ty}"));
                self.line(format!("store {ty} {value}, {pointer}, align {}", place.align));
                let next = self.value(format!("add i64 {state}, 77"));
                self.line(format!("store i64 {next}, ptr addrspace(5) %state"));
            }
            Statement::Move { to, from, bytes } => {
                let [(to, a), (from, b)] = [to, from].map(|place| self.aligned_pointer(place, state));
                self.line(format!("call void @llvm.memmove.p{a}.p{b}.i32({to}, {from}, i32 {bytes}, i1 false)"));
            }
            Statement::Fill { to, bytes, byte } => {
                let (to, space) = self.aligned_pointer(to, state);
                let byte = byte
                    .map_or_else(|| self.value(format!("trunc i64 {state} to i8")), |byte| (byte as i8).to_string());
                self.line(format!("call void @llvm.memset.p{space}.i32({to}, i8 {byte}, i32 {bytes}, i1 false)"));
            }
            Statement::If { bit, then, otherwise } => {
                let condition = self.bit(state, *bit);
                self.line(format!("br i1 {condition}, label %then{label}, label %else{label}\nthen{label}:"));
                self.write(then);
                self.line(format!("br label %end{label}\nelse{label}:"));
                self.write(otherwise);
                self.line(format!("br label %end{label}\nend{label}:"));
            }
            Statement::Twice { bit, body } => {
                let condition = self.bit(state, *bit);
                self.line(format!("br label %before{label}\nbefore{label}:\n  br label %loop{label}\nloop{label}:"));
                let again = self.value(format!("phi i1 [{condition}, %before{label}], [false, %latch{label}]"));
                self.write(body);
                self.line(format!("br label %latch{label}\nlatch{label}:"));
                self.line(format!("br i1 {again}, label %loop{label}, label %end{label}\nend{label}:"));
            }
            Statement::Call(body) => {
                let objects: String = SPACES
                    .iter()
                    .zip(0..)
                    .map(|(space, index)| format!(", ptr addrspace({space}) %o{index}"))
                    .collect();
                let callee = format!("void @f{label}(ptr addrspace(5) %state{objects})");
                let outer = std::mem::take(&mut self.code);
                self.write(body);
                let code = std::mem::replace(&mut self.code, outer);
                writeln!(self.callees, "define internal {callee} alwaysinline {{\n{code}  ret void\n}}").unwrap();
                self.line(format!("call {callee}"));
            }
        }
    }
}

fn module(program: &[Statement], noalias: &str) -> String {
    let mut writer = Writer::default();
    writer.write(program);
    let Writer { code, callees, .. } = writer;
    format!(
        "@shared = internal addrspace(3) global [{LANES} x [{BYTES} x i8]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) {noalias} %a, ptr addrspace(1) {noalias} %b, ptr addrspace(1) %states) {{
  %state = alloca i64, addrspace(5)
  %o0 = alloca [{BYTES} x i8], align 16, addrspace(5)
  %o1 = alloca [{BYTES} x i8], align 16, addrspace(5)
  %o2 = alloca [{BYTES} x i8], align 16, addrspace(5)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %o3 = getelementptr [{BYTES} x i8], ptr addrspace(1) %a, i32 %lane
  %o4 = getelementptr [{BYTES} x i8], ptr addrspace(1) %b, i32 %lane
  %o5 = getelementptr [{BYTES} x i8], ptr addrspace(3) @shared, i32 %lane
  %own = getelementptr i64, ptr addrspace(1) %states, i32 %lane
  %first = load i64, ptr addrspace(1) %own
  store i64 %first, ptr addrspace(5) %state
{code}  %last = load i64, ptr addrspace(5) %state
  store i64 %last, ptr addrspace(1) %own
  ret void
}}
{callees}"
    )
}

#[test]
fn kernels_compute_what_the_model_does() {
    let gpus = ["gfx900", "gfx1100", "gfx942", "gfx1200", "gfx1030"];
    for seed in 0..cases(24) {
        let mut random = Random(seed);
        let program = program(&mut random);
        let text = module(&program, random.pick(&["", "noalias"]));
        let mut lane =
            |_| Lane { state: random.bits(), objects: [[0; BYTES]; _].map(|bytes| bytes.map(|_| random.bits() as u8)) };
        let mut lanes: Vec<Lane> = (0..LANES).map(&mut lane).collect();
        let buffers = |lanes: &[Lane]| {
            let object = |index: usize| lanes.iter().flat_map(|lane| lane.objects[index]).collect();
            [object(3), object(4), lanes.iter().flat_map(|lane| lane.state.to_le_bytes()).collect()]
                .map(KernelArgument::Buffer)
        };
        let mut arguments = buffers(&lanes);
        lanes.iter_mut().for_each(|lane| lane.run(&program));

        let (gpu, optimize) = (gpus[seed as usize % gpus.len()], seed % 8 != 7);
        let selector = selector_with(gpu, |options| {
            options.optimize = optimize;
            if seed % 4 != 0 {
                options.passes = Pass::all().collect();
            }
        });
        let functions = selector.read("random.ll", &text).unwrap();
        assert_eq!(functions.len(), 1, "every callee is inlined and dropped");
        let selection = selector.select(&functions[0]).unwrap();
        assert_eq!(selection.remarks, [], "seed {seed} on {gpu}:\n{text}");
        selector.simulate(&selection.function, &Dispatch::new([1; 3], [LANES as u32, 1, 1]), &mut arguments).unwrap();
        assert!(arguments == buffers(&lanes), "seed {seed} on {gpu}:\n{text}");
    }
}
