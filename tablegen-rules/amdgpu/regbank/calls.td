// Calls. The operands of a chain call are uniform by contract, so they get no waterfall loop.

def call_banks : Banks<[G_SI_CALL], [Map<Always, [], Anywhere, (places Waterfall:$callee)>]>;
def tail_call_banks : Banks<[SI_TCRETURN, SI_TCRETURN_GFX, SI_CS_CHAIN_TC_W32, SI_CS_CHAIN_TC_W64,
                             SI_CS_CHAIN_TC_W32_DVGPR, SI_CS_CHAIN_TC_W64_DVGPR], [Map<Always, [], Sgpr>]>;
