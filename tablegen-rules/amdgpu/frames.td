// Stack frames, and the branches around short regions.

// Holds the incoming stack pointer in a frame that is realigned. Every calling convention preserves it.
def base_pointer_sgpr : Constant<64>;
def most_buffer_immediate : Constant<4095>;

// flat_scratch is no operand there, and only s_setreg reaches it.
def HidesFlatScratch : AllOf<[Gfx10Up]>;
def flat_scratch_low : HardwareField<20, 32>;
def flat_scratch_high : HardwareField<21, 32>;

// Running this many instructions with no lane active takes about as long as a branch around them.
def most_unskipped_instructions : Constant<8>;
// An access of the LDS counts as this many. No other access is run without lanes.
def unskipped_lds_cost : Constant<4>;
