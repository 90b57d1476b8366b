/* wavesel's C API; docs/library.md is the guide. cbindgen makes this file from src/capi. */

#ifndef WAVESEL_H
#define WAVESEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A flag of `wavesel_compiler_create`: as `-O0`.
#define WAVESEL_NO_OPTIMIZATION 1

// A flag of `wavesel_compiler_create`: each result has the assembly too.
#define WAVESEL_KEEP_ASSEMBLY 2

// A flag of `wavesel_compiler_create`: the diagnostics tell of costs too, which is slower.
#define WAVESEL_REMARK_ON_COSTS 4

// A flag of `wavesel_compiler_create`: as `-verify-machineinstrs`.
#define WAVESEL_VERIFY 8

// A file type of `wavesel_compile`: text that `llvm-mc` takes.
#define WAVESEL_ASSEMBLY 0

// A file type of `wavesel_compile`: a relocatable ELF object.
#define WAVESEL_OBJECT 1

// A file type of `wavesel_compile`: a code object for `hipModuleLoadData` or HSA.
#define WAVESEL_LOADABLE 2

// How a compilation has ended.
typedef enum WaveselStatus {
  WAVESEL_STATUS_OK = 0,
  // A pointer is null, a text is not UTF-8, or a number means nothing.
  WAVESEL_STATUS_INVALID_ARGUMENT = 1,
  // The input has a mistake, or wavesel cannot compile it for this target.
  WAVESEL_STATUS_FAILED = 2,
  // wavesel has a bug. The compiler can still be used.
  WAVESEL_STATUS_INTERNAL_ERROR = 3,
} WaveselStatus;

// A compiler for one GPU. Any number of threads may use it at once.
typedef struct WaveselCompiler WaveselCompiler;

// What `wavesel_compile` gives. All that is read from it lives until it is freed.
typedef struct WaveselResult WaveselResult;

// A value in a kernel's buffer of arguments.
typedef struct WaveselArgument {
  // Empty if it has none.
  const char *name;
  // Such as "by_value" or "global_buffer". The runtime fills in those that start with "hidden_".
  const char *kind;
  uint32_t offset;
  uint32_t bytes;
} WaveselArgument;

// What a kernel needs, with all that it can call. Later releases may add fields at the end.
typedef struct WaveselKernel {
  const char *name;
  const struct WaveselArgument *arguments;
  size_t argument_count;
  uint32_t kernarg_bytes;
  uint32_t kernarg_align;
  uint32_t wave_size;
  uint32_t max_group_size;
  uint32_t sgprs;
  uint32_t vgprs;
  uint32_t agprs;
  uint32_t spilled_sgprs;
  uint32_t spilled_vgprs;
  // For each work-group, without what the launch adds.
  uint32_t lds_bytes;
  // For each work-item.
  uint32_t scratch_bytes;
  uint32_t code_bytes;
  // In waves for each SIMD.
  uint32_t occupancy;
  // It may need more scratch than `scratch_bytes`.
  bool has_dynamic_stack;
} WaveselKernel;

// An error or a remark. Later releases may add fields at the end.
typedef struct WaveselDiagnostic {
  // As the command would print it.
  const char *text;
  // Empty if it is of no one function.
  const char *function;
  // In the input, from 1; 0 if it has no place.
  uint32_t line;
  uint32_t column;
  bool is_error;
} WaveselDiagnostic;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.2.0".
const char *wavesel_version(void);

// Makes a compiler for a GPU such as "gfx1100". `features` is as `-mattr`, or "". Free it even if it has an error.
struct WaveselCompiler *wavesel_compiler_create(const char *gpu, const char *features, uint32_t flags);

// Why the compiler cannot be used, or NULL if it can. The text lives as long as the compiler.
const char *wavesel_compiler_error(const struct WaveselCompiler *compiler);

// Frees a compiler; its results stay. NULL is ignored.
void wavesel_compiler_free(struct WaveselCompiler *compiler);

// Compiles the `size` bytes of LLVM IR or MIR at `text`. `name` is for messages. Free the result even if it has an error.
struct WaveselResult *wavesel_compile(const struct WaveselCompiler *compiler,
                                      const char *name,
                                      const char *text,
                                      size_t size,
                                      uint32_t file_type);

// Whether the compilation succeeded.
enum WaveselStatus wavesel_result_status(const struct WaveselResult *result);

// All that went wrong, as the command would print it, or NULL on success.
const char *wavesel_result_error(const struct WaveselResult *result);

// The file, or NULL after a failure.
const uint8_t *wavesel_result_bytes(const struct WaveselResult *result);

// The size of the file, or 0 after a failure.
size_t wavesel_result_size(const struct WaveselResult *result);

// The code as text, or NULL without `WAVESEL_ASSEMBLY` or `WAVESEL_KEEP_ASSEMBLY`.
const char *wavesel_result_assembly(const struct WaveselResult *result);

// The kernel at `index` in the module's order, or NULL after the last.
const struct WaveselKernel *wavesel_result_kernel(const struct WaveselResult *result, size_t index);

// The error or remark at `index`, or NULL after the last.
const struct WaveselDiagnostic *wavesel_result_diagnostic(const struct WaveselResult *result, size_t index);

// Frees a result, and all that has been read from it. NULL is ignored.
void wavesel_result_free(struct WaveselResult *result);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WAVESEL_H */
