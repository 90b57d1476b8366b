//! Adds a rule at run time, and lets the simulator judge it.

use wavesel::{Builder, CallingConvention, CheckOptions, Error, Function, Options, RuleFile, Selector, Ty, Value};

const RULES: &str = "def double_by_shift : Select<(Vgpr32 (G_ADD $x, $x)), (V_LSHLREV_B32_e64 1, $x)>;";

fn main() -> Result<(), Error> {
    let mut options: Options = Options::for_gpu("gfx1030");
    options.rules.push(RuleFile::overlay("double.td", RULES));
    let selector: Selector = Selector::new(&options)?;

    let mut b: Builder<'_> = selector.builder("double", CallingConvention::Compute);
    let x: Value = b.lane_argument(Ty::S32);
    let twice: Value = b.add(x, x);
    b.result(twice);
    let function: Function = b.finish()?;

    selector.instructions(&selector.select(&function)?.function).for_each(|instruction| println!("{instruction}"));
    println!("{:?}", selector.check(&function, &CheckOptions::default())?);
    Ok(())
}
