#!/usr/bin/env bash
# Writes the OpenCL kernels of four programs as LLVM IR, for `against_llc`. It needs Debian 12, clang-22 and llvm-22.
#
#     benches/real_kernels.sh gfx1100 target/kernels
set -euo pipefail
gpu=$1
mkdir -p "$2/packages"
out=$(realpath "$2")

cd "$out/packages"
apt-get -qq download rocm-device-libs darktable ufo-filters-data python3-silx python3-pyfai
for archive in *.deb; do dpkg -x "$archive" "${archive%%_*}"; done
# pyFAI includes this file, and does not ship it.
touch for_eclipse.h

# Debian's device library is older than gfx11.
case $gpu in
  gfx9*) variant=(wavefrontsize64_on isa_version_900) ;;
  *) variant=(wavefrontsize64_off isa_version_1030) ;;
esac
options=({daz_opt,unsafe_math,finite_only,correctly_rounded_sqrt}_off abi_version_500 "${variant[@]}")
flags=(-x cl -cl-std=CL1.2 -O2 -w -nogpulib -target amdgcn-amd-amdhsa "-mcpu=$gpu" -I. -S -emit-llvm)
flags+=(-DWORKGROUP_SIZE=64 -DNIMAGE=1048576 -DNBINS=1000 -DIMAGE_WIDTH=1024 -DBOXSIZE=3)
for library in opencl ocml ockl "${options[@]/#/oclc_}"; do
  flags+=(-Xclang -mlink-builtin-bitcode -Xclang "$(find rocm-device-libs -name "$library.bc" -print -quit)")
done

# A file that is only a part of a program does not compile, or has no kernel.
find * -name '*.cl' | while read -r source; do
  clang-22 "${flags[@]}" "$source" -o module.ll 2>/dev/null || continue
  kernels=$(grep -oP 'amdgpu_kernel void @\K\w+' module.ll | paste -sd,) || continue
  opt-22 -S -passes=internalize,globaldce "-internalize-public-api-list=$kernels" module.ll \
    -o "$out/${source%%/*}-$(basename "$source" .cl).ll"
done
