//! `--bless`: records the output of a golden file's RUN lines as its directives.
//!
//! Nothing that a person wrote may be lost or come to mean less. So only generated directives are replaced, each
//! where it stands; a function that has only a person's checks gets no others; and the result must pass to be saved.

mod generate;
mod outline;
mod variables;

use std::path::Path;

use generate::{Sections, Subject};
use indexmap::{IndexMap, IndexSet};
use outline::{Located, Part};
use variables::Naming;
use wavesel::{CheckOptions, Checked, Error, Selector, Verdict};

use super::filecheck::{self, Directive};
use super::runner::{self, Compilation, Sample};
use super::{TestError, compilations};
use crate::{Failure, files};

pub struct Report {
    pub has_changed: bool,
    /// What was left alone, and what `check` could not judge.
    pub notes: IndexSet<String>,
}

pub fn bless(path: &Path, text: &str) -> Result<Report, TestError> {
    let samples = runner::sample(path, text)?;
    let mut notes = IndexSet::new();
    let blessed = rewrite(text, &samples, &mut notes)?;
    let has_changed = blessed != text;
    let verdict = if has_changed {
        runner::run_draft(path, &blessed)
    } else {
        samples.iter().try_for_each(|sample| filecheck::check(&sample.invocation, text, &sample.output))
    };
    verdict.map_err(|error| match error {
        TestError::Failed(cause) => TestError::Failed(format!(
            "not blessed, as it would then fail; checks written by hand stay, so mend or delete those\n{cause}"
        )),
        unsupported => unsupported,
    })?;
    if has_changed {
        compilations(path, text).iter().try_for_each(|compilation| simulate(compilation, &mut notes))?;
        files::write(path, blessed.as_bytes())?;
    }
    Ok(Report { has_changed, notes })
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// Fails if the code is wrong.
fn simulate(Compilation { options, input }: &Compilation, notes: &mut IndexSet<String>) -> Result<(), Failure> {
    let selector = Selector::new(options)?;
    let gpu = options.gpu.as_ref().map(|gpu| format!(" on {gpu}")).unwrap_or_default();
    let checked =
        match selector.check_file(&input.display().to_string(), &files::read(input)?, &CheckOptions::default()) {
            Ok(checked) => checked,
            // Input that cannot be read is the subject of some tests.
            Err(Error::Source(_)) => Vec::new(),
            Err(error) => {
                notes.insert(format!("`check` could not judge it{gpu}: {}", first_line(&error.to_string())));
                Vec::new()
            }
        };
    for Checked { function: name, verdict, .. } in checked {
        let reason = match verdict {
            Verdict::Failed(mismatch) => {
                return Err(format!("not blessed, as `{name}` fails `check`{gpu}: {mismatch}").into());
            }
            Verdict::NotChecked(reason) => reason,
            _ => continue,
        };
        notes.insert(format!("`check` could not judge `{name}`{gpu}: {}", first_line(&reason)));
    }
    Ok(())
}

/// A call of FileCheck, and the directives that it is to get.
struct Call<'a> {
    prefixes: &'a [String],
    sections: Sections,
}

/// The directives of one prefix in one part of the file.
#[derive(Default)]
struct Existing {
    generated: Vec<usize>,
    has_handwritten: bool,
}

fn existing<'a>(lines: &[&str], part: &Part, calls: &[Call<'a>], is_from_llvm: bool) -> IndexMap<&'a str, Existing> {
    let mut by_prefix = IndexMap::new();
    for call in calls {
        let locate = |line: usize| Some(Located { line, directive: Directive::find(lines[line], call.prefixes)? });
        let all: Vec<Located<'_>> = part.lines.clone().filter_map(locate).collect();
        for prefix in call.prefixes {
            let own: Vec<Located<'_>> = all.iter().filter(|found| found.directive.prefix == prefix).copied().collect();
            let current = call.sections.get(&part.subject).map_or(&[][..], Vec::as_slice);
            let generated = match part.subject {
                Subject::Messages => outline::generated_for_messages(lines, part.anchor, &own, current),
                Subject::Function(_) => outline::generated_for_function(lines, &own, is_from_llvm),
            };
            by_prefix.insert(prefix.as_str(), Existing { has_handwritten: generated.len() < own.len(), generated });
        }
    }
    by_prefix
}

/// Takes from a call the subjects that have only a person's checks. Those ahead of the functions may be about any.
fn leave_handwritten(
    call: &mut Call<'_>,
    parts: &[Part],
    existing: &[IndexMap<&str, Existing>],
    notes: &mut IndexSet<String>,
) {
    let prefixes = call.prefixes;
    let own = |part: usize| prefixes.iter().map(move |prefix| &existing[part][prefix.as_str()]);
    let has_generated = |part: usize| own(part).any(|found| !found.generated.is_empty());
    let has_handwritten = |part: usize| own(part).any(|found| found.has_handwritten);
    if has_handwritten(0) && !(0..parts.len()).any(has_generated) {
        call.sections.clear();
        notes.insert(format!("the checks of `{}` were written by hand, and are left alone", prefixes.join(",")));
    }
    for (index, part) in parts.iter().enumerate() {
        if has_handwritten(index)
            && !has_generated(index)
            && call.sections.swap_remove(&part.subject).is_some()
            && let Subject::Function(name) = &part.subject
        {
            notes.insert(format!("the checks on `{name}` were written by hand, and are left alone"));
        }
    }
}

/// The directives on a subject, by prefix. Each call uses its first prefix that all calls with that prefix agree on.
fn share_prefixes<'a>(subject: &Subject, calls: &'a [Call<'_>]) -> Result<IndexMap<&'a str, &'a [String]>, TestError> {
    let mut chosen: IndexMap<&str, &[String]> = IndexMap::new();
    for call in calls {
        let Some(own) = call.sections.get(subject) else { continue };
        if call.prefixes.iter().any(|prefix| chosen.contains_key(prefix.as_str())) {
            continue;
        }
        let is_agreed = |prefix: &&String| {
            calls.iter().all(|other| !other.prefixes.contains(prefix) || other.sections.get(subject) == Some(own))
        };
        let Some(prefix) = call.prefixes.iter().find(is_agreed) else {
            return Err(TestError::Failed(format!(
                "RUN lines with the prefix `{}` give different output; give each a prefix of its own",
                call.prefixes[0]
            )));
        };
        chosen.insert(prefix, own);
    }
    Ok(chosen)
}

/// The file being rewritten: what stands in the place of each of its lines.
struct Draft {
    lines: Vec<Vec<String>>,
}

impl Draft {
    /// Puts the new lines where the old ones are, so that a person's lines among them keep their neighbours.
    fn replace(&mut self, old: &[usize], new: &mut impl Iterator<Item = String>) {
        for line in old {
            self.lines[*line].splice(..1, new.next());
        }
        if let Some(last) = old.last() {
            let placed = self.lines[*last].len().min(1);
            self.lines[*last].splice(placed..placed, new);
        }
    }
}

fn rewrite(text: &str, samples: &[Sample], notes: &mut IndexSet<String>) -> Result<String, TestError> {
    let lines: Vec<&str> = text.lines().collect();
    let parts = outline::parts(&lines);
    let naming = Naming::of(text);
    let mut calls: Vec<Call<'_>> = samples
        .iter()
        .map(|sample| Call {
            prefixes: &sample.invocation.prefixes,
            sections: generate::sections(&sample.output, naming),
        })
        .collect();
    let is_from_llvm = outline::is_from_llvm_script(&lines);
    let existing: Vec<_> = parts.iter().map(|part| existing(&lines, part, &calls, is_from_llvm)).collect();
    calls.iter_mut().for_each(|call| leave_handwritten(call, &parts, &existing, notes));

    let mut draft = Draft { lines: lines.iter().map(|line| vec![(*line).to_owned()]).collect() };
    for (part, existing) in parts.iter().zip(&existing) {
        let chosen = share_prefixes(&part.subject, &calls)?;
        let markers = outline::markers(&lines).filter(|_| part.subject == Subject::Messages);
        let needs_markers = part.subject == Subject::Messages && markers.is_none();
        let mut added = Vec::new();
        for (prefix, Existing { generated, .. }) in existing {
            let directives = chosen.get(prefix).copied().unwrap_or_default();
            let leader = if generate::is_on_mir(directives) { &part.mir_leader } else { &part.leader };
            let mut new = directives.iter().map(|directive| format!("{leader}{prefix}{directive}"));
            if needs_markers {
                draft.replace(generated, &mut std::iter::empty());
            } else {
                draft.replace(generated, &mut new);
            }
            added.extend(new);
        }
        if needs_markers && !added.is_empty() {
            added.insert(0, format!("{}{}", part.leader, outline::BEGIN));
            added.push(format!("{}{}", part.leader, outline::END));
        }
        draft.lines[markers.map_or(part.anchor, |between| between.end - 1)].extend(added);
    }
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let blessed = draft.lines.concat();
    Ok(if blessed == lines { text.to_owned() } else { blessed.join(newline) + newline })
}
