//! The C API. `include/wavesel.h` is made from this module, whose comments are its reference.
//!
//! No call gives a null handle: a handle holds its own failure, so a caller checks one thing and frees one thing.
#![allow(unsafe_code)]

#[cfg(panic = "abort")]
compile_error!("the C API must catch panics; build it with `--profile capi`");

mod result;

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null;

use crate::{FileType, Options, Selector};
use result::{Failure, WaveselDiagnostic, WaveselKernel, WaveselResult, WaveselStatus, c_string};

/// A flag of `wavesel_compiler_create`: as `-O0`.
pub const WAVESEL_NO_OPTIMIZATION: u32 = 1;
/// A flag of `wavesel_compiler_create`: each result has the assembly too.
pub const WAVESEL_KEEP_ASSEMBLY: u32 = 2;
/// A flag of `wavesel_compiler_create`: the diagnostics tell of costs too, which is slower.
pub const WAVESEL_REMARK_ON_COSTS: u32 = 4;
/// A flag of `wavesel_compiler_create`: as `-verify-machineinstrs`.
pub const WAVESEL_VERIFY: u32 = 8;

/// A file type of `wavesel_compile`: text that `llvm-mc` takes.
pub const WAVESEL_ASSEMBLY: u32 = 0;
/// A file type of `wavesel_compile`: a relocatable ELF object.
pub const WAVESEL_OBJECT: u32 = 1;
/// A file type of `wavesel_compile`: a code object for `hipModuleLoadData` or HSA.
pub const WAVESEL_LOADABLE: u32 = 2;

/// A compiler for one GPU. Any number of threads may use it at once.
pub struct WaveselCompiler {
    selector: Result<Selector, Failure>,
    error: Option<CString>,
}

fn without_panic<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure::Panic(cause.unwrap_or_default().to_owned()))
    })
}

fn as_text<'a>(bytes: &'a [u8], what: &str) -> Result<&'a str, Failure> {
    str::from_utf8(bytes).map_err(|error| Failure::Argument(format!("`{what}` is not UTF-8: {error}")))
}

fn null_argument(what: &str) -> Failure {
    Failure::Argument(format!("`{what}` is a null pointer"))
}

/// # Safety
/// `pointer` is null, or leads to a string that ends with a zero and outlives the result.
unsafe fn string_argument<'a>(pointer: *const c_char, what: &str) -> Result<&'a str, Failure> {
    if pointer.is_null() {
        return Err(null_argument(what));
    }
    // SAFETY: by this function's contract.
    as_text(unsafe { CStr::from_ptr(pointer) }.to_bytes(), what)
}

fn create(gpu: &str, features: &str, flags: u32) -> Result<Selector, Failure> {
    let unknown = flags & !(WAVESEL_NO_OPTIMIZATION | WAVESEL_KEEP_ASSEMBLY | WAVESEL_REMARK_ON_COSTS | WAVESEL_VERIFY);
    if unknown != 0 {
        return Err(Failure::Argument(format!("`flags` has the unknown bits {unknown:#x}")));
    }
    let options = Options {
        features: features.to_owned(),
        optimize: flags & WAVESEL_NO_OPTIMIZATION == 0,
        keep_assembly: flags & WAVESEL_KEEP_ASSEMBLY != 0,
        remark_on_success: flags & WAVESEL_REMARK_ON_COSTS != 0,
        verify: flags & WAVESEL_VERIFY != 0,
        ..Options::for_gpu(gpu)
    };
    Ok(Selector::new(&options)?)
}

fn pointer_or_null(text: Option<&CString>) -> *const c_char {
    text.map_or(null(), |text| text.as_ptr())
}

/// The library's version, such as "0.2.0".
#[unsafe(no_mangle)]
pub extern "C" fn wavesel_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Makes a compiler for a GPU such as "gfx1100". `features` is as `-mattr`, or "". Free it even if it has an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavesel_compiler_create(
    gpu: *const c_char,
    features: *const c_char,
    flags: u32,
) -> Box<WaveselCompiler> {
    // SAFETY: the caller passes C strings or null pointers.
    let (gpu, features) = unsafe { (string_argument(gpu, "gpu"), string_argument(features, "features")) };
    let selector = without_panic(|| create(gpu?, features?, flags));
    let error = selector.as_ref().err().map(|failure| c_string(&failure.to_string()));
    Box::new(WaveselCompiler { selector, error })
}

/// Why the compiler cannot be used, or NULL if it can. The text lives as long as the compiler.
#[unsafe(no_mangle)]
pub extern "C" fn wavesel_compiler_error(compiler: Option<&WaveselCompiler>) -> *const c_char {
    compiler.map_or(c"`compiler` is a null pointer".as_ptr(), |compiler| pointer_or_null(compiler.error.as_ref()))
}

/// Frees a compiler; its results stay. NULL is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn wavesel_compiler_free(compiler: Option<Box<WaveselCompiler>>) {
    drop(compiler);
}

/// Compiles the `size` bytes of LLVM IR or MIR at `text`. `name` is for messages. Free the result even if it has an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavesel_compile(
    compiler: Option<&WaveselCompiler>,
    name: *const c_char,
    text: *const c_char,
    size: usize,
    file_type: u32,
) -> Box<WaveselResult> {
    let compile = || {
        let selector = compiler.ok_or_else(|| null_argument("compiler"))?.selector.as_ref().map_err(Failure::clone)?;
        if text.is_null() {
            return Err(null_argument("text"));
        }
        if isize::try_from(size).is_err() {
            return Err(Failure::Argument(format!("no text has {size} bytes")));
        }
        // SAFETY: the caller passes a C string or a null pointer, and `size` bytes that it may read.
        let (name, text) = unsafe { (string_argument(name, "name")?, std::slice::from_raw_parts(text.cast(), size)) };
        let file_type = match file_type {
            WAVESEL_ASSEMBLY => FileType::Assembly,
            WAVESEL_OBJECT => FileType::Object,
            WAVESEL_LOADABLE => FileType::Loadable,
            _ => return Err(Failure::Argument(format!("there is no file type {file_type}"))),
        };
        Ok(WaveselResult::of(selector.compile(name, as_text(text, "text")?, file_type)?))
    };
    Box::new(without_panic(compile).unwrap_or_else(|failure| WaveselResult::of_failure(&failure)))
}

/// Whether the compilation succeeded.
#[unsafe(no_mangle)]
pub extern "C" fn wavesel_result_status(result: Option<&WaveselResult>) -> WaveselStatus {
    result.map_or(WaveselStatus::InvalidArgument, |result| result.status)
}

/// All that went wrong, as the command would print it, or NULL on success.
#[unsafe(no_mangle)]
pub extern "C" fn wavesel_result_error(result: Option<&WaveselResult>) -> *const c_char {
    result.map_or(c"`result` is a null pointer".as_ptr(), |result| pointer_or_null(result.error.as_ref()))
}

/// The file, or NULL after a failure.
#[unsafe(no_mangle)]
pub extern "C" fn wavesel_result_bytes(result: Option<&WaveselResult>) -> *const u8 {
    result.filter(|result| result.status == WaveselStatus::Ok).map_or(null(), |result| result.bytes.as_ptr())
}

/// The size of the file, or 0 after a failure.
#[unsafe(no_mangle)]
pub extern "C" fn wavesel_result_size(result: Option<&WaveselResult>) -> usize {
    result.map_or(0, |result| result.bytes.len())
}

/// The code as text, or NULL without `WAVESEL_ASSEMBLY` or `WAVESEL_KEEP_ASSEMBLY`.
#[unsafe(no_mangle)]
pub extern "C" fn wavesel_result_assembly(result: Option<&WaveselResult>) -> *const c_char {
    pointer_or_null(result.and_then(|result| result.assembly.as_ref()))
}

/// The kernel at `index` in the module's order, or NULL after the last.
#[unsafe(no_mangle)]
pub extern "C" fn wavesel_result_kernel(result: Option<&WaveselResult>, index: usize) -> *const WaveselKernel {
    result.and_then(|result| result.kernels.get(index)).map_or(null(), std::ptr::from_ref)
}

/// The error or remark at `index`, or NULL after the last.
#[unsafe(no_mangle)]
pub extern "C" fn wavesel_result_diagnostic(result: Option<&WaveselResult>, index: usize) -> *const WaveselDiagnostic {
    result.and_then(|result| result.diagnostics.get(index)).map_or(null(), std::ptr::from_ref)
}

/// Frees a result, and all that has been read from it. NULL is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn wavesel_result_free(result: Option<Box<WaveselResult>>) {
    drop(result);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let failure = without_panic::<()>(|| panic!("block {} is gone", std::hint::black_box(7))).unwrap_err();
        let result = WaveselResult::of_failure(&failure);
        assert_eq!(result.status, WaveselStatus::InternalError);
        assert!(result.error.unwrap().to_str().unwrap().ends_with("block 7 is gone"));
    }
}
