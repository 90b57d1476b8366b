//! Seeded choices, and random slips in a text.

/// How many cases a seeded test runs: `quick`, unless `WAVESEL_CASES` asks for a long run.
pub fn cases(quick: u64) -> u64 {
    std::env::var("WAVESEL_CASES").map_or(quick, |count| count.parse().unwrap())
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.bits() as usize % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

#[rustfmt::skip]
const SPLINTERS: &[&str] = &[
    "", " ", "\n", ",", "(", ")", "<", ">", "[", "]", "{", "}", ":", ";", "\"", "'", "%", "$", "-", "0", "1", "-1", "33", "4294967296",
    "99999999999999999999", "é", "\t", "---\n", "...\n", "s1", "s64", "p3", "<3 x s16>", "vcc", "sgpr", "%0", "%bb.0", "$exec", "undef",
    "G_PHI", "G_TRUNC", "G_UNMERGE_VALUES", "G_LOAD", "COPY", "implicit", "::", "{{", "[[", "]]", "?", "#",
];

pub fn mutate(text: &str, random: &mut Random) -> String {
    let mut pieces: Vec<&str> = text
        .split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.floor_char_boundary(piece.len() - 1))))
        .filter(|piece| !piece.is_empty())
        .collect();
    for _ in 0..1 + random.below(2) {
        let (at, other) = (random.below(pieces.len()), random.below(pieces.len()));
        let is_alike = |piece: &&str| {
            piece
                .bytes()
                .next()
                .map(|first| (first.is_ascii_digit(), first.is_ascii_uppercase(), first.is_ascii_lowercase()))
                == pieces[at]
                    .bytes()
                    .next()
                    .map(|first| (first.is_ascii_digit(), first.is_ascii_uppercase(), first.is_ascii_lowercase()))
        };
        match random.below(8) {
            0 => pieces.insert(at, random.pick(SPLINTERS)),
            1 => pieces[at] = random.pick(SPLINTERS),
            2 => _ = pieces.drain(at..(at + random.below(12)).min(pieces.len() - 1)),
            // A word of the same sort keeps the text readable, so the later stages see it too.
            _ => pieces[at] = pieces[other..].iter().copied().find(is_alike).unwrap_or(""),
        }
    }
    pieces.concat()
}
