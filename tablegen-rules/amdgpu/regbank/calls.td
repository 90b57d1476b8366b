// Calls. The operands of a chain call are uniform by contract, so they get no waterfall loop.

def call_banks : Banks<[G_SI_CALL], [Map<Always, [], Anywhere, (places Waterfall:$callee)>]>;
def tail_call_banks : Banks<[SI_TCRETURN, SI_TCRETURN_GFX, SI_CS_CHAIN_TC_W32, SI_CS_CHAIN_TC_W64,
                             SI_CS_CHAIN_TC_W32_DVGPR, SI_CS_CHAIN_TC_W64_DVGPR], [Map<Always, [], Sgpr>]>;

def whole_wave_banks : Banks<[G_AMDGPU_WHOLE_WAVE_FUNC_SETUP, G_AMDGPU_WHOLE_WAVE_FUNC_RETURN], [Map<Always, [], Vcc>]>;
def whole_wave_tail_call_banks : Banks<[SI_TCRETURN_GFX_WholeWave], [Map<Always, [], Sgpr, (places Vcc:$lanes)>]>;
def ending_banks : Banks<[returnaddress, amdgcn_endpgm, amdgcn_unreachable], [Map<Always, [], Sgpr>]>;

// The legalizer replaces these, so they come here only in hand-written code.
def argument_banks : Banks<[amdgcn_kernarg_segment_ptr, amdgcn_implicitarg_ptr, amdgcn_dispatch_ptr, amdgcn_queue_ptr,
                            amdgcn_dispatch_id], [Map<Always, [], Sgpr>]>;
