//! `# RUN:` lines, as pipelines of the few commands that need no shell.

use std::path::{Path, PathBuf};

/// Where a stream goes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Sink {
    #[default]
    Usual,
    /// Standard error joins standard output.
    Merged,
    File(PathBuf),
}

#[derive(Clone, Debug, Default)]
pub struct Call {
    /// With the program first.
    pub words: Vec<String>,
    /// It must fail, as after `not`.
    pub is_negated: bool,
    pub input: Option<PathBuf>,
    pub out: Sink,
    pub err: Sink,
}

#[derive(Clone, Debug)]
pub struct RunLine {
    pub line: usize,
    /// The calls, or why they cannot be honoured.
    pub pipeline: Result<Vec<Call>, String>,
}

/// A word, and whether any of it was quoted.
fn split_words(text: &str) -> Result<Vec<(String, bool)>, String> {
    let mut words: Vec<(String, bool)> = Vec::new();
    let (mut word, mut quote): (Option<(String, bool)>, Option<char>) = (None, None);
    for letter in text.chars() {
        match (letter, quote) {
            (_, Some(open)) if letter == open => quote = None,
            ('\'' | '"', None) => (quote, word.get_or_insert_default().1) = (Some(letter), true),
            (' ' | '\t', None) => words.extend(word.take()),
            ('|', None) => words.extend(word.take().into_iter().chain([("|".to_owned(), false)])),
            (';' | '`' | '$' | '(' | ')' | '\\', None) => return Err(format!("`{letter}` needs a shell")),
            _ => word.get_or_insert_default().0.push(letter),
        }
    }
    if quote.is_some() {
        Err("a quote is never closed".to_owned())
    } else {
        Ok(words.into_iter().chain(word).collect())
    }
}

fn substitute(word: &str, file: &Path, scratch: &Path) -> String {
    let directory: &Path = file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let value = |letter: char| {
        [('s', file), ('S', directory), ('p', directory), ('t', scratch)].into_iter().find(|pair| pair.0 == letter)
    };
    let mut parts: std::str::Split<'_, char> = word.split('%');
    let first: String = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |done, part| match part.chars().next().and_then(value) {
        Some((_, path)) => format!("{done}{}{}", path.display(), &part[1..]),
        None => format!("{done}%{part}"),
    })
}

/// A test may write only to its own scratch files.
pub fn is_writable(path: &Path, scratch: &Path) -> bool {
    ["-", "/dev/null"].iter().any(|harmless| path == Path::new(harmless))
        || (path.parent() == scratch.parent() && path.file_name().is_some())
}

fn parse_call(words: &[(String, bool)], file: &Path, scratch: &Path) -> Result<Call, String> {
    let (mut call, mut words): (Call, std::slice::Iter<'_, (String, bool)>) = (Call::default(), words.iter());
    while let Some((word, is_quoted)) = words.next() {
        let redirection: Option<&str> = ["2>", ">", "<"].into_iter().find(|sign| word.starts_with(sign) && !is_quoted);
        match (word.as_str(), redirection) {
            ("not", _) if call.words.is_empty() => call.is_negated = true,
            ("2>&1", _) => call.err = Sink::Merged,
            (_, Some(sign)) => {
                let target: &str = Some(&word[sign.len()..])
                    .filter(|rest| !rest.is_empty())
                    .or_else(|| words.next().map(|next| next.0.as_str()))
                    .unwrap_or_default();
                let path: PathBuf = substitute(target, file, scratch).into();
                match sign {
                    "<" => call.input = Some(path),
                    _ if !is_writable(&path, scratch) => {
                        return Err(format!("it writes to `{target}`, and not to `%t`"));
                    }
                    ">" => call.out = Sink::File(path),
                    _ => call.err = Sink::File(path),
                }
            }
            _ if word.contains('&') && !is_quoted => return Err(format!("`{word}` needs a shell")),
            _ => call.words.push(substitute(word, file, scratch)),
        }
    }
    match call.words.first().map(String::as_str) {
        Some("llc" | "wavesel" | "FileCheck") => Ok(call),
        other => Err(format!("`{}` is none of `llc`, `wavesel` and `FileCheck`", other.unwrap_or_default())),
    }
}

/// `scratch` stands for `%t`.
pub fn run_lines(text: &str, file: &Path, scratch: &Path) -> Vec<RunLine> {
    let is_comment = |before: &str| -> bool {
        before.trim_start_matches('\u{feff}').trim().chars().all(|letter| "#;/".contains(letter))
    };
    let mut commands: Vec<(usize, String)> = Vec::new();
    for (line, command) in (1..)
        .zip(text.lines())
        .filter_map(|(line, text)| Some((line, text.split_once("RUN:").filter(|pair| is_comment(pair.0))?.1.trim())))
    {
        match commands.last_mut().filter(|last| last.1.ends_with('\\')) {
            Some((_, start)) => *start = format!("{} {command}", start.trim_end_matches('\\')),
            None => commands.push((line, command.to_owned())),
        }
    }
    let parse = |command: &str| {
        split_words(command)?
            .split(|word| word.0 == "|" && !word.1)
            .map(|words| parse_call(words, file, scratch))
            .collect()
    };
    commands.into_iter().map(|(line, command)| RunLine { line, pipeline: parse(&command) }).collect()
}
