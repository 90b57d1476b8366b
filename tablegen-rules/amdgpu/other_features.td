// The other features of LLVM 22. -mattr accepts them, and they change nothing. To let rules ask for one, move it to
// `features.td`.

foreach spelling = [
  "1024-addressable-vgprs", "45-bit-num-records-buffer-resource", "64-bit-literals", "DumpCode", "add-min-max-insts",
  "add-sub-u64-insts", "addressablelocalmemorysize163840", "addressablelocalmemorysize32768",
  "addressablelocalmemorysize327680", "addressablelocalmemorysize65536",
  "assembler-permissive-wavesize",
  "atomic-csub-no-rtn-insts", "auto-waitcnt-before-barrier", "back-off-barrier", "bf16-pk-insts", "bf16-trans-insts",
  "block-vgpr-csr", "clusters", "cvt-fp8-vop1-bug", "d16-write-vgpr32", "dpp-src1-sgpr", "ds-src2-insts", "dumpcode",
  "emulated-system-scope-atomics", "flat-gvs-mode", "fma-mix-bf16-insts", "fmaf", "fp64", "fp8e5m3-insts",
  "full-rate-64-ops", "gcn3-encoding", "gfx10", "gfx11", "gfx12", "gfx1250-insts", "gfx7-gfx8-gfx9-insts", "gfx9",
  "globally-addressable-scratch", "half-rate-64-ops", "inst-fwd-prefetch-bug", "kernarg-preload",
  "lds-barrier-arrive-atomic", "lds-branch-vmem-war-hazard", "ldsbankcount32", "load-store-opt", "mad-u32-inst",
  "max-hard-clause-length-32", "max-hard-clause-length-63", "max-private-element-size-16",
  "max-private-element-size-4", "max-private-element-size-8", "mcast-load-insts", "mfma-inline-literal-bug",
  "min3-max3-pkf16", "msaa-load-dst-sel-bug", "no-data-dep-hazard", "no-sdst-cmpx", "nsa-clause-bug",
  "nsa-to-vmem-bug", "offset-3f-bug", "pk-add-min-max-insts", "point-sample-accel", "precise-memory",
  "priv-enabled-trap2-nop-bug", "promote-alloca", "relaxed-buffer-oob-mode", "required-export-priority",
  "requires-cov6", "s-wakeup-barrier-inst", "safe-cu-prefetch", "scalar-atomics", "scalar-flat-scratch-insts",
  "scalar-stores", "sdwa-mav", "sdwa-omod", "sdwa-out-mods-vopc", "sdwa-scalar", "sdwa-sdst", "sea-islands",
  "setprio-inc-wg-inst", "setreg-vgpr-msb-fixup", "sgpr-init-bug", "si-scheduler", "smem-to-vector-write-hazard",
  "southern-islands", "sramecc-support", "tanh-insts", "tensor-cvt-lut-insts", "transpose-load-f4f6-insts",
  "vcmpx-exec-war-hazard", "vcmpx-permlane-hazard", "vmem-pref-insts",
  "vmem-to-scalar-write-hazard", "vmem-write-vgpr-in-order", "volcanic-islands", "vopd", "vscnt", "wait-xcnt",
  "waits-before-system-scope-stores", "wavefrontsize16", "wavefrontsize32", "xnack-support",
] in
  def : Feature<spelling>;
