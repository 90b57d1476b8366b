// Branches, and the pseudos of structured control flow.

def branch_banks : Banks<[G_BR], [Map<Always, [], Anywhere>]>;
def indirect_branch_banks : Banks<[G_BRINDIRECT], [Map<Uniform, [], Sgpr>]>;
def brcond_banks : Banks<[G_BRCOND], [Map<AllScalar, [], Scc>, Map<Always, [s1], Vcc>, Map<Always, [], Sgpr>]>;

def if_banks : Banks<[SI_IF, amdgcn_if_break], [Map<Always, [], Sgpr, (places Vcc:$condition)>]>;
def flag_banks : Banks<[amdgcn_else, amdgcn_loop], [Map<Always, [], Sgpr, (places Vcc:$dst)>]>;
def saved_exec_banks : Banks<[SI_ELSE, SI_LOOP, amdgcn_end_cf], [Map<Always, [], Sgpr>]>;
