// Integer arithmetic and logic.

def bitwise_banks : Banks<[G_AND, G_OR, G_XOR], [Map<AllScalar, [], Scc>, OnVector<>]>;
def arithmetic_banks : Banks<[G_ADD, G_SHL, G_LSHR], [OnScalar<>, OnVector<>]>;
def condition_banks : Banks<[G_ICMP, G_SELECT], [Map<AllScalar, [], Scc>, OnVector<>]>;
def zext_banks : Banks<[G_ZEXT], [Do<[s32, Mask], (G_SELECT $a, 1, 0)>, OnScalar<>, Map<Always, [], VgprBits>]>;
