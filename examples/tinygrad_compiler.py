#!/usr/bin/env python3
"""wavesel as the compiler behind tinygrad 0.14's AMD LLVM renderer, through ctypes.

    cargo rustc --lib --profile capi --no-default-features --features capi --crate-type cdylib
    python3 examples/tinygrad_compiler.py target/capi/libwavesel.so gfx1100 [--compare]

It compiles a training step on tinygrad's null device. `--compare` also compiles the same texts with tinygrad's own
compiler, which needs LLVM 18 or later (`LLVM_PATH` names its library). In a program of your own,
call `install` before the first tensor is realized.
"""

import argparse
import ctypes
import os
import time

WAVESEL_OBJECT = 1


def load(path):
    library, pointer, text = ctypes.CDLL(path), ctypes.c_void_p, ctypes.c_char_p
    for name, result, arguments in [
        ("wavesel_compiler_create", pointer, [text, text, ctypes.c_uint32]),
        ("wavesel_compiler_free", None, [pointer]),
        ("wavesel_compile", pointer, [pointer, text, text, ctypes.c_size_t, ctypes.c_uint32]),
        ("wavesel_result_error", text, [pointer]),
        ("wavesel_result_bytes", pointer, [pointer]),
        ("wavesel_result_size", ctypes.c_size_t, [pointer]),
        ("wavesel_result_free", None, [pointer]),
    ]:
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def install(path):
    """Puts wavesel in the place of tinygrad's compiler, and gives the class."""
    from tinygrad.device import CompileError, Compiler
    from tinygrad.helpers import PARALLEL
    from tinygrad.runtime.support import compiler_llvm

    library = load(path)
    PARALLEL.value = 0  # tinygrad's worker processes would start with its own compiler.

    class WaveselCompiler(Compiler):
        def __init__(self, arch):
            super().__init__()  # With no key for tinygrad's cache on disk.
            self.handle = library.wavesel_compiler_create(arch.split(":")[0].encode(), b"+cumode", 0)

        def __del__(self):
            library.wavesel_compiler_free(self.handle)

        def compile(self, source):
            text = source.encode()
            result = library.wavesel_compile(self.handle, b"tinygrad.ll", text, len(text), WAVESEL_OBJECT)
            try:
                if error := library.wavesel_result_error(result):
                    raise CompileError(error.decode())
                return ctypes.string_at(library.wavesel_result_bytes(result), library.wavesel_result_size(result))
            finally:
                library.wavesel_result_free(result)

    compiler_llvm.AMDLLVMCompiler = WaveselCompiler
    return WaveselCompiler


def train_one_step():
    from tinygrad import Context, Tensor, nn

    layers = [nn.Conv2d(1, 8, 3), Tensor.relu, Tensor.max_pool2d, lambda x: x.flatten(1), nn.Linear(8 * 13 * 13, 10)]
    optimizer = nn.optim.Adam(nn.state.get_parameters(layers))
    with Context(TRAINING=1):
        images, labels = Tensor.rand(32, 1, 28, 28), Tensor.randint(32, high=10)
        optimizer.zero_grad()
        images.sequential(layers).sparse_categorical_crossentropy(labels).backward()
        optimizer.step()


def code_bytes(blob):
    """Reads an object as tinygrad's AMD runtime does, and gives the size of its functions."""
    from tinygrad.runtime.autogen import libc
    from tinygrad.runtime.support.elf import elf_loader

    _, sections, relocations = elf_loader(blob)
    contents = {section.name: section.content for section in sections}
    assert len(contents[".rodata"]) >= 64 and [kind for _, _, kind, _ in relocations] == [5], "a descriptor, and R_AMDGPU_REL64"
    symbols = (libc.Elf64_Sym * (len(contents[".symtab"]) // 24)).from_buffer_copy(contents[".symtab"])
    return sum(symbol.st_size for symbol in symbols if symbol.st_info & 15 == libc.STT_FUNC)


def report(name, compile, sources):
    start = time.perf_counter()
    objects = [compile(source) for source in sources]
    seconds = time.perf_counter() - start
    print(f"{name}: {len(objects)} kernels in {seconds * 1e3:.1f} ms, {sum(map(code_bytes, objects))} bytes of code")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", help="the path of libwavesel.so")
    parser.add_argument("gpu", help="such as gfx1100")
    parser.add_argument("--compare", action="store_true")
    options = parser.parse_args()
    os.environ["DEV"] = f"NULL:AMDLLVM:{options.gpu}"
    from tinygrad.runtime.support.compiler_llvm import AMDLLVMCompiler

    compiler, sources = install(options.library), []
    compile = compiler.compile
    compiler.compile = lambda self, source: sources.append(source) or compile(self, source)
    train_one_step()
    compiler.compile = compile
    report("wavesel", compiler(options.gpu).compile, sources)
    if options.compare:
        report("LLVM", AMDLLVMCompiler(options.gpu).compile, sources)


if __name__ == "__main__":
    main()
