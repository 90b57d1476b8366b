//! FileCheck's command line, and the directives that it finds in a file.

use std::path::PathBuf;

use indexmap::IndexMap;

#[derive(Clone, Debug, Default)]
pub struct Invocation {
    pub file: PathBuf,
    pub input: Option<PathBuf>,
    pub prefixes: Vec<String>,
    pub variables: IndexMap<String, String>,
    pub forbidden: Vec<String>,
    pub allows_empty: bool,
    pub allows_unused_prefixes: bool,
}

impl Invocation {
    /// Fails on a flag that is not understood.
    pub fn parse(words: &[String]) -> Result<Invocation, String> {
        let (mut invocation, mut words): (Invocation, std::slice::Iter<'_, String>) =
            (Invocation::default(), words[1..].iter());
        while let Some(word) = words.next() {
            let (flag, attached): (&str, Option<&str>) =
                word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            let mut value = || attached.or_else(|| words.next().map(String::as_str)).unwrap_or_default();
            match flag.trim_start_matches('-') {
                _ if !word.starts_with('-') => invocation.file = word.into(),
                "check-prefix" | "check-prefixes" => invocation.prefixes.extend(value().split(',').map(str::to_owned)),
                "input-file" => invocation.input = Some(value().into()),
                "implicit-check-not" => invocation.forbidden.push(value().to_owned()),
                "allow-empty" => invocation.allows_empty = true,
                "allow-unused-prefixes" => invocation.allows_unused_prefixes = attached != Some("false"),
                _ if flag.starts_with("-D") => {
                    _ = invocation.variables.insert(flag[2..].to_owned(), attached.unwrap_or_default().to_owned())
                }
                _ => return Err(format!("FileCheck's `{flag}` is not supported")),
            }
        }
        if invocation.prefixes.is_empty() {
            invocation.prefixes.push("CHECK".to_owned());
        }
        Ok(invocation)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Next,
    Same,
    Not,
    Dag,
    Label,
    Empty,
    Count(usize),
}

#[derive(Clone, Debug)]
pub struct Directive<'a> {
    pub line: usize,
    pub prefix: &'a str,
    pub kind: Kind,
    pub pattern: &'a str,
}

fn kind_of(suffix: &str) -> Option<Kind> {
    let named: [(&str, Kind); 7] = [
        ("", Kind::Plain),
        ("-NEXT", Kind::Next),
        ("-SAME", Kind::Same),
        ("-NOT", Kind::Not),
        ("-DAG", Kind::Dag),
        ("-LABEL", Kind::Label),
        ("-EMPTY", Kind::Empty),
    ];
    named
        .into_iter()
        .find(|pair| pair.0 == suffix)
        .map(|pair| pair.1)
        .or_else(|| suffix.strip_prefix("-COUNT-")?.parse().ok().map(Kind::Count))
}

/// The directive on a line. `COM:` and `RUN:` hide what follows them.
pub fn directive<'a>(line: usize, text: &'a str, prefixes: &[String]) -> Option<Directive<'a>> {
    let is_word = |letter: char| -> bool { letter.is_ascii_alphanumeric() || letter == '-' || letter == '_' };
    for (colon, _) in text.match_indices(':') {
        let word: &str = text[..colon].rsplit(|letter| !is_word(letter)).next()?;
        if word == "COM" || word == "RUN" {
            return None;
        }
        let found = prefixes
            .iter()
            .filter_map(|prefix| Some((prefix.len(), kind_of(word.strip_prefix(prefix.as_str())?)?)))
            .max_by_key(|pair| pair.0);
        if let Some((length, kind)) = found {
            return Some(Directive { line, prefix: &word[..length], kind, pattern: text[colon + 1..].trim() });
        }
    }
    None
}
