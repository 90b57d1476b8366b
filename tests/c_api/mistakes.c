/* Each mistake that a caller can make is an error, and leaves the compiler usable. */
#include <assert.h>
#include <string.h>

#include "wavesel.h"

static const char KERNEL[] = "define amdgpu_kernel void @k(i32 %n) {\n  ret void\n}\n";

static void expect_error(WaveselResult *result, WaveselStatus status, const char *part, uint32_t line) {
  assert(wavesel_result_status(result) == status);
  assert(strstr(wavesel_result_error(result), part));
  assert(!wavesel_result_bytes(result) && wavesel_result_size(result) == 0 && !wavesel_result_kernel(result, 0));
  const WaveselDiagnostic *first = wavesel_result_diagnostic(result, 0);
  assert(first->is_error && first->line == line && strstr(first->text, part));
  assert(!wavesel_result_diagnostic(result, 1));
  wavesel_result_free(result);
}

static WaveselResult *compile(const WaveselCompiler *compiler, const char *text) {
  return wavesel_compile(compiler, "k.ll", text, strlen(text), WAVESEL_LOADABLE);
}

static void expect_unusable(WaveselCompiler *compiler, WaveselStatus status, const char *part) {
  assert(strstr(wavesel_compiler_error(compiler), part));
  expect_error(compile(compiler, KERNEL), status, part, 0);
  wavesel_compiler_free(compiler);
}

int main(void) {
  const WaveselStatus invalid = WAVESEL_STATUS_INVALID_ARGUMENT, failed = WAVESEL_STATUS_FAILED;
  expect_unusable(NULL, invalid, "`compiler` is a null pointer");
  expect_unusable(wavesel_compiler_create(NULL, "", 0), invalid, "`gpu` is a null pointer");
  expect_unusable(wavesel_compiler_create("gfx942", "\xff", 0), invalid, "`features` is not UTF-8");
  expect_unusable(wavesel_compiler_create("gfx942", "", 64), invalid, "unknown bits 0x40");
  expect_unusable(wavesel_compiler_create("gfx94", "", 0), failed, "there is no GPU `gfx94`");

  WaveselCompiler *compiler = wavesel_compiler_create("gfx942", "", WAVESEL_KEEP_ASSEMBLY | WAVESEL_REMARK_ON_COSTS);
  assert(!wavesel_compiler_error(compiler));
  expect_error(wavesel_compile(compiler, NULL, KERNEL, 1, WAVESEL_OBJECT), invalid, "`name` is a null pointer", 0);
  expect_error(wavesel_compile(compiler, "k.ll", NULL, 0, WAVESEL_OBJECT), invalid, "`text` is a null pointer", 0);
  expect_error(wavesel_compile(compiler, "k.ll", KERNEL, 1, 9), invalid, "no file type 9", 0);
  expect_error(compile(compiler, "; \xc3\n"), invalid, "`text` is not UTF-8", 0);
  expect_error(compile(compiler, "define void @f() {\n  ret i32 %gone\n}\n"), failed, "k.ll:2", 2);
  expect_error(compile(compiler, "define void @f() {\n  call void @llvm.amdgcn.s.wait.event.export.ready()\n  ret void\n}\n"
                                 "declare void @llvm.amdgcn.s.wait.event.export.ready()\n"),
               failed, "in function: f", 2);

  WaveselResult *result = compile(compiler, KERNEL);
  wavesel_compiler_free(compiler);
  assert(wavesel_result_status(result) == WAVESEL_STATUS_OK && !wavesel_result_error(result));
  assert(memcmp(wavesel_result_bytes(result), "\177ELF", 4) == 0 && strstr(wavesel_result_assembly(result), "s_endpgm"));
  const WaveselKernel *kernel = wavesel_result_kernel(result, 0);
  assert(kernel->wave_size == 64 && kernel->argument_count == 1 && strcmp(kernel->arguments[0].name, "n") == 0);
  assert(!wavesel_result_diagnostic(result, 0)->is_error);
  wavesel_result_free(result);

  assert(wavesel_result_status(NULL) == invalid && wavesel_result_error(NULL) && !wavesel_result_bytes(NULL));
  assert(!wavesel_result_assembly(NULL) && !wavesel_result_kernel(NULL, 0) && !wavesel_result_diagnostic(NULL, 0));
  wavesel_result_free(NULL);
  return wavesel_version()[0] == '\0';
}
