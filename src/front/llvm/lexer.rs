//! The tokens of LLVM IR. They are ranges of the input, and the lexer is a small value that can be copied to look ahead.

use std::borrow::Cow;
use std::str::FromStr;

use super::{Fault, Parsed};
use crate::mir::module::unescape;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// A keyword or a type, such as `add` or `i32`.
    Word,
    /// Whatever starts with a digit or a sign.
    Number,
    /// With its quotes.
    String,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `!name` or `!7`
    Metadata,
    /// `#0` or `#dbg_value`
    Hash,
    /// `$name` or `^0`
    OtherName,
    /// `name:`
    Label,
    /// Any other byte, such as a comma or a bracket.
    Mark(u8),
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexer<'a> {
    text: &'a str,
    pub token: Token,
    /// Where the token starts.
    pub at: usize,
    end: usize,
    /// The token's line. Only `advance` keeps it right; what skips text does not.
    pub line: u32,
}

const IS_IN_NAME: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    /// A lexer on the first token of `text` from `start` on.
    pub fn new(text: &'a str, start: usize, line: u32) -> Lexer<'a> {
        let mut lexer = Lexer { text, token: Token::End, at: start, end: start, line };
        lexer.advance();
        lexer
    }

    pub fn moved_to(&self, start: usize) -> Lexer<'a> {
        Lexer::new(self.text, start, self.line)
    }

    /// Most tokens are words, values and marks that follow at most one space.
    pub fn advance(&mut self) {
        let bytes = self.text.as_bytes();
        let at = self.end + usize::from(bytes.get(self.end) == Some(&b' '));
        (self.token, self.end) = match bytes.get(at..) {
            Some(&[mark @ (b',' | b'=' | b'(' | b')' | b'<' | b'>' | b'[' | b']'), ..]) => (Token::Mark(mark), at + 1),
            Some([b'a'..=b'z', ..]) => self.maybe_label(Token::Word, self.name_end(at + 1)),
            Some(&[b'%', first, ..]) if IS_IN_NAME[usize::from(first)] => (Token::Local, self.name_end(at + 2)),
            _ => return self.advance_to_any(),
        };
        self.at = at;
    }

    #[inline(never)]
    fn advance_to_any(&mut self) {
        let bytes = self.text.as_bytes();
        let mut at = self.end;
        let first = loop {
            match bytes.get(at) {
                Some(b' ' | b'\t' | b'\r') => at += 1,
                Some(b'\n') => (at, self.line) = (at + 1, self.line + 1),
                Some(b';') => at = self.line_end(at),
                Some(b'/') if let Some(end) = self.block_comment_end(at) => {
                    if end > bytes.len() {
                        return (self.token, self.at, self.end) = (Token::Mark(b'/'), at, bytes.len());
                    }
                    at = self.counting_lines(at, end);
                }
                Some(first) => break *first,
                None => return (self.token, self.at, self.end) = (Token::End, at, at),
            }
        };
        self.at = at;
        (self.token, self.end) = match first {
            b'%' => self.name(Token::Local),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => self.maybe_label(Token::Word, self.name_end(at)),
            b'0'..=b'9' | b'-' | b'+' => self.maybe_label(Token::Number, self.number_end(at)),
            b'@' => self.name(Token::Global),
            b'!' if bytes.get(at + 1) != Some(&b'"') => self.name(Token::Metadata),
            b'#' => self.name(Token::Hash),
            b'$' | b'^' => match self.name(Token::OtherName) {
                (_, end) if first == b'$' => self.maybe_label(Token::OtherName, end),
                name => name,
            },
            b'"' if let Some(end) = self.string_end(at) => {
                self.counting_lines(at, end);
                self.maybe_label(Token::String, end)
            }
            _ => (Token::Mark(first), self.text.ceil_char_boundary(at + 1)),
        };
    }

    #[inline]
    fn name_end(&self, start: usize) -> usize {
        let rest = &self.text.as_bytes()[start..];
        start + rest.iter().position(|byte| !IS_IN_NAME[usize::from(*byte)]).unwrap_or(rest.len())
    }

    fn number_end(&self, start: usize) -> usize {
        let end = self.name_end(start + 1);
        let has_exponent = matches!(self.text.as_bytes()[end - 1..], [b'e' | b'E' | b'p' | b'P', b'+', ..]);
        if has_exponent { self.name_end(end + 1) } else { end }
    }

    /// The name after a sigil. A sigil without one is a mark.
    #[inline]
    fn name(&self, token: Token) -> (Token, usize) {
        match self.name_end(self.at + 1) {
            end if end > self.at + 1 => (token, end),
            end if let Some(end) = self.string_end(end) => (token, end),
            end => (Token::Mark(self.text.as_bytes()[self.at]), end),
        }
    }

    #[inline]
    fn maybe_label(&self, token: Token, end: usize) -> (Token, usize) {
        if self.text.as_bytes().get(end) == Some(&b':') { (Token::Label, end + 1) } else { (token, end) }
    }

    fn string_end(&self, quote: usize) -> Option<usize> {
        let inside = self.text.as_bytes()[quote..].strip_prefix(b"\"")?;
        Some(quote + memchr::memchr(b'"', inside)? + 2)
    }

    fn line_end(&self, at: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[at..]).map_or(self.text.len(), |length| at + length)
    }

    /// For a `/* */` that starts here. One that is never closed ends past the text.
    fn block_comment_end(&self, at: usize) -> Option<usize> {
        let inside = self.text[at..].strip_prefix("/*")?;
        Some(inside.find("*/").map_or(self.text.len() + 1, |length| at + length + 4))
    }

    #[cold]
    fn counting_lines(&mut self, start: usize, end: usize) -> usize {
        self.line += memchr::memchr_iter(b'\n', &self.text.as_bytes()[start..end]).count() as u32;
        end
    }

    /// The token's text.
    #[inline]
    pub fn text(&self) -> &'a str {
        &self.text[self.at..self.end]
    }

    /// Whether the whole text has these bytes anywhere.
    pub fn mentions(&self, part: &str) -> bool {
        memchr::memmem::find(self.text.as_bytes(), part.as_bytes()).is_some()
    }

    /// The text from `start` up to the token.
    pub fn text_before(&self, start: usize) -> &'a str {
        &self.text[start..self.at]
    }

    /// The same without the spaces at its end.
    pub fn text_since(&self, start: usize) -> &'a str {
        self.text_before(start).trim_ascii_end()
    }

    /// The token's text if it is a word, or else nothing.
    #[inline]
    pub fn word(&self) -> &'a str {
        if self.token == Token::Word { self.text() } else { "" }
    }

    /// Gives the token's text, and moves on.
    #[inline]
    pub fn take(&mut self) -> &'a str {
        let text = self.text();
        self.advance();
        text
    }

    /// Moves past a keyword, and reads what follows it.
    pub fn take_and<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.advance();
        read(self)
    }

    /// The lexer one token further.
    pub fn ahead(mut self) -> Lexer<'a> {
        self.advance();
        self
    }

    #[inline]
    pub fn sees(&self, mark: u8) -> bool {
        self.token == Token::Mark(mark)
    }

    #[inline]
    pub fn eat(&mut self, mark: u8) -> bool {
        let is_there = self.sees(mark);
        if is_there {
            self.advance();
        }
        is_there
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let is_there =
            self.token == Token::Word && self.text.as_bytes().get(self.at..self.end) == Some(word.as_bytes());
        if is_there {
            self.advance();
        }
        is_there
    }

    /// Eats a word that `known` has, and gives its value.
    pub fn eat_among<T: Copy>(&mut self, known: &[(&str, T)]) -> Option<T> {
        let word = self.word();
        let (_, value) = known.iter().find(|(keyword, _)| *keyword == word)?;
        self.advance();
        Some(*value)
    }

    /// Eats a comma, unless what follows it is an attachment such as `!dbg`.
    #[inline]
    pub fn eat_operand_comma(&mut self) -> bool {
        if !self.sees(b',') {
            return false;
        }
        let ahead = self.ahead();
        if ahead.token != Token::Metadata {
            *self = ahead;
        }
        ahead.token != Token::Metadata
    }

    #[inline]
    pub fn expect(&mut self, mark: u8) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { self.expected_mark(mark) }
    }

    #[cold]
    fn expected_mark(&self, mark: u8) -> Parsed<()> {
        self.expected(&format!("`{}`", char::from(mark)))
    }

    #[inline]
    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected_word(word) }
    }

    #[cold]
    fn expected_word(&self, word: &str) -> Parsed<()> {
        self.expected(&format!("`{word}`"))
    }

    #[cold]
    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        const SHOWN: usize = 40;
        let found = match self.token {
            Token::End => "the end of the text".to_owned(),
            _ if self.text().starts_with("/*") => "a comment that never ends".to_owned(),
            Token::Mark(b'"') => "a string that never ends".to_owned(),
            _ => format!("`{}`", self.text().chars().take(SHOWN).collect::<String>().escape_debug()),
        };
        Fault::malformed(self.at, format!("expected {what}, not {}", found.replace("\\\"", "\"")))
    }

    /// After the opening bracket or an item of a list: whether an item follows. It eats the comma or the `close`.
    pub fn has_item(&mut self, close: u8, is_first: bool) -> Parsed<bool> {
        match () {
            () if self.eat(close) => Ok(false),
            () if is_first || self.eat(b',') => Ok(true),
            () => self.expected(&format!("`,` or `{}`", char::from(close))),
        }
    }

    pub fn number<T: FromStr>(&mut self, what: &str) -> Parsed<T> {
        let Ok(value) = self.text().parse() else { return self.expected(what) };
        self.advance();
        Ok(value)
    }

    pub fn bytes(&mut self) -> Parsed<Cow<'a, [u8]>> {
        if self.token != Token::String {
            return self.expected("a string");
        }
        let quoted = self.take();
        Ok(unescape(&quoted[1..quoted.len() - 1]))
    }

    pub fn string(&mut self) -> Parsed<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).into_owned())
    }

    /// The number after an `align`, in bytes.
    pub fn alignment(&mut self) -> Parsed<u64> {
        let at = self.at;
        match self.number::<u64>("an alignment")? {
            align if align.is_power_of_two() && align <= 1 << 32 => Ok(align),
            _ => Fault::malformed(at, "an alignment is a power of two, up to 2^32"),
        }
    }

    /// Skips the token, and if it opens a bracket, everything up to the one that closes it.
    pub fn skip(&mut self) -> Parsed<()> {
        let bytes = self.text.as_bytes();
        let mut depth = u32::from(matches!(self.token, Token::Mark(b'(' | b'[' | b'{')));
        let mut at = self.end;
        while depth > 0 {
            match bytes.get(at) {
                Some(b'(' | b'[' | b'{') => depth += 1,
                Some(b')' | b']' | b'}') => depth -= 1,
                Some(b'\n') => self.line += 1,
                Some(b'"') => at = self.string_end(at).unwrap_or(bytes.len()) - 1,
                Some(b';') => at = self.line_end(at) - 1,
                Some(b'/') if let Some(end) = self.block_comment_end(at) => at = end - 1,
                Some(_) => {}
                None => return Fault::malformed(self.at, format!("this `{}` is never closed", self.text())),
            }
            at += 1;
        }
        self.end = at;
        self.advance();
        Ok(())
    }

    /// As `skip`, for a function's body: it looks only at braces, strings and comments.
    pub fn skip_body(&mut self) -> Parsed<()> {
        let bytes = self.text.as_bytes();
        let (mut at, mut depth, mut stop) = (self.end, 1_usize, 0);
        while depth > 0 {
            if stop < at {
                let found = bytes.get(at..).and_then(|rest| memchr::memchr3(b'}', b'"', b';', rest));
                let Some(length) = found else {
                    return Fault::malformed(self.at, "this function's body has no closing `}`");
                };
                stop = at + length;
            }
            let next = memchr::memchr2(b'{', b'/', &bytes[at..stop]).map_or(stop, |length| at + length);
            depth = depth + usize::from(bytes[next] == b'{') - usize::from(bytes[next] == b'}');
            at = match bytes[next] {
                b';' => self.line_end(next),
                b'"' if let Some(end) = self.string_end(next) => end,
                b'"' => return Fault::malformed(next, "this string never ends"),
                _ => self.block_comment_end(next).unwrap_or(next + 1),
            };
        }
        self.end = at;
        self.advance();
        Ok(())
    }
}
