// Scalar instructions that talk to the rest of the GPU: barriers, messages, counters and hardware registers.

class Order<dag inputs = (ins), list<Property> properties = []>
    : Intrinsic<(outs), inputs, !listconcat([SideEffects], properties)>;
class Sopp<dag inputs = (ins), list<Register> reads = [], list<Property> properties = []>
    : Salu<(outs), inputs, [], reads, !listconcat([SideEffects], properties)>;

def amdgcn_s_barrier : Order<(ins), [Convergent]>;
def amdgcn_wave_barrier : Order<(ins), [Convergent]>;
def WAVE_BARRIER : Sopp<(ins), [], [Convergent]>;
let Needs = [BeforeGfx12] in
def S_BARRIER : Sopp<(ins), [], [Convergent]>;
let Needs = [Gfx12Up] in {
  def S_BARRIER_SIGNAL_IMM : Sopp<(ins Imm:$id), [], [Convergent]>;
  def S_BARRIER_WAIT : Sopp<(ins Imm:$id), [], [Convergent]>;
}
