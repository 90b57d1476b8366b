use std::fmt;

/// The register file that a physical register belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegFile {
    Sgpr,
    Vgpr,
    Agpr,
    Ttmp,
    /// A scalar register with a name of its own; the index is its row in `NAMED`.
    Named,
}

impl RegFile {
    pub(crate) const ALL: [RegFile; 5] = [RegFile::Sgpr, RegFile::Vgpr, RegFile::Agpr, RegFile::Ttmp, RegFile::Named];
}

/// A physical register: a run of 16-bit halves in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PhysReg {
    pub(crate) file: RegFile,
    pub(crate) halves: u8,
    /// In halves from the start of the file.
    pub(crate) start: u16,
}

const NUMBERED: [(RegFile, &str, u16); 4] = [
    (RegFile::Sgpr, "sgpr", 106),
    (RegFile::Vgpr, "vgpr", 1024),
    (RegFile::Agpr, "agpr", 256),
    (RegFile::Ttmp, "ttmp", 16),
];

/// Each name with its size in dwords. A pair's halves are `name_lo` and `name_hi`.
#[rustfmt::skip]
const NAMED: [(&str, u8); 27] = [
    ("noreg", 1), ("exec", 2), ("vcc", 2), ("scc", 1), ("m0", 1), ("mode", 1), ("flat_scr", 2), ("sp_reg", 1),
    ("fp_reg", 1), ("private_rsrc_reg", 4), ("sgpr_null", 1), ("sgpr_null64", 2), ("src_shared_base", 2),
    ("src_shared_limit", 2), ("src_private_base", 2), ("src_private_limit", 2), ("src_pops_exiting_wave_id", 1),
    ("src_flat_scratch_base", 2), ("src_vccz", 1), ("src_execz", 1), ("src_scc", 1), ("lds_direct", 1),
    ("xnack_mask", 2), ("tba", 2), ("tma", 2), ("pc_reg", 2), ("asynccnt", 1),
];
/// The halves that each named register may span.
const NAMED_STRIDE: u16 = 8;

impl PhysReg {
    pub(crate) const NONE: PhysReg = PhysReg::named(0);
    pub(crate) const EXEC: PhysReg = PhysReg::named(1);
    pub(crate) const VCC: PhysReg = PhysReg::named(2);
    pub(crate) const SCC: PhysReg = PhysReg::named(3);
    pub(crate) const M0: PhysReg = PhysReg::named(4);
    pub(crate) const MODE: PhysReg = PhysReg::named(5);
    pub(crate) const FLAT_SCRATCH: PhysReg = PhysReg::named(6);
    pub(crate) const NULL: PhysReg = PhysReg::named(10);
    pub(crate) const NULL64: PhysReg = PhysReg::named(11);
    /// These two stand in an entry function until frame lowering has chosen the registers.
    pub(crate) const STACK_POINTER: PhysReg = PhysReg::named(7);
    pub(crate) const SCRATCH_DESCRIPTOR: PhysReg = PhysReg::named(9);

    const fn named(row: usize) -> PhysReg {
        PhysReg { file: RegFile::Named, halves: NAMED[row].1 * 2, start: row as u16 * NAMED_STRIDE }
    }

    pub(crate) const fn new(file: RegFile, index: u32, dwords: u32) -> PhysReg {
        PhysReg { file, halves: dwords as u8 * 2, start: index as u16 * 2 }
    }

    /// The size of the register.
    pub fn bits(self) -> u32 {
        u32::from(self.halves) * 16
    }

    /// The number of its first dword within its file.
    pub(crate) fn index(self) -> u32 {
        u32::from(self.start / 2)
    }

    /// Whether it reads as zero, and drops what is written to it.
    pub(crate) fn is_null(self) -> bool {
        self.overlaps(PhysReg::NULL) || self.overlaps(PhysReg::NULL64)
    }

    pub(crate) fn is_per_lane(self) -> bool {
        matches!(self.file, RegFile::Vgpr | RegFile::Agpr)
    }

    /// The first `bits` of the register, such as `exec_lo` of `exec`.
    pub(crate) fn low(self, bits: u32) -> PhysReg {
        PhysReg { halves: (bits / 16) as u8, ..self }
    }

    /// One dword of the register, counted from its first.
    pub(crate) fn dword(self, index: u32) -> PhysReg {
        PhysReg { file: self.file, halves: 2, start: (self.index() + index) as u16 * 2 }
    }

    pub(crate) fn overlaps(self, other: PhysReg) -> bool {
        let end = |reg: PhysReg| -> u16 { reg.start + u16::from(reg.halves) };
        self.file == other.file && self.start < end(other) && other.start < end(self)
    }

    /// Reads a name as MIR spells it, without the `$`.
    pub(crate) fn from_name(name: &str) -> Option<PhysReg> {
        Self::from_numbered_name(name).or_else(|| {
            let row =
                |name: &str| -> Option<PhysReg> { NAMED.iter().position(|row| row.0 == name).map(PhysReg::named) };
            row(name).or_else(|| {
                let (pair, half) = name.rsplit_once('_')?;
                let skipped: u16 = ["lo", "hi"].iter().position(|known| *known == half)? as u16 * 2;
                row(pair).filter(|pair| pair.halves == 4).map(|pair| PhysReg {
                    halves: 2,
                    start: pair.start + skipped,
                    ..pair
                })
            })
        })
    }

    fn from_numbered_name(name: &str) -> Option<PhysReg> {
        let &(file, prefix, limit): &(RegFile, &str, u16) = NUMBERED.iter().find(|row| name.starts_with(row.1))?;
        let number =
            |part: &str| -> Option<u16> { part.strip_prefix(prefix)?.parse().ok().filter(|index| *index < limit) };
        let mut parts: std::str::Split<'_, char> = name.split('_');
        let first: u16 = number(parts.next()?)?;
        let mut reg = PhysReg { file, halves: 2, start: first * 2 };
        for part in parts {
            reg = match (part, reg.halves) {
                ("lo16", 2) => PhysReg { halves: 1, ..reg },
                ("hi16", 2) => PhysReg { halves: 1, start: reg.start + 1, file },
                (_, 2..64) if number(part)? == first + u16::from(reg.halves / 2) => {
                    PhysReg { halves: reg.halves + 2, ..reg }
                }
                _ => return None,
            };
        }
        Some(reg)
    }

    /// Appends the name, without the `$`.
    pub(crate) fn write_name(self, out: &mut impl fmt::Write) -> fmt::Result {
        let Some(&(_, prefix, _)) = NUMBERED.get(self.file as usize) else {
            let (name, dwords): (&str, u8) = NAMED[usize::from(self.start / NAMED_STRIDE)];
            out.write_str(name)?;
            let half = if self.start.is_multiple_of(NAMED_STRIDE) { "_lo" } else { "_hi" };
            return if self.halves == dwords * 2 { Ok(()) } else { out.write_str(half) };
        };
        write_run(out, prefix, self.start, self.halves)
    }
}

impl fmt::Display for PhysReg {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("$")?;
        self.write_name(out)
    }
}

/// Writes `v4_v5` for a run of dwords, or `v4_hi16` for one half.
fn write_run(out: &mut impl fmt::Write, prefix: &str, start: u16, halves: u8) -> fmt::Result {
    for dword in start / 2..start / 2 + u16::from(halves.div_ceil(2)) {
        if dword > start / 2 {
            out.write_str("_")?;
        }
        out.write_str(prefix)?;
        out.write_str(itoa::Buffer::new().format(dword))?;
    }
    if halves == 1 { out.write_str(["_lo16", "_hi16"][usize::from(start % 2)]) } else { Ok(()) }
}

/// A part of a virtual register, as a run of 16-bit halves. The default is the whole register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Default)]
pub struct SubReg {
    pub(crate) start: u8,
    pub(crate) halves: u8,
}

impl SubReg {
    pub(crate) const WHOLE: SubReg = SubReg { start: 0, halves: 0 };

    /// The part of `bits` bits at bit `offset`. Less than a dword is rounded up to one.
    pub(crate) fn dwords(offset: u32, bits: u32) -> SubReg {
        SubReg { start: (offset / 32 * 2) as u8, halves: (bits.div_ceil(32) * 2) as u8 }
    }

    /// Whether this is the whole register.
    pub fn is_whole(self) -> bool {
        self.halves == 0
    }

    /// The position of the part's lowest bit.
    pub fn offset(self) -> u32 {
        u32::from(self.start) * 16
    }

    /// The size of the part; 0 for the whole register.
    pub fn bits(self) -> u32 {
        u32::from(self.halves) * 16
    }

    pub(crate) fn from_name(name: &str) -> Option<SubReg> {
        let spelled_as_register = match name {
            "lo16" | "hi16" => format!("vgpr0_{name}"),
            _ => format!("vgpr{}", name.strip_prefix("sub")?.replace("_sub", "_vgpr")),
        };
        let run: PhysReg = PhysReg::from_numbered_name(&spelled_as_register)?;
        (run.start + u16::from(run.halves) <= 64).then_some(SubReg { start: run.start as u8, halves: run.halves })
    }

    pub(crate) fn write_name(self, out: &mut impl fmt::Write) -> fmt::Result {
        match (self.start, self.halves) {
            (0, 1) => out.write_str("lo16"),
            (1, 1) => out.write_str("hi16"),
            _ => write_run(out, "sub", self.start.into(), self.halves),
        }
    }
}

impl fmt::Display for SubReg {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_name(out)
    }
}
