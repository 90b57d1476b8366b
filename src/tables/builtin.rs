//! The built-in rules, as `build.rs` compiled them, and a constant for each name in them.

#![allow(dead_code, reason = "most names are used by rules alone")]

use super::{Role, Tables};

include!(concat!(env!("OUT_DIR"), "/sources.rs"));
include!(concat!(env!("OUT_DIR"), "/names.rs"));

/// This only borrows from the program's image.
pub fn tables() -> Tables {
    #[repr(align(8))]
    struct Aligned<Bytes: ?Sized>(Bytes);

    static IMAGE: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/tables.bin")));
    static TEXT: &str = include_str!(concat!(env!("OUT_DIR"), "/tables.txt"));
    Tables::from_image(TEXT, &IMAGE.0)
}

impl Role {
    pub(crate) fn is_lane_mask(self) -> bool {
        matches!(self.class(), Some(class::LANE_MASK | class::LANE_MASK_NOT_EXEC))
    }
}
