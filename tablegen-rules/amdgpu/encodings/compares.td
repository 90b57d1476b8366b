// The opcodes of the vector compares. The columns are gfx9, gfx10.3, gfx11 and gfx12.

// Each has a twin that writes exec, at a fixed distance.
multiclass CompareOperation<string name, int gfx9, int gfx10, int gfx11, list<SourceType> sources, int gfx9_twin = 0x10> {
  def : Operation<vopc_layouts, "V_CMP_"#name, gfx9, gfx10, gfx11, gfx11, sources = sources>;
  defvar twin = !add(gfx11, 0x80);
  def : Operation<vopc_layouts, "V_CMPX_"#name, !add(gfx9, gfx9_twin), !add(gfx10, 0x10), twin, twin, sources = sources>;
}

// The tests follow each other, from the number of the first.
multiclass CompareOperations<list<string> tests, string type, int gfx9, int gfx10, int gfx11, list<SourceType> sources> {
  foreach at = !range(tests) in
    defm _#at : CompareOperation<tests[at]#"_"#type, !add(gfx9, at), !add(gfx10, at), !add(gfx11, at), sources>;
}

defvar ordered_test_names = ["LT", "EQ", "LE", "GT", "LG", "GE", "O"];
defvar unordered_test_names = ["U", "NGE", "NLG", "NGT", "NLE", "NEQ", "NLT"];
defvar integer_test_names = ["LT", "EQ", "LE", "GT", "NE", "GE"];
defm ordered_f16_opcodes   : CompareOperations<ordered_test_names,   "F16", 0x21, 0xc9, 0x01, [src_f16]>;
defm unordered_f16_opcodes : CompareOperations<unordered_test_names, "F16", 0x28, 0xe8, 0x08, [src_f16]>;
defm ordered_f32_opcodes   : CompareOperations<ordered_test_names,   "F32", 0x41, 0x01, 0x11, [src_b32]>;
defm unordered_f32_opcodes : CompareOperations<unordered_test_names, "F32", 0x48, 0x08, 0x18, [src_b32]>;
defm ordered_f64_opcodes   : CompareOperations<ordered_test_names,   "F64", 0x61, 0x21, 0x21, [src_f64]>;
defm unordered_f64_opcodes : CompareOperations<unordered_test_names, "F64", 0x68, 0x28, 0x28, [src_f64]>;
defm integer_i16_opcodes   : CompareOperations<integer_test_names,   "I16", 0xa1, 0x89, 0x31, [src_i16]>;
defm integer_u16_opcodes   : CompareOperations<integer_test_names,   "U16", 0xa9, 0xa9, 0x39, [src_i16]>;
defm integer_i32_opcodes   : CompareOperations<integer_test_names,   "I32", 0xc1, 0x81, 0x41, [src_b32]>;
defm integer_u32_opcodes   : CompareOperations<integer_test_names,   "U32", 0xc9, 0xc1, 0x49, [src_b32]>;
defm integer_i64_opcodes   : CompareOperations<integer_test_names,   "I64", 0xe1, 0xa1, 0x51, [src_i64]>;
defm integer_u64_opcodes   : CompareOperations<integer_test_names,   "U64", 0xe9, 0xe1, 0x59, [src_u64]>;

defm class_f16_opcodes : CompareOperation<"CLASS_F16", 0x14, 0x8f, 0x7d, [src_f16, src_i16], gfx9_twin = 1>;
defm class_f32_opcodes : CompareOperation<"CLASS_F32", 0x10, 0x88, 0x7e, [src_b32], gfx9_twin = 1>;
defm class_f64_opcodes : CompareOperation<"CLASS_F64", 0x12, 0xa8, 0x7f, [src_f64, src_b32], gfx9_twin = 1>;
