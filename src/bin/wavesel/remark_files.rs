//! Remarks for tools: LLVM's YAML, and JSON.

use serde_json::{Value, json};
use wavesel::{Remark, RemarkKind, RuleNote};

fn kind_name(kind: RemarkKind) -> &'static str {
    match kind {
        RemarkKind::Missed => "Missed",
        RemarkKind::Passed => "Passed",
        _ => "Analysis",
    }
}

/// The file, line and column in the program's source if they are known, and else in the MIR.
fn place(remark: &Remark) -> Option<(&str, u32, u32)> {
    let in_source = || {
        let mut parts = remark.source_location.as_ref()?.rsplitn(3, ':');
        let (column, line): (u32, u32) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        Some((parts.next()?, line, column))
    };
    in_source().or_else(|| remark.input.as_ref().map(|input| (input.file.as_str(), remark.line, input.column)))
}

/// LLVM's reader takes single quotes only, and no line breaks within them.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''").replace(char::is_control, " "))
}

fn yaml_document(remark: &Remark) -> String {
    let location = place(remark).map(|(file, line, column)| {
        format!("DebugLoc:        {{ File: {}, Line: {line}, Column: {column} }}\n", quoted(file))
    });
    let rules = remark
        .rules
        .iter()
        .flat_map(|rule| [("Rule", &rule.name), ("RulePlace", &rule.place), ("Reason", &rule.reason)]);
    let details = [("Cause", &remark.cause), ("Help", &remark.help)]
        .into_iter()
        .filter_map(|(key, text)| Some((key, text.as_ref()?)));
    let arguments = [("String", &remark.message), ("GPU", &remark.gpu)]
        .into_iter()
        .chain(rules)
        .chain(details)
        .filter(|(_, text)| !text.is_empty());
    format!(
        "--- !{}\nPass:            {}\nName:            {}\n{}Function:        {}\nArgs:\n{}...\n",
        kind_name(remark.kind),
        remark.pass,
        remark.name,
        location.unwrap_or_default(),
        quoted(&remark.function),
        arguments.map(|(key, text)| format!("  - {key}: {}\n", quoted(text))).collect::<String>(),
    )
}

pub fn yaml<'a>(remarks: impl Iterator<Item = &'a Remark>) -> String {
    remarks.map(yaml_document).collect()
}

pub fn json<'a>(remarks: impl Iterator<Item = &'a Remark>) -> String {
    let notes = |rules: &[RuleNote]| -> Vec<Value> {
        rules.iter().map(|rule| json!({ "name": rule.name, "place": rule.place, "reason": rule.reason })).collect()
    };
    let object = |remark: &Remark| -> Value {
        json!({
            "kind": kind_name(remark.kind),
            "pass": remark.pass,
            "name": remark.name,
            "function": remark.function,
            "gpu": remark.gpu,
            "message": remark.message,
            "file": remark.input.as_ref().map(|input| &input.file),
            "line": remark.line,
            "column": remark.input.as_ref().map(|input| input.column),
            "source_location": remark.source_location,
            "rules": notes(&remark.rules),
            "expansion": notes(&remark.expansion),
            "cause": remark.cause,
            "help": remark.help,
        })
    };
    format!("{:#}\n", remarks.map(object).collect::<Value>())
}
