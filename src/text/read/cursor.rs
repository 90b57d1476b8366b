//! The tokens of one line of a function's body.

use crate::primitives::Ty;
use crate::text::yaml::{Read, slip};

/// The rest of a line, which never starts with a blank.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    pub rest: &'a str,
}

const IS_NAME: [bool; 256] = {
    let (mut table, mut byte): ([bool; 256], u8) = ([false; 256], 0);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'$');
        byte += 1;
    }
    table
};

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str) -> Cursor<'a> {
        let mut cursor: Cursor<'a> = Cursor { rest: line.trim_ascii_end() };
        cursor.advance(0);
        cursor
    }

    /// Takes `length` bytes, and the blanks and comment after them.
    #[inline]
    pub fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest): (&str, &str) = self.rest.split_at(length);
        self.rest = rest.trim_ascii_start();
        if self.peek() == b';' {
            self.rest = &self.rest[..0];
        }
        taken
    }

    /// The next byte, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.rest.as_bytes().first().copied().unwrap_or(0)
    }

    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let is_next: bool = self.rest.starts_with(token);
        if is_next {
            self.advance(token.len());
        }
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Read<'a, ()> {
        if self.eat(token) { Ok(()) } else { self.slip(format!("expected `{token}`")) }
    }

    pub fn slip<T>(&self, cause: impl Into<String>) -> Read<'a, T> {
        slip(self.rest, cause)
    }

    #[inline]
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        self.advance(self.rest.bytes().position(|byte| !wanted(byte)).unwrap_or(self.rest.len()))
    }

    /// A keyword, an opcode or the name of a symbol.
    #[inline]
    pub fn word(&mut self) -> &'a str {
        self.take_while(|byte| IS_NAME[usize::from(byte)])
    }

    /// The name of a register, which a `.` ends.
    #[inline]
    pub fn register_name(&mut self) -> &'a str {
        self.take_while(|byte| IS_NAME[usize::from(byte)] && byte != b'.')
    }

    pub fn peek_word(&self) -> &'a str {
        { *self }.word()
    }

    pub fn number<T: TryFrom<i128>>(&mut self) -> Read<'a, T> {
        let at: &str = self.rest;
        let text: &str = self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let value: Option<i128> =
            text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| i128::from_str_radix(hex, 16)).ok();
        match value.map(T::try_from) {
            Some(Ok(value)) => Ok(value),
            Some(Err(_)) => slip(at, "this number is out of range"),
            None => slip(at, "expected a number"),
        }
    }

    /// An optional `+ 4` or `- 4`.
    pub fn offset(&mut self) -> Read<'a, i64> {
        match () {
            () if self.eat("+") => self.number(),
            () if self.eat("-") => self.number().map(|value: i64| value.wrapping_neg()),
            () => Ok(0),
        }
    }

    /// The text up to the first of `ends` that is outside quotes, brackets and comments, or to a closing bracket.
    pub fn balanced(&mut self, ends: &[u8]) -> Read<'a, &'a str> {
        let bytes: &[u8] = self.rest.as_bytes();
        let (mut index, mut depth): (usize, u32) = (0, 0);
        while let Some(&byte) = bytes.get(index) {
            let closer: &str = match byte {
                b'"' => "\"",
                b'`' => "`",
                b'/' if bytes.get(index + 1) == Some(&b'*') => "*/",
                _ => "",
            };
            match byte {
                _ if !closer.is_empty() => match self.rest[index + 1..].find(closer) {
                    Some(length) => index += length + closer.len(),
                    None => return slip(&self.rest[index..], format!("expected a closing {closer}")),
                },
                b'(' | b'<' | b'{' | b'[' => depth += 1,
                b')' | b'>' | b'}' | b']' if depth > 0 => depth -= 1,
                b')' | b';' if depth == 0 => break,
                _ if depth == 0 && ends.contains(&byte) => break,
                _ => {}
            }
            index += 1;
        }
        if depth > 0 { self.slip("a bracket here is never closed") } else { Ok(self.advance(index).trim_ascii_end()) }
    }

    pub fn ty(&mut self) -> Read<'a, Ty> {
        let at: &str = self.rest;
        if !self.eat("<") {
            return self.element_type();
        }
        let lanes: u32 = self
            .take_while(|byte| byte.is_ascii_digit())
            .parse()
            .or_else(|_| slip(at, "expected a type such as `<2 x s16>`"))?;
        self.expect("x")?;
        let element: Ty = self.element_type()?;
        self.expect(">")?;
        if !(2..=Ty::MAX_LANES).contains(&lanes) || lanes * element.bits() > Ty::MAX_BITS {
            return slip(
                at,
                format!("a vector has 2 to {} elements, and at most {} bits", Ty::MAX_LANES, Ty::MAX_BITS),
            );
        }
        Ok(element.times(lanes))
    }

    /// Also reads `i32`, `f32` and `bf16`, as LLVM spells scalars after version 22.
    fn element_type(&mut self) -> Read<'a, Ty> {
        let at: &str = self.rest;
        let prefix: usize = 1 + usize::from(at.starts_with("bf"));
        let word: &str = self.take_while(|byte| byte.is_ascii_alphanumeric());
        match (word.get(..prefix), word.get(prefix..).and_then(|digits| digits.parse::<u32>().ok())) {
            (Some("s" | "i" | "f" | "bf"), Some(bits @ 1..=Ty::MAX_BITS)) => Ok(Ty::scalar(bits)),
            (Some("s" | "i"), Some(_)) => slip(at, format!("a scalar has 1 to {} bits", Ty::MAX_BITS)),
            (Some("p"), Some(space @ 0..=Ty::MAX_SPACE)) => Ok(Ty::pointer(space)),
            (Some("p"), Some(_)) => slip(at, format!("address spaces go up to {}", Ty::MAX_SPACE)),
            _ => slip(at, "expected a type such as `s32`, `p1` or `<2 x s16>`"),
        }
    }
}
