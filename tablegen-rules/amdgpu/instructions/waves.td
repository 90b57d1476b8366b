// The instructions and intrinsics of this family.

def G_SI_CALL : Generic<(outs Free:$link), (ins T0:$callee, Free:$symbol), [Variadic, SideEffects, Convergent]>;
