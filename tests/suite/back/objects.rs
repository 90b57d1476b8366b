//! Descriptors, metadata and ELF files, judged by LLVM's tools.

use std::path::PathBuf;

use pretty_assertions::assert_eq;
use wavesel::{Compiled, Error, FileType, KernelInfo, OccupancyLimit, Options, Pass, Selector};

use crate::support::{assert_contains, llvm_tool, run, selector, selector_with, wavesel};

const KERNELS: &str = include_str!("objects/kernels.ll");
pub const GLOBALS: &str = include_str!("objects/globals.ll");
const EMPTY: &str = "define amdgpu_kernel void @k() {\n  ret void\n}\n";
const FAMILIES: [&str; 8] = [
    "gfx900",
    "gfx908:-xnack,+sramecc",
    "gfx90a:+tgsplit",
    "gfx950",
    "gfx1030:+wavefrontsize64,+cumode",
    "gfx1100",
    "gfx1151:+wavefrontsize64",
    "gfx1201",
];

/// Files for LLVM's tools to work on.
pub struct Folder(tempfile::TempDir);

impl Folder {
    /// `None` without the tools.
    pub fn new() -> Option<Folder> {
        llvm_tool("llc").and(llvm_tool("ld.lld")).map(|_| Folder(tempfile::tempdir().unwrap()))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Runs a tool that must have nothing to complain of.
    pub fn run(&self, line: &str) -> String {
        let mut words = line.split_whitespace();
        let program = format!("{}-22", words.next().unwrap());
        let ran = run(std::process::Command::new(program).args(words).current_dir(&self.0), "");
        assert_eq!((ran.status, ran.err.as_str()), (Some(0), ""), "{line}");
        ran.out
    }

    /// The descriptors as directives, and the metadata as YAML.
    fn launch_data(&self, file: &str) -> Vec<String> {
        let text =
            self.run(&format!("llvm-objdump -D -j .rodata {file}")) + &self.run(&format!("llvm-readelf -n {file}"));
        let is_data = |line: &&str| line.trim_start().starts_with(['.', '-']) || line.starts_with("amdhsa.");
        text.lines().filter(is_data).map(str::to_owned).collect()
    }
}

fn flags(target: &str) -> String {
    let (gpu, features) = target.split_once(':').unwrap_or((target, ""));
    format!("-mcpu={gpu} -mattr={features}")
}

fn compile(target: &str, ir: &str, file_type: FileType) -> Compiled {
    selector(target).compile("k.ll", ir, file_type).unwrap_or_else(|error| panic!("{target}: {error}"))
}

fn kernel(target: &str, ir: &str, name: &str) -> KernelInfo {
    compile(target, ir, FileType::Object).kernels.into_iter().find(|kernel| kernel.name == name).unwrap()
}

fn refusal(target: &str, ir: &str, file_type: FileType) -> String {
    selector(target).compile("k.ll", ir, file_type).map(drop).unwrap_err().to_string()
}

/// llc derives both from the final MIR's registers and attributes, with no code of ours.
#[test]
fn descriptors_and_metadata_are_those_that_llc_gives_the_same_code() {
    let Some(folder) = Folder::new() else { return };
    for target in FAMILIES {
        let to_the_end = selector_with(target, |options| options.passes = Pass::all().collect());
        folder.write("final.mir", to_the_end.process("k.ll", KERNELS).unwrap().text);
        folder.run(&format!("llc {} -start-after=branch-relaxation final.mir -filetype=obj -o llc.o", flags(target)));
        folder.write("ours.o", compile(target, KERNELS, FileType::Object).bytes);
        let counts_sgprs = |line: &String| line.contains(".sgpr_count") || line.contains("next_free_sgpr");
        let [(our_counts, ours), (llc_counts, llc)]: [(Vec<_>, Vec<_>); 2] =
            ["ours.o", "llc.o"].map(|file| folder.launch_data(file).into_iter().partition(counts_sgprs));
        assert_eq!(ours, llc, "{target}");
        // From MIR, llc does not count the SGPRs that the hardware fills and the code leaves alone.
        let count = |line: &String| line.rsplit(' ').next().unwrap().parse::<u32>().unwrap();
        for (ours, llc) in our_counts.iter().map(count).zip(llc_counts.iter().map(count)) {
            assert!((llc..=llc.max(24)).contains(&ours), "{target}: {our_counts:?} against {llc_counts:?}");
        }
    }
}

#[test]
fn arguments_are_described_as_llc_describes_them_from_the_ir() {
    let Some(folder) = Folder::new() else { return };
    folder.write("k.ll", KERNELS);
    folder.run("opt -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -passes=amdgpu-attributor -S k.ll -o inferred.ll");
    folder.run("llc -mcpu=gfx1100 inferred.ll -filetype=obj -o llc.o");
    folder.write(
        "ours.o",
        compile("gfx1100", &std::fs::read_to_string(folder.path("inferred.ll")).unwrap(), FileType::Object).bytes,
    );
    let [ours, llc] = ["ours.o", "llc.o"].map(|file| {
        let notes = folder.run(&format!("llvm-readelf -n {file}"));
        let lines = notes.lines().skip_while(|line| !line.starts_with("amdhsa."));
        lines
            .filter(|line| !line.contains("gpr_count") && !line.contains("private_segment"))
            .collect::<Vec<_>>()
            .join("\n")
    });
    assert_contains(&ours, "hidden_printf_buffer");
    assert_eq!(ours, llc);
}

#[test]
fn assembly_gives_the_same_object() {
    let Some(folder) = Folder::new() else { return };
    let cases = FAMILIES.map(|target| (target, KERNELS)).into_iter().chain([("gfx942", GLOBALS), ("gfx1201", GLOBALS)]);
    for (target, ir) in cases {
        let compiled = selector_with(target, |options| options.keep_assembly = true)
            .compile("k.ll", ir, FileType::Object)
            .unwrap();
        folder.write("ours.o", compiled.bytes);
        folder.write("ours.s", compiled.assembly.unwrap());
        folder.run(&format!("llvm-mc -triple=amdgcn-amd-amdhsa {} -filetype=obj ours.s -o assembled.o", flags(target)));
        let [ours, assembled] = ["ours", "assembled"].map(|name| {
            folder.run(&format!("ld.lld -shared -Bsymbolic --sort-section=name {name}.o -o linked"));
            let table = folder.run("llvm-objdump -t linked");
            // The assembler keeps no name that starts like a label.
            let mut symbols: Vec<_> = table.lines().filter(|line| !line.contains(" .L")).map(str::to_owned).collect();
            symbols.sort();
            let data = if ir == GLOBALS { "-x .data -x .data.rel.ro -x mine -r" } else { "" };
            (symbols, folder.run(&format!("llvm-readelf -n -x .text -x .rodata {data} linked")))
        });
        assert_eq!(ours, assembled, "{target}");
    }
}

#[test]
fn elf_headers_are_those_of_llvm_for_every_gpu() {
    let Some(folder) = Folder::new() else { return };
    let rows = include_str!("../../../tablegen-rules/amdgpu/code_objects.td").split("ObjectTarget<\"").skip(1);
    let gpus: Vec<_> = rows.map(|row| (row.split('"').next().unwrap(), 6)).collect();
    assert!(gpus.len() > 30);
    folder.write("empty.s", "");
    for (target, version) in gpus.into_iter().chain([("gfx90a:+xnack,-sramecc", 5), ("gfx906:-xnack", 5)]) {
        let version_flag = format!("--amdhsa-code-object-version={version}");
        folder.run(&format!(
            "llvm-mc -triple=amdgcn-amd-amdhsa {} {version_flag} -filetype=obj empty.s -o empty.o",
            flags(target)
        ));
        let selector = selector_with(target, |options| options.code_object_version = Some(version));
        let files = [
            selector.compile("k.ll", EMPTY, FileType::Object).unwrap().bytes,
            std::fs::read(folder.path("empty.o")).unwrap(),
        ];
        let [ours, llvm] = files.map(|file| [&file[..24], &file[48..52]].concat());
        assert_eq!(ours, llvm, "{target}");
    }
}

#[test]
fn a_kernel_is_given_all_that_it_can_call_needs() {
    let function = |name: &str, bytes: u32, register: &str, call: &str| {
        format!(
            "define {name}(ptr %p) noinline {{\n  %a = alloca [{bytes} x i8], align 16, addrspace(5)\n  \
             store volatile i8 0, ptr addrspace(5) %a\n  call void asm sideeffect \"\", \"~{{{register}}}\"()\n  {call}\n  \
             store volatile i8 0, ptr addrspace(5) %a\n  ret void\n}}\n"
        )
    };
    let ir = [
        function("amdgpu_kernel void @chain", 1000, "v1", "call void @middle(ptr %p)\n  call void @leaf_alias(ptr %p)"),
        function("amdgpu_kernel void @recursive", 16, "v1", "call void @ping(ptr %p)"),
        function("amdgpu_kernel void @indirect", 16, "v1", "call void %p(ptr %p)"),
        function("amdgpu_kernel void @outside", 16, "v1", "call void @elsewhere(ptr %p)"),
        function("void @middle", 2000, "v2", "call void @leaf(ptr %p)"),
        function("void @leaf", 4000, "v52", ""),
        function("void @ping", 16, "v3", "call void @pong(ptr %p)"),
        function("void @pong", 16, "v68", "call void @ping(ptr %p)"),
        "declare void @elsewhere(ptr)\n@leaf_alias = alias void (ptr), ptr @leaf\n".to_owned(),
    ];
    let kernels = compile("gfx1100", &ir.concat(), FileType::Object).kernels;
    let needs: Vec<_> =
        kernels.iter().map(|kernel| (kernel.name.as_str(), kernel.vgprs, kernel.has_dynamic_stack)).collect();
    assert_eq!(needs, [("chain", 53, false), ("recursive", 69, true), ("indirect", 69, true), ("outside", 192, true)]);
    assert_eq!(kernel("gfx1100", EMPTY, "k").sgprs, 16, "the hardware fills that many");
    assert!((7000..7200).contains(&kernels[0].scratch_bytes), "{}", kernels[0].scratch_bytes);
}

#[test]
fn occupancy_names_its_limit() {
    let ir = |clobber: &str, lds: u32, attributes: &str| {
        format!(
            "@lds = addrspace(3) global [{lds} x i8] poison\ndefine amdgpu_kernel void @k() {attributes} {{\n  \
             store volatile i8 0, ptr addrspace(3) @lds\n  call void asm sideeffect \"\", \"~{{{clobber}}}\"()\n  ret void\n}}\n"
        )
    };
    let group = "\"amdgpu-flat-work-group-size\"=\"256,256\"";
    let cases = [
        ("gfx1100", ir("v1", 4, ""), 16, "Hardware"),
        ("gfx1100", ir("v99", 4, ""), 12, "Vgprs { excess: 4 }"),
        ("gfx900", ir("s87", 4, group), 8, "Sgprs { excess: 6 }"),
        ("gfx942", ir("a99", 4, group), 4, "Vgprs { excess: 8 }"),
        ("gfx942", ir("v1", 20000, group), 3, "Lds"),
        ("gfx900", ir("v1", 4, "\"amdgpu-flat-work-group-size\"=\"1024,1024\""), 8, "GroupSize"),
        ("gfx942", ir("v1", 4, &format!("{group} \"amdgpu-waves-per-eu\"=\"1,2\"")), 2, "Attribute"),
    ];
    for (gpu, ir, waves, limit) in cases {
        let kernel = kernel(gpu, &ir, "k");
        assert_eq!((kernel.occupancy, format!("{:?}", kernel.occupancy_limit).as_str()), (waves, limit), "{ir}");
        if let Some(mut llc) = llvm_tool("llc") {
            let flags = ["-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={gpu}")];
            assert_contains(&run(llc.args(flags), &ir).out, &format!("; Occupancy: {waves}\n"));
        }
    }
    assert_eq!(kernel("gfx1201", EMPTY, "k").occupancy_limit, OccupancyLimit::Hardware);
}

#[test]
fn resource_remarks_have_llcs_lines() {
    let flags = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-pass-remarks-analysis=kernel-resource-usage"];
    let ours = wavesel(&flags, EMPTY).err;
    assert!(ours.ends_with("remark: <unknown>:0:0:     Occupancy is limited by: the hardware\n"), "{ours}");
    let Some(mut llc) = llvm_tool("llc") else { return };
    let labels =
        |text: &str| text.lines().map(|line| line.trim_end_matches(char::is_numeric).to_owned()).collect::<Vec<_>>();
    assert_eq!(labels(&ours)[..10], labels(&run(llc.args(flags), EMPTY).err));
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_the_way_in() {
    let expected = compile("gfx942", GLOBALS, FileType::Loadable).bytes;
    let threaded = selector_with("gfx942", |options| options.threads = 3);
    assert!(threaded.compile("k.ll", GLOBALS, FileType::Loadable).unwrap().bytes == expected);
    let functions = threaded.read("k.ll", GLOBALS).unwrap();
    assert!(threaded.compile_functions(&functions, FileType::Loadable).unwrap().bytes == expected);

    let to_the_end = selector_with("gfx942", |options| options.passes = Pass::all().collect());
    let final_mir = to_the_end.process("k.ll", GLOBALS).unwrap().text;
    let encoder = selector_with("gfx942", |options| options.passes.clear());
    let [from_ir, from_mir] = [(&threaded, GLOBALS), (&encoder, &final_mir)]
        .map(|(selector, text)| selector.compile("k", text, FileType::Assembly).unwrap().assembly);
    assert_eq!(from_mir.unwrap(), from_ir.unwrap());
}

#[test]
fn the_command_gives_assembly_for_ir_and_selected_mir_for_mir() {
    assert_contains(&wavesel(&["-mcpu=gfx1100"], EMPTY).out, "\ts_endpgm\n");
    assert_contains(&wavesel(&["-mcpu=gfx1100", "examples/saxpy.mir"], "").out, "selected:        true");
    let flags = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-filetype=asm", "examples/saxpy.mir"];
    assert_contains(&wavesel(&flags, "").out, ".amdhsa_kernel saxpy\n");
}

#[test]
fn a_failed_function_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("k.o");
    let ir =
        "define void @f() {\n  call void @llvm.amdgcn.s.wait.event.export.ready()\n  ret void\n}\n".to_owned() + EMPTY;
    let ran = wavesel(&["-mcpu=gfx900", "-filetype=obj", "-global-isel-abort=2", "-o", output.to_str().unwrap()], &ir);
    assert_eq!((ran.status, output.exists()), (Some(1), false));
    assert_contains(&ran.err, "--> <stdin>:2:3");
    let error = selector("gfx900").compile("k.ll", &ir, FileType::Object).unwrap_err();
    assert!(matches!(error, Error::Compilation { remarks, .. } if remarks[0].function == "f"));
}

#[test]
fn other_targets_are_sent_to_llc() {
    let with = |adjust: fn(&mut Options)| {
        selector_with("gfx1100", adjust).compile("k.ll", EMPTY, FileType::Assembly).unwrap_err()
    };
    let errors = [
        with(|options| options.gpu = Some("gfx803".into())),
        with(|options| options.gpu = Some("gfx1010".into())),
        with(|options| options.triple = Some("amdgcn-amd-amdpal".into())),
        with(|options| options.code_object_version = Some(4)),
    ];
    errors.iter().for_each(|error| assert_contains(&error.to_string(), "-global-isel -start-after=instruction-select"));
    assert_contains(&with(|options| options.gpu = None).to_string(), "name it, as with `-mcpu=gfx1100`");
}

#[test]
fn an_object_is_for_one_gpu() {
    let function = |name: &str, attributes: &str| format!("define void @{name}() {attributes} {{\n  ret void\n}}\n");
    let for_gfx942 = function("f", "\"target-cpu\"=\"gfx942\" \"target-features\"=\"+xnack\"");
    assert_contains(&refusal("gfx1100", &for_gfx942, FileType::Object), "`@f` is for gfx942 by its `target-cpu`");
    let unnamed = Selector::new(&Options::default()).unwrap();
    let assembly = unnamed.compile("k.ll", &for_gfx942, FileType::Assembly).unwrap().assembly.unwrap();
    assert_contains(&assembly, ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942:xnack+\"");
    let mixed = for_gfx942 + &function("g", "\"target-features\"=\"-xnack\"");
    assert_contains(&refusal("gfx942", &mixed, FileType::Object), "`@g` needs another setting of `xnack`");
}

#[test]
fn a_vtable_needs_no_definition_for_a_pure_virtual_function() {
    let with_slot =
        |name: &str| format!("declare void @{name}()\n@vtable = addrspace(1) constant ptr @{name}\n{EMPTY}");
    assert!(selector("gfx900").compile("k.ll", &with_slot("__cxa_pure_virtual"), FileType::Loadable).is_ok());
    assert_contains(&refusal("gfx900", &with_slot("method"), FileType::Loadable), "`method` is not defined");
}

#[test]
fn what_no_object_can_hold_is_refused() {
    let using = |global: &str, pointer: &str| {
        format!("{global}\ndefine amdgpu_kernel void @k() {{\n  store volatile i8 1, {pointer} @g\n  ret void\n}}\n")
    };
    let global = |text: &str| using(text, "ptr addrspace(1)");
    let cases = [
        (global("@g = external addrspace(1) global i8"), FileType::Loadable, "`g` is not defined"),
        (
            using("@g = addrspace(3) global [65537 x i8] poison", "ptr addrspace(3)"),
            FileType::Object,
            "needs 65537 bytes of LDS",
        ),
        (
            global("@g = addrspace(1) global { i8, [2000000000 x i8] } { i8 1, [2000000000 x i8] undef }"),
            FileType::Object,
            "too large",
        ),
        (
            global("@g = addrspace(1) global i32 ptrtoint (ptr @k to i32)"),
            FileType::Loadable,
            "`k` is wanted in 32 bits",
        ),
        (global("@g = addrspace(1) global i8 0, section \".text\""), FileType::Object, "both code and data"),
        (
            global("@g = addrspace(1) global i8 0\n@k.kd = addrspace(1) global i8 0"),
            FileType::Object,
            "two symbols `k.kd`",
        ),
        (
            global("@g = addrspace(1) global i8 0\n@\"a\\0Ab\" = addrspace(1) global i8 0"),
            FileType::Assembly,
            "cannot spell",
        ),
        (format!("module asm \"s_nop 0\"\n{EMPTY}"), FileType::Object, "does not assemble `module asm`"),
        (format!("@a = alias i8, ptr @b\n@b = alias i8, ptr @a\n{EMPTY}"), FileType::Object, "leads to itself"),
    ];
    for (ir, file_type, message) in cases {
        assert_contains(&refusal("gfx1100", &ir, file_type), message);
    }
}
