//! Finds LLVM's tools, for this suite and for the library's own tests.

use std::io::Write;
use std::process::Command;

/// One of LLVM 22's tools, without which the test is skipped.
pub fn llvm_tool(name: &str) -> Option<Command> {
    let program = format!("{name}-22");
    if Command::new(&program).arg("--version").output().is_ok() {
        return Some(Command::new(program));
    }
    skip(&program);
    None
}

/// Says visibly that the test lacks something. In CI that is a failure.
pub fn skip(missing: &str) {
    assert_ne!(std::env::var("CI").as_deref(), Ok("true"), "CI must have {missing}");
    // The test harness hides `eprintln!`.
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    std::io::stderr().write_all(format!("skipped {test}: it needs {missing}\n").as_bytes()).unwrap();
}
