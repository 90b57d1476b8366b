//! Reads remarks as data: the costs of one function, and why another fails on this GPU.

use wavesel::{Builder, CallingConvention, Error, Options, RemarkKind, Selector, Ty, Value};

fn main() -> Result<(), Error> {
    let mut options: Options = Options::for_gpu("gfx900");
    options.remark_on_success = true;
    let selector: Selector = Selector::new(&options)?;

    let mut costly: Builder<'_> = selector.builder("costly", CallingConvention::Compute);
    let vector: Value = costly.lane_argument(Ty::vector(4, Ty::S32));
    let squares: Value = costly.fmul(vector, vector);
    costly.result(squares);

    let mut failing: Builder<'_> = selector.builder("failing", CallingConvention::Compute);
    let word: Value = failing.lane_argument(Ty::S32);
    let inputs = [word.into(), word.into(), word.into(), wavesel::Input::Number(0)];
    let dot: Value = failing.instruction("llvm.amdgcn.sdot4", &[Ty::S32], &inputs)[0];
    failing.result(dot);

    for builder in [costly, failing] {
        for remark in
            selector.select(&builder.finish()?)?.remarks.iter().filter(|remark| remark.kind != RemarkKind::Passed)
        {
            println!("{}, instruction {}: {}", remark.function, remark.line, remark.message);
            remark.rules.iter().for_each(|rule| println!("  {} at {}: {}", rule.name, rule.place, rule.reason));
        }
    }
    Ok(())
}
