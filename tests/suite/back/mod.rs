//! The passes after selection, and the code objects.
