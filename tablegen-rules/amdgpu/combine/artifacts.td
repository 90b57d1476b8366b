// Moves of bits that meet only once other combines have cleared what lay between them.

def cancel_unmerge : Combines<[G_UNMERGE_VALUES], [
  Do<[RegisterType], (unmerge_by_slices $a), when = [(no (is_computed $a))]>,
]>;
def cancel_resize : Combines<[G_TRUNC, G_ANYEXT, G_BITCAST], [
  Do<[AnyLegalType, Either<[NoVector, ClassType]>], (bits_at $a, 0, $dst),
     when = [(no (is_computed $a)), (equal (lane_count $dst), 1)]>,
]>;
def cancel_vector_cast : Combine<(set $dst, (G_BITCAST (G_BITCAST $x))), (is $x), [(same_type $dst, $x)]>;
def cancel_merge : Combines<[G_MERGE_VALUES, G_CONCAT_VECTORS, G_BUILD_VECTOR], [
  Do<[RegisterType], (join_inputs $dst), when = [(undoes_unmerge)]>,
  Rewrite<(v2s16 (self (HalfOfWord 0, $x), (HalfOfWord mod_op_sel, $x))), (bits_at $x, 0, v2s16)>,
]>;

def freeze_of_constant : Combine<(G_FREEZE $a), (is $a), [(is_constant $a)]>;
