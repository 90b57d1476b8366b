// Compares and selects.

def simplify_icmp : Combines<[G_ICMP], [
  Do<[s1], (is $holds), when = [(set $holds, (known_outcome $test, $a, $b))]>,
  Rewrite<(s1 (G_ICMP int_ne, (G_ZEXT s1:$flag), 0)), (is $flag)>,
  Rewrite<(s1 (G_ICMP int_eq, (G_ZEXT s1:$flag), 0)), (G_NOT $flag)>,
  // Sign extension keeps both orders. Zero extension turns each into the unsigned one.
  Do<[s1, s64], (G_ICMP $test, (low_word $a), (low_word $b)), when = [(known_signed $a, 32), (known_signed $b, 32)]>,
  Do<[s1, s64], (G_ICMP (unsigned_test $test), (low_word $a), (low_word $b)),
     when = [(known_unsigned $a, 32), (known_unsigned $b, 32)]>,
  Rewrite<(s1 (G_ICMP int_slt, s64:$a, 0)), (G_ICMP int_slt, (high_word $a), 0)>,
  Rewrite<(s1 (G_ICMP int_sgt, s64:$a, -1)), (G_ICMP int_sgt, (high_word $a), -1)>,
]>;

def invert_compare : Combines<[G_XOR], [
  Rewrite<(s1 (G_XOR (once (G_ICMP $test, $a, $b)), -1)), (G_ICMP (inverse $test), $a, $b)>,
  Rewrite<(s1 (G_XOR (once (G_FCMP $test, $a, $b)), -1)), (G_FCMP (inverse $test), $a, $b)>,
]>;

def simplify_select : Combines<[G_SELECT], [
  Rewrite<(G_SELECT $condition, $a, $a), (is $a)>,
  Rewrite<(G_SELECT (s1 (imm $holds)), $a, $b), (is $b), [(equal $holds, 0)]>,
  Rewrite<(G_SELECT (s1 (imm $holds)), $a, $b), (is $a)>,
  Rewrite<(G_SELECT (s1 (G_XOR $condition, -1)), $a, $b), (G_SELECT $condition, $b, $a)>,
  Rewrite<(G_SELECT $condition, (G_SELECT $condition, $a, $other), $b), (G_SELECT $condition, $a, $b)>,
  Rewrite<(G_SELECT $condition, $a, (G_SELECT $condition, $other, $b)), (G_SELECT $condition, $a, $b)>,
]>;
