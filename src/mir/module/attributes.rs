//! The attributes of a function or a call.

use bitflags::bitflags;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FunctionFlags: u16 {
        const ALWAYS_INLINE = 1;
        const NO_INLINE = 1 << 1;
        const OPTIMIZE_NONE = 1 << 2;
        const OPTIMIZE_SIZE = 1 << 3;
        const MINIMIZE_SIZE = 1 << 4;
        const STRICT_FP = 1 << 5;
        const CONVERGENT = 1 << 6;
        const NO_RECURSE = 1 << 7;
        const NO_RETURN = 1 << 8;
        const NO_UNWIND = 1 << 9;
        const WILL_RETURN = 1 << 10;
        const NO_CALLBACK = 1 << 11;
        const NAKED = 1 << 12;
        const COLD = 1 << 13;
    }
}

impl FunctionFlags {
    pub const KEYWORDS: [(&str, FunctionFlags); 14] = [
        ("alwaysinline", Self::ALWAYS_INLINE),
        ("noinline", Self::NO_INLINE),
        ("optnone", Self::OPTIMIZE_NONE),
        ("optsize", Self::OPTIMIZE_SIZE),
        ("minsize", Self::MINIMIZE_SIZE),
        ("strictfp", Self::STRICT_FP),
        ("convergent", Self::CONVERGENT),
        ("norecurse", Self::NO_RECURSE),
        ("noreturn", Self::NO_RETURN),
        ("nounwind", Self::NO_UNWIND),
        ("willreturn", Self::WILL_RETURN),
        ("nocallback", Self::NO_CALLBACK),
        ("naked", Self::NAKED),
        ("cold", Self::COLD),
    ];
}

/// What a function may do to memory that its caller can see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum MemoryEffects {
    None,
    Reads,
    #[default]
    ReadsAndWrites,
}

/// What becomes of a denormal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DenormalMode {
    #[default]
    Ieee,
    PreserveSign,
    PositiveZero,
    /// Whatever the mode register says when the code runs.
    Dynamic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Denormals {
    pub output: DenormalMode,
    pub input: DenormalMode,
}

impl DenormalMode {
    fn from_name(name: &str) -> Option<DenormalMode> {
        match name {
            "" | "ieee" => Some(DenormalMode::Ieee),
            "preserve-sign" => Some(DenormalMode::PreserveSign),
            "positive-zero" => Some(DenormalMode::PositiveZero),
            "dynamic" => Some(DenormalMode::Dynamic),
            _ => None,
        }
    }
}

impl Denormals {
    pub fn is_dynamic(self) -> bool {
        self.output == DenormalMode::Dynamic || self.input == DenormalMode::Dynamic
    }

    /// From `output,input`, or from one mode for both.
    fn from_text(text: &str) -> Option<Denormals> {
        let (output, input) = text.split_once(',').unwrap_or((text, text));
        Some(Denormals { output: DenormalMode::from_name(output)?, input: DenormalMode::from_name(input)? })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub flags: FunctionFlags,
    pub memory: MemoryEffects,
    /// The attributes in quotes. One without a value maps to the empty string.
    pub strings: IndexMap<String, String, FxBuildHasher>,
}

impl Attributes {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.strings.get(name).map(String::as_str)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.strings.insert(name.to_owned(), value.to_owned());
    }

    /// The value of an attribute that is `"true"` or `"false"`.
    pub fn switch(&self, name: &str) -> Option<bool> {
        self.get(name)?.parse().ok()
    }

    /// Adds `other`, whose values win.
    pub fn merge(&mut self, other: &Attributes) {
        self.flags |= other.flags;
        self.memory = self.memory.min(other.memory);
        self.strings.extend(other.strings.iter().map(|(name, value)| (name.clone(), value.clone())));
    }

    /// The number at `position` in a list such as `"2,4"`.
    pub fn number(&self, name: &str, position: usize) -> Option<u32> {
        self.get(name)?.split(',').nth(position)?.trim().parse().ok()
    }

    pub fn gpu(&self) -> Option<&str> {
        self.get("target-cpu")
    }

    /// As `-mattr` has them.
    pub fn features(&self) -> &str {
        self.get("target-features").unwrap_or_default()
    }

    /// The most work-items that a group has.
    pub fn max_flat_group_size(&self) -> Option<u32> {
        self.number("amdgpu-flat-work-group-size", 1)
    }

    pub fn f64_f16_denormals(&self) -> Denormals {
        self.get("denormal-fp-math").and_then(Denormals::from_text).unwrap_or_default()
    }

    pub fn f32_denormals(&self) -> Denormals {
        self.get("denormal-fp-math-f32").and_then(Denormals::from_text).unwrap_or_else(|| self.f64_f16_denormals())
    }
}
