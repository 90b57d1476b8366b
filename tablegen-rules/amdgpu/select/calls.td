// Calls.

let Module = "amdgpu::control_flow" in
def renamed : Action<(ins $opcode), "the same instruction, implicit operands and all, under $opcode">;

def select_call : Selects<[G_SI_CALL], [Do<[], (renamed SI_CALL)>]>;
