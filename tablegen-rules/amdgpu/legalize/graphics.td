// Exports and interpolation.

def legal_export : Legalize<[amdgcn_exp, amdgcn_exp_row, amdgcn_exp_compr], [Legal<>]>;
def legal_interpolation : Legalize<!listconcat(parameter_reads, register_interpolations), [Legal<>]>;
