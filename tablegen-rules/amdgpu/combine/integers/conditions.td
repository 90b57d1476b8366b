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

//===-- One of two constants ------------------------------------------------===//

def TwoConstants : Fragment<[
  Case<(G_SELECT s1:$condition, (imm $then), (imm $otherwise)), (yield $condition, $then, $otherwise)>,
  Case<(G_ZEXT s1:$condition), (yield $condition, 1, 0)>,
  Case<(G_SEXT s1:$condition), (yield $condition, -1, 0)>,
]>;

// An operation on both constants costs nothing, as long as they stay inline.
class OnBothConstants<Opcode opcode, Function fold, list<dag> when = []> : Combine<
  (s32 (opcode (TwoConstants $condition, $then, $otherwise), (imm $n))), (G_SELECT $condition, $first, $second),
  when # [(set $first, (fold $then, $n)), (set $second, (fold $otherwise, $n)), (within $first, -16, 64),
          (within $second, -16, 64)]>;
def add_to_both : OnBothConstants<G_ADD, plus>;
def and_with_both : OnBothConstants<G_AND, bit_and>;
def or_with_both : OnBothConstants<G_OR, bit_or>;
def xor_with_both : OnBothConstants<G_XOR, bit_xor>;
def shift_both : OnBothConstants<G_SHL, shift_left, [(within $n, 0, 31)]>;

defvar outcomes = [(set $then, (known_outcome $test, $a, $limit)), (set $otherwise, (known_outcome $test, $b, $limit))];
defvar test_of_select = (s1 (G_ICMP $test, (G_SELECT s1:$condition, $a, $b), (imm $n):$limit));
def compare_both : Combines<[G_ICMP], [
  Rewrite<test_of_select, (is $then), outcomes # [(equal $then, $otherwise)]>,
  Rewrite<test_of_select, (is $condition), outcomes # [(equal $then, 1)]>,
  Rewrite<test_of_select, (G_NOT $condition), outcomes>,
]>;

// In place of a compare and a select for each element.
def one_of_two_elements : Combine<
  (set s32:$dst, (G_EXTRACT_VECTOR_ELT VectorOf<s32>:$whole, (TwoConstants $condition, $then, $otherwise))),
  (G_SELECT $condition, (bits_at $whole, (times $then, 32), $dst), (bits_at $whole, (times $otherwise, 32), $dst)),
  [(within $then, 0, (minus (lane_count $whole), 1)), (within $otherwise, 0, (minus (lane_count $whole), 1))]>;
