bitflags::bitflags! {
    /// What may be assumed of an instruction. Most are words that stand before its opcode.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NNAN = 1 << 2;
        const NINF = 1 << 3;
        const NSZ = 1 << 4;
        const ARCP = 1 << 5;
        const CONTRACT = 1 << 6;
        const AFN = 1 << 7;
        const REASSOC = 1 << 8;
        const NUW = 1 << 9;
        const NSW = 1 << 10;
        const EXACT = 1 << 11;
        const NO_FP_EXCEPT = 1 << 12;
        const NON_NEGATIVE = 1 << 16;
        const DISJOINT = 1 << 17;
        const NUSW = 1 << 18;
        const SAME_SIGN = 1 << 19;
        const INBOUNDS = 1 << 20;
        /// It runs in all lanes, whatever `exec` says.
        const WHOLE_WAVE = 1 << 29;
        /// This and the next tell which of the four `G_INTRINSIC` opcodes an intrinsic is written with.
        const WITH_SIDE_EFFECTS = 1 << 30;
        const CONVERGENT = 1 << 31;

        const FAST_MATH = 0x7f << 2;
        const ALL_WORDS = (1 << Flags::WORDS.len()) - 1;
    }
}

impl Flags {
    /// In the order of their bits, which is the order that llc prints them in.
    #[rustfmt::skip]
    pub const WORDS: [&str; 21] = [
        "frame-setup", "frame-destroy", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "nuw", "nsw", "exact",
        "nofpexcept", "nomerge", "unpredictable", "noconvergent", "nneg", "disjoint", "nusw", "samesign", "inbounds",
    ];
}
