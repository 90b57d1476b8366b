//! A three-way merge: by lines, and by words where both sides changed the same lines.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, Hunk, InternedInput};

/// Both sides changed the same words, in different ways.
#[derive(Debug, PartialEq, Eq)]
pub struct Conflict {
    /// In the caller's own text, from 1.
    pub line: u32,
}

/// A stretch of the base, and what each side has in its place.
struct Versions<'a> {
    base: &'a [&'a str],
    own: &'a [&'a str],
    theirs: &'a [&'a str],
    /// Where `own` starts among its side's tokens.
    own_start: usize,
}

/// One side's tokens, read in step with the base's.
struct Side<'a> {
    tokens: &'a [&'a str],
    hunks: std::iter::Peekable<std::vec::IntoIter<Hunk>>,
    /// Where the last hunk that was taken ends, in the base and here.
    ends: (u32, u32),
}

impl<'a> Side<'a> {
    fn new(base: &[&str], tokens: &'a [&'a str]) -> Side<'a> {
        let hunks: Vec<Hunk> = diff(base, tokens).hunks().collect();
        Side { tokens, hunks: hunks.into_iter().peekable(), ends: (0, 0) }
    }

    /// An insertion sorts before a change that starts at the same place.
    fn next_change(&mut self) -> Option<(u32, u32)> {
        self.hunks.peek().map(|hunk| (hunk.before.start, hunk.before.end))
    }

    /// Takes the next hunk if it overlaps `stretch`, which grows to hold it.
    fn take(&mut self, stretch: &mut Range<u32>) -> bool {
        let overlaps = |hunk: &Hunk| hunk.before.start < stretch.end || hunk.before == *stretch;
        let Some(hunk) = self.hunks.next_if(overlaps) else { return false };
        stretch.end = stretch.end.max(hunk.before.end);
        self.ends = (hunk.before.end, hunk.after.end);
        true
    }

    fn position(&self, in_base: u32) -> usize {
        (in_base - self.ends.0 + self.ends.1) as usize
    }
}

fn diff(before: &[&str], after: &[&str]) -> Diff {
    let mut input: InternedInput<&str> = InternedInput::default();
    input.update_before(before.iter().copied());
    input.update_after(after.iter().copied());
    Diff::compute(Algorithm::Histogram, &input)
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Names and numbers, and each letter between them.
fn words(text: &str) -> Vec<&str> {
    let is_separator = |letter: char| !letter.is_alphanumeric() && letter != '_';
    text.split_inclusive(is_separator)
        .flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(is_separator).len())))
        .filter(|word| !word.is_empty())
        .collect()
}

/// Makes every line end alike, as a copy may have passed through Windows.
fn with_line_feeds(text: &str) -> String {
    text.lines().flat_map(|line| [line, "\n"]).collect()
}

/// How many words must go or come to make `edited` of `base`.
pub fn distance(base: &str, edited: &str) -> u32 {
    let changes: Diff = diff(&words(&with_line_feeds(base)), &words(&with_line_feeds(edited)));
    changes.count_additions() + changes.count_removals()
}

/// `base` with the changes of both `own` and `theirs`. Where both add lines at one place, those of `own` come first.
pub fn merge(base: &str, own: &str, theirs: &str) -> Result<String, Conflict> {
    let [base, own, theirs] = [base, own, theirs].map(with_line_feeds);
    merge_tokens(&lines(&base), &lines(&own), &lines(&theirs), |by_lines| {
        let [base, own, theirs] = [by_lines.base, by_lines.own, by_lines.theirs].map(<[&str]>::concat);
        if base.is_empty() {
            return Ok(own + &theirs);
        }
        let own: Vec<&str> = words(&own);
        merge_tokens(&words(&base), &own, &words(&theirs), |by_words| {
            let lines_before = own[..by_words.own_start].iter().filter(|word| **word == "\n").count();
            Err(Conflict { line: (by_lines.own_start + lines_before + 1) as u32 })
        })
    })
}

fn merge_tokens(
    base: &[&str],
    own: &[&str],
    theirs: &[&str],
    resolve: impl Fn(Versions<'_>) -> Result<String, Conflict>,
) -> Result<String, Conflict> {
    let (mut own, mut theirs) = (Side::new(base, own), Side::new(base, theirs));
    let (mut merged, mut done) = (String::new(), 0);
    while let Some((start, end)) = own.next_change().into_iter().chain(theirs.next_change()).min() {
        let (own_start, their_start) = (own.position(start), theirs.position(start));
        let mut stretch: Range<u32> = start..end;
        while own.take(&mut stretch) || theirs.take(&mut stretch) {}
        let versions = Versions {
            base: &base[start as usize..stretch.end as usize],
            own: &own.tokens[own_start..own.position(stretch.end)],
            theirs: &theirs.tokens[their_start..theirs.position(stretch.end)],
            own_start,
        };
        merged += &base[done..start as usize].concat();
        merged += &if versions.own == versions.base || versions.own == versions.theirs {
            versions.theirs.concat()
        } else if versions.theirs == versions.base {
            versions.own.concat()
        } else {
            resolve(versions)?
        };
        done = stretch.end as usize;
    }
    Ok(merged + &base[done..].concat())
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn the_changes_of_both_sides_are_kept() {
        let base = "a\nf(1, 2)\nc\n";
        for (own, theirs, merged) in [
            ("A\nf(1, 2)\nc\n", "a\ng\nc\n", "A\ng\nc\n"),
            ("a\nf(1, 2)\nc\nown", "a\nf(1, 2)\nc\nnew\n", "a\nf(1, 2)\nc\nown\nnew\n"),
            ("a\r\nf(7, 2)\r\nc\r\n", "a\nf(1, 2, 3)\nC\n", "a\nf(7, 2, 3)\nC\n"),
            ("a\nown\nf(1, 2)\nc\n", "a\nc\n", "a\nown\nc\n"),
            ("a\nf(1, 2)\nown\nc\n", "a\ng\nc\n", "a\ng\nown\nc\n"),
            ("a\ng\nc\n", "a\ng\nc\nd\n", "a\ng\nc\nd\n"),
        ] {
            assert_eq!(merge(base, own, theirs).as_deref(), Ok(merged));
        }
    }

    #[test]
    fn two_changes_to_one_word_are_a_conflict_on_its_line() {
        let base = "a\nf(1,\n  2)\n";
        assert_eq!(merge(base, "own\na\nf(0,\n  3)\n", "a\ng(1,\n  4)\n"), Err(Conflict { line: 4 }));
        assert_eq!(merge(base, "a\nf(0,\n  2)\n", "a\n"), Err(Conflict { line: 2 }));
    }
}
