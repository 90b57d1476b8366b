//! The C libraries for the tests. Linking the crate again spares compiling it again.

extern crate wavesel;
