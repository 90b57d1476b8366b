//! What a code object says of its GPU and its kernels. `schema.td` explains the fields.

use super::packed::row;
use super::{Bit, ConditionId, Text};

pub const DESCRIPTOR_BYTES: usize = 64;

row! {
    #[repr(packed)]
    pub struct ObjectTarget {
        pub gpu: Text,
        pub machine: u8,
        pub generic_version: u8,
    }

    #[repr(packed)]
    pub struct DescriptorField {
        pub name: Text,
        pub needs: ConditionId,
        pub byte: u8,
        pub shift: u8,
        pub width: u8,
        pub has_directive: Bit,
        pub value: u32,
    }

    #[repr(packed)]
    pub struct HiddenArgument {
        pub value_kind: Text,
        pub unless: Text,
        pub offset: u16,
        pub bytes: u8,
        pub is_for_printf: Bit,
        pub is_for_dynamic_lds: Bit,
    }
}
