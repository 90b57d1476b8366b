// The instructions and intrinsics of this family.
