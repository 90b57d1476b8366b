//! Explanations as one HTML page: the stages side by side, under a plot of the final code's registers.

use std::collections::BTreeMap;

use wavesel::{Explanation, Line, Overhead, Pass, Pressure, RemarkKind, Snapshot};

use super::{by_origin, divergence_note, remark_notes};

const TEMPLATE: &str = include_str!("page.html");
/// Each with its class in the style sheet, and its name in the legend.
const OVERHEADS: [(Overhead, &str, &str); 3] = [
    (Overhead::Spill, "spill", "spills and reloads"),
    (Overhead::Waterfall, "waterfall", "in waterfall loops"),
    (Overhead::Wait, "wait", "waits"),
];

pub fn page<'a>(functions: impl Iterator<Item = &'a Explanation>, is_ir: bool) -> String {
    let sections: String = functions.map(|function| section(function, is_ir)).collect();
    TEMPLATE.replace("<!-- functions -->", &sections)
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

struct Column<'a> {
    name: &'a str,
    is_shown: bool,
    code: String,
}

fn section(function: &Explanation, is_ir: bool) -> String {
    let columns = columns(function, is_ir);
    let switch = |Column { name, is_shown, .. }: &Column<'_>| {
        format!("<label><input type=\"checkbox\"{}> {name}</label>\n", if *is_shown { " checked" } else { "" })
    };
    let stage = |Column { name, is_shown, code }: &Column<'_>| {
        let hidden = if *is_shown { "" } else { " hidden" };
        format!("<div class=\"stage\"{hidden}><h3>{name}</h3><div class=\"code\">\n{code}</div></div>\n")
    };
    let failures = function.remarks.iter().filter(|remark| remark.kind == RemarkKind::Missed);
    let failures = failures.map(|remark| format!("<pre class=\"failure\">{}</pre>\n", escape(&remark.to_string())));
    format!(
        "<section><h2>{} <small>{}</small></h2>\n{}{}<nav>\n{}</nav><div class=\"stages\">\n{}</div></section>\n",
        escape(&function.function),
        escape(&function.gpu),
        failures.collect::<String>(),
        function.stages.last().and_then(plot).unwrap_or_default(),
        columns.iter().map(switch).collect::<String>(),
        columns.iter().map(stage).collect::<String>(),
    )
}

/// The input, and the stages. A pass of the back end gets a column only if it has changed something.
fn columns(function: &Explanation, is_ir: bool) -> Vec<Column<'_>> {
    let stages = &function.stages;
    let is_short = stages.len() <= 1 + Pass::PIPELINE.len();
    let mut columns = vec![Column { name: "input", is_shown: true, code: input_code(function, is_ir) }];
    for (index, stage) in stages.iter().enumerate().skip(usize::from(!is_ir)) {
        let is_shown = is_short || index + 1 == stages.len() || stage.name == Pass::Select.name();
        let texts = |index: usize| stages[index].lines.iter().map(|line| &line.text);
        if is_shown || index == 0 || !texts(index).eq(texts(index - 1)) {
            let name = match index {
                0 => "irtranslator",
                _ if stage.lines.iter().any(|line| line.assembly.is_some()) => "assembly",
                _ => stage.name,
            };
            columns.push(Column { name, is_shown, code: stage.lines.iter().map(|line| button(line, "")).collect() });
        }
    }
    columns
}

/// Its lines carry the notes.
fn input_code(function: &Explanation, is_ir: bool) -> String {
    let generic: BTreeMap<u32, Vec<&Line>> = by_origin(&function.stages[0].lines);
    let notes = |origin: u32| {
        let source = function.input.get(&origin).and_then(|line| line.source_location.as_ref());
        let divergence =
            generic.get(&origin).into_iter().flatten().find_map(|line| divergence_note(function, line, true));
        let notes = source.map(|location| format!("from {location}")).into_iter().chain(divergence);
        format!(
            " data-notes=\"{}\"",
            escape(&notes.chain(remark_notes(function, origin)).collect::<Vec<_>>().join("\n"))
        )
    };
    if is_ir {
        let lines = function.input.iter();
        lines
            .map(|(origin, line)| {
                format!("<button data-origin=\"{origin}\"{}>{}</button>\n", notes(*origin), escape(&line.text))
            })
            .collect()
    } else {
        function.stages[0].lines.iter().map(|line| button(line, &notes(line.origin))).collect()
    }
}

fn button(line: &Line, attributes: &str) -> String {
    let (origin, text) = (line.origin, escape(line.assembly.as_ref().unwrap_or(&line.text)));
    if origin == 0 && text.ends_with(':') {
        return format!("<div class=\"block\">{text}</div>\n");
    }
    let overhead = OVERHEADS.iter().find(|(overhead, ..)| line.overhead == Some(*overhead));
    let class = overhead.map_or(String::new(), |(_, class, _)| format!(" class=\"{class}\""));
    let title = line
        .pressure
        .map_or(String::new(), |live| format!(" title=\"{} VGPRs and {} SGPRs live\"", live.vgprs, live.sgprs));
    format!("<button data-origin=\"{origin}\"{class}{title}{attributes}>{text}</button>\n")
}

/// One unit across for each instruction, and one up for each register. `None` before allocation.
fn plot(stage: &Snapshot) -> Option<String> {
    let code: Vec<(&Line, Pressure)> = stage.lines.iter().filter_map(|line| Some((line, line.pressure?))).collect();
    let (vgprs, sgprs) =
        (code.iter().map(|(_, live)| live.vgprs).max()?, code.iter().map(|(_, live)| live.sgprs).max()?);
    let height = vgprs.max(sgprs).max(1) * 11 / 10 + 1;
    let curve = |class: &str, count: fn(&Pressure) -> u32| {
        let steps: String = code.iter().map(|(_, live)| format!("V{}h1", height - count(live))).collect();
        format!("<path class=\"curve {class}\" d=\"M0 {height}{steps}\"/>")
    };
    let (mut marks, mut legend) = (String::new(), String::new());
    for (overhead, class, name) in OVERHEADS {
        let places: Vec<usize> = (0..code.len()).filter(|at| code[*at].0.overhead == Some(overhead)).collect();
        let strokes: String = places.iter().map(|at| format!("M{at}.5 0V{height}")).collect();
        marks += &format!("<path class=\"mark {class}\" d=\"{strokes}\"/>");
        legend += &format!("<span class=\"{class}\">{} {name}</span>", places.len());
    }
    Some(format!(
        "<figure><svg role=\"img\" aria-label=\"Live registers along the final code\" viewBox=\"0 0 {} {height}\" \
         preserveAspectRatio=\"none\">{marks}{}{}</svg>\n<figcaption>Live registers along the {0} final instructions: \
         <span class=\"vgprs\">VGPRs and AGPRs, at most {vgprs}</span><span class=\"sgprs\">SGPRs, at most {sgprs}</span>\
         {legend}</figcaption></figure>\n",
        code.len(),
        curve("sgprs", |live| live.sgprs),
        curve("vgprs", |live| live.vgprs),
    ))
}
