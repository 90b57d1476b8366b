/* Compiles a file of LLVM IR to a code object, and prints what its kernels need.
 *
 *     cargo rustc --lib --profile capi --no-default-features --features capi --crate-type cdylib,staticlib
 *     cc examples/compile.c -Iinclude target/capi/libwavesel.a -lm -o compile
 *     ./compile gfx1100 examples/saxpy.ll saxpy.hsaco
 */
#include <stdio.h>
#include <stdlib.h>

#include "wavesel.h"

static char *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  if (!file) return NULL;
  long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  char *text = length < 0 ? NULL : malloc((size_t)length + 1);
  rewind(file);
  *size = text ? fread(text, 1, (size_t)length, file) : 0;
  fclose(file);
  return text;
}

static bool write_file(const char *path, const uint8_t *bytes, size_t size) {
  FILE *file = fopen(path, "wb");
  if (!file) return false;
  bool is_whole = fwrite(bytes, 1, size, file) == size;
  return fclose(file) == 0 && is_whole;
}

static void print_kernels(const WaveselResult *result) {
  const WaveselKernel *kernel;
  for (size_t index = 0; (kernel = wavesel_result_kernel(result, index)); index++) {
    printf("%s: %u VGPRs, %u SGPRs, %u bytes of LDS, %u of scratch, %u waves\n", kernel->name, kernel->vgprs,
           kernel->sgprs, kernel->lds_bytes, kernel->scratch_bytes, kernel->occupancy);
    for (size_t position = 0; position < kernel->argument_count; position++) {
      const WaveselArgument *argument = &kernel->arguments[position];
      printf("  %u: %s %s, %u bytes\n", argument->offset, argument->kind, argument->name, argument->bytes);
    }
  }
}

int main(int count, char **words) {
  if (count != 4) {
    fprintf(stderr, "usage: %s GPU INPUT OUTPUT\n", words[0]);
    return 1;
  }
  size_t size;
  char *text = read_file(words[2], &size);
  if (!text) {
    perror(words[2]);
    return 1;
  }

  /* A compiler that could not be made passes its error on to each result. */
  WaveselCompiler *compiler = wavesel_compiler_create(words[1], "", 0);
  WaveselResult *result = wavesel_compile(compiler, words[2], text, size, WAVESEL_LOADABLE);
  int status = 1;
  if (wavesel_result_status(result) != WAVESEL_STATUS_OK) {
    fprintf(stderr, "%s\n", wavesel_result_error(result));
  } else if (!write_file(words[3], wavesel_result_bytes(result), wavesel_result_size(result))) {
    perror(words[3]);
  } else {
    print_kernels(result);
    status = 0;
  }
  wavesel_result_free(result);
  wavesel_compiler_free(compiler);
  free(text);
  return status;
}
