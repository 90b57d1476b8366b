//! What a compilation gives to C. A result owns all that its records point to.

use std::ffi::{CString, c_char};

use crate::{ArgumentInfo, Compiled, Error, KernelInfo, Remark, RemarkKind};

/// How a compilation has ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WaveselStatus {
    #[default]
    Ok = 0,
    /// A pointer is null, a text is not UTF-8, or a number means nothing.
    InvalidArgument = 1,
    /// The input has a mistake, or wavesel cannot compile it for this target.
    Failed = 2,
    /// wavesel has a bug. The compiler can still be used.
    InternalError = 3,
}

/// A value in a kernel's buffer of arguments.
#[repr(C)]
pub struct WaveselArgument {
    /// Empty if it has none.
    pub name: *const c_char,
    /// Such as "by_value" or "global_buffer". The runtime fills in those that start with "hidden_".
    pub kind: *const c_char,
    pub offset: u32,
    pub bytes: u32,
}

/// What a kernel needs, with all that it can call. Later releases may add fields at the end.
#[repr(C)]
pub struct WaveselKernel {
    pub name: *const c_char,
    pub arguments: *const WaveselArgument,
    pub argument_count: usize,
    pub kernarg_bytes: u32,
    pub kernarg_align: u32,
    pub wave_size: u32,
    pub max_group_size: u32,
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
    /// For each work-group, without what the launch adds.
    pub lds_bytes: u32,
    /// For each work-item.
    pub scratch_bytes: u32,
    pub code_bytes: u32,
    /// In waves for each SIMD.
    pub occupancy: u32,
    /// It may need more scratch than `scratch_bytes`.
    pub has_dynamic_stack: bool,
}

/// An error or a remark. Later releases may add fields at the end.
#[repr(C)]
pub struct WaveselDiagnostic {
    /// As the command would print it.
    pub text: *const c_char,
    /// Empty if it is of no one function.
    pub function: *const c_char,
    /// In the input, from 1; 0 if it has no place.
    pub line: u32,
    pub column: u32,
    pub is_error: bool,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Argument(String),
    #[error(transparent)]
    Library(#[from] Error),
    #[error("wavesel has a bug: {0}")]
    Panic(String),
}

/// What `wavesel_compile` gives. All that is read from it lives until it is freed.
#[derive(Default)]
pub struct WaveselResult {
    pub(super) status: WaveselStatus,
    pub(super) error: Option<CString>,
    pub(super) bytes: Vec<u8>,
    pub(super) assembly: Option<CString>,
    pub(super) kernels: Vec<WaveselKernel>,
    pub(super) diagnostics: Vec<WaveselDiagnostic>,
    /// These two are only pointed to. Their elements' contents stay in place when they grow.
    strings: Vec<Vec<u8>>,
    arguments: Vec<Vec<WaveselArgument>>,
}

/// A message may quote a zero byte of the input.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\00")).unwrap_or_default()
}

impl WaveselResult {
    pub(super) fn of(compiled: Compiled) -> WaveselResult {
        let assembly = compiled.assembly.as_deref().map(c_string);
        let mut result = WaveselResult { bytes: compiled.bytes, assembly, ..WaveselResult::default() };
        compiled.kernels.iter().for_each(|kernel| result.add_kernel(kernel));
        result.add_remarks(&compiled.remarks);
        result
    }

    pub(super) fn of_failure(failure: &Failure) -> WaveselResult {
        let status = match failure {
            Failure::Argument(_) => WaveselStatus::InvalidArgument,
            Failure::Library(_) => WaveselStatus::Failed,
            Failure::Panic(_) => WaveselStatus::InternalError,
        };
        let message = failure.to_string();
        let mut result = WaveselResult { status, error: Some(c_string(&message)), ..WaveselResult::default() };
        let (line, column) = match failure {
            Failure::Library(Error::Compilation { remarks }) => {
                result.add_remarks(remarks);
                return result;
            }
            Failure::Library(Error::Source(mistake)) => (mistake.line, mistake.column),
            _ => (0, 0),
        };
        let (text, function) = (result.keep(&message), result.keep(""));
        result.diagnostics.push(WaveselDiagnostic { text, function, line, column, is_error: true });
        result
    }

    fn keep(&mut self, text: &str) -> *const c_char {
        let bytes = c_string(text).into_bytes_with_nul();
        let pointer = bytes.as_ptr().cast();
        self.strings.push(bytes);
        pointer
    }

    fn add_remarks(&mut self, remarks: &[Remark]) {
        for remark in remarks.iter().filter(|remark| remark.kind != RemarkKind::Passed) {
            let (text, function) = (self.keep(&remark.to_string()), self.keep(&remark.function));
            let column = remark.input.as_ref().map_or(0, |input| input.column);
            let is_error = remark.kind == RemarkKind::Missed;
            self.diagnostics.push(WaveselDiagnostic { text, function, line: remark.line, column, is_error });
        }
    }

    fn add_kernel(&mut self, kernel: &KernelInfo) {
        let record = |argument: &ArgumentInfo| WaveselArgument {
            name: self.keep(&argument.name),
            kind: self.keep(&argument.kind),
            offset: argument.offset,
            bytes: argument.bytes,
        };
        let arguments: Vec<_> = kernel.arguments.iter().map(record).collect();
        let name = self.keep(&kernel.name);
        self.kernels.push(WaveselKernel {
            name,
            arguments: arguments.as_ptr(),
            argument_count: arguments.len(),
            kernarg_bytes: kernel.kernarg_bytes,
            kernarg_align: kernel.kernarg_align,
            wave_size: kernel.wave_size,
            max_group_size: kernel.max_group_size,
            sgprs: kernel.sgprs,
            vgprs: kernel.vgprs,
            agprs: kernel.agprs,
            spilled_sgprs: kernel.spilled_sgprs,
            spilled_vgprs: kernel.spilled_vgprs,
            lds_bytes: kernel.lds_bytes,
            scratch_bytes: kernel.scratch_bytes,
            code_bytes: kernel.code_bytes,
            occupancy: kernel.occupancy,
            has_dynamic_stack: kernel.has_dynamic_stack,
        });
        self.arguments.push(arguments);
    }
}
