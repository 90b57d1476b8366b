//! Joins encoded functions and their module into one code object.

use std::fmt::Write;

use super::assembly::{self, Spelled};
use super::encode::{self, Code};
use super::kernel::{Kernel, KernelInfo, ModuleTraits};
use super::layout::Layout;
use super::metadata::{self, Node};
use super::names::object_name;
use super::resources::{Member, Survey, total_usage};
use super::target_id::TargetId;
use super::{elf, link, syntax};
use crate::engine::Refusal;
use crate::mir::module::Module;
use crate::mir::{Function, FunctionInfo};
use crate::target::Subtarget;

/// All that an object needs of a function. Each can be made on a thread of its own.
pub struct EncodedFunction<'a> {
    pub info: FunctionInfo,
    pub target: Subtarget<'a>,
    pub(super) survey: Survey,
    pub(super) code: Code,
    /// Its instructions as assembly, if that was asked for.
    pub(super) text: String,
}

impl<'a> EncodedFunction<'a> {
    /// With `labels`, which the names of its blocks start with, it gets its text too.
    pub fn new(
        function: &Function,
        target: Subtarget<'a>,
        labels: Option<&str>,
    ) -> Result<EncodedFunction<'a>, Refusal> {
        let code = encode::encode(function, &target)?;
        let mut text = String::new();
        if let Some(labels) = labels {
            // A symbol without a name also has a relocation, for which the layout fails.
            let spell = |symbol: &str, out: &mut String| {
                _ = write!(out, "{}", Spelled(&object_name(symbol).unwrap_or_default()))
            };
            syntax::write_body(function, &target, labels, &spell, &mut text)?;
        }
        Ok(EncodedFunction { info: function.info.clone(), survey: Survey::of(function, &target), target, code, text })
    }
}

pub struct CodeObject<'a> {
    module: &'a Module,
    target_id: TargetId<'a>,
    target: &'a Subtarget<'a>,
    functions: &'a [EncodedFunction<'a>],
    kernels: Vec<Kernel<'a>>,
    metadata: Node,
}

impl<'a> CodeObject<'a> {
    /// `target` stands for the whole object.
    pub fn new(
        module: &'a Module,
        functions: &'a [EncodedFunction<'a>],
        target_id: TargetId<'a>,
        target: &'a Subtarget<'a>,
    ) -> Result<CodeObject<'a>, String> {
        let members: Vec<_> = functions
            .iter()
            .map(|EncodedFunction { info, target, survey, .. }| Member { info, target, survey })
            .collect();
        let (traits, mut kernels) = (ModuleTraits::of(module), Vec::new());
        for ((member, usage), function) in members.iter().zip(total_usage(&members)?).zip(functions) {
            if member.info.is_entry {
                kernels.push(Kernel::new(*member, usage, function.code.bytes.len() as u32, traits)?);
            }
        }
        let metadata = metadata::document(module, &target_id.to_string(), &kernels);
        Ok(CodeObject { module, target_id, target, functions, kernels, metadata })
    }

    pub fn into_kernels(self) -> Vec<KernelInfo> {
        self.kernels.into_iter().map(|kernel| kernel.facts).collect()
    }

    fn layout(&self, is_linked: bool) -> Result<Layout<'_>, String> {
        Layout::new(self.module, self.functions, &self.kernels, self.target, is_linked)
    }

    fn layout_for_bytes(&self, is_linked: bool) -> Result<Layout<'_>, String> {
        let is_statement = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with(';');
        match self.module.assembly.iter().flat_map(|text| text.lines()).find(is_statement) {
            Some(line) => Err(format!(
                "wavesel does not assemble `module asm`, such as `{}`; `-filetype=asm` passes it on to `llvm-mc`",
                line.trim()
            )),
            None => self.layout(is_linked),
        }
    }

    pub fn assembly(&self) -> Result<String, String> {
        assembly::write(&self.layout(false)?, self.module, &self.target_id, &self.metadata)
    }

    pub fn relocatable(&self) -> Result<Vec<u8>, String> {
        elf::write_relocatable(&self.layout_for_bytes(false)?, &self.target_id, &self.metadata.to_msgpack())
    }

    pub fn loadable(&self) -> Result<Vec<u8>, String> {
        link::write_loadable(&self.layout_for_bytes(true)?, &self.target_id, &self.metadata.to_msgpack())
    }
}
