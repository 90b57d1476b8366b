//! Compiles an expression in `x` to a kernel, and runs that in the simulator.
//!
//! `cargo run --example expression -- '(x + 1) * (x - 1) / 2'`

use std::error::Error;
use std::iter::Peekable;
use std::str::Chars;

use wavesel::{Axis, Builder, Dispatch, Function, KernelArgument, Options, Selector, Ty, Value};

struct Compiler<'a> {
    b: Builder<'a>,
    text: Peekable<Chars<'a>>,
    x: Value,
}

impl Compiler<'_> {
    fn sum(&mut self) -> Result<Value, String> {
        let mut left: Value = self.product()?;
        while let Some(sign) = self.text.next_if(|next| "+-".contains(*next)) {
            let right: Value = self.product()?;
            left = if sign == '+' { self.b.fadd(left, right) } else { self.b.fsub(left, right) };
        }
        Ok(left)
    }

    fn product(&mut self) -> Result<Value, String> {
        let mut left: Value = self.atom()?;
        while let Some(sign) = self.text.next_if(|next| "*/".contains(*next)) {
            let right: Value = self.atom()?;
            left = if sign == '*' { self.b.fmul(left, right) } else { self.b.fdiv(left, right) };
        }
        Ok(left)
    }

    fn atom(&mut self) -> Result<Value, String> {
        match self.text.next_if(|next| "x(".contains(*next)) {
            Some('x') => Ok(self.x),
            Some(_) => {
                self.sum().and_then(|inner| self.text.next_if_eq(&')').map(|_| inner).ok_or("expected `)`".to_owned()))
            }
            None => {
                let digits: String =
                    std::iter::from_fn(|| self.text.next_if(|next| next.is_ascii_digit() || *next == '.')).collect();
                Ok(self.b.float(Ty::S32, digits.parse().map_err(|_| "expected `x`, a number or `(`")?))
            }
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let source: String = std::env::args().nth(1).unwrap_or_else(|| "(x + 1) * (x - 1) / 2".to_owned()).replace(' ', "");
    let selector: Selector = Selector::new(&Options::for_gpu("gfx1100"))?;
    let mut b: Builder<'_> = selector.kernel("expression");
    let (values, id): (Value, Value) = (b.argument(Ty::GLOBAL_POINTER), b.work_item_id(Axis::X));
    let address: Value = b.element(values, id, Ty::S32);
    let mut compiler: Compiler<'_> = Compiler { x: b.load(Ty::S32, address), b, text: source.chars().peekable() };
    let result: Value = compiler.sum()?;
    if let Some(extra) = compiler.text.next() {
        return Err(format!("unexpected `{extra}`").into());
    }
    compiler.b.store(result, address);
    let kernel: Function = selector.select(&compiler.b.finish()?)?.function;
    selector.instructions(&kernel).for_each(|instruction| println!("{instruction}"));

    let mut arguments: [KernelArgument; 1] =
        [KernelArgument::Buffer((0..8_u8).flat_map(|x| f32::from(x).to_le_bytes()).collect())];
    selector.simulate(&kernel, &Dispatch::new([1; 3], [8, 1, 1]), &mut arguments)?;
    if let [KernelArgument::Buffer(bytes)] = &arguments {
        bytes
            .as_chunks()
            .0
            .iter()
            .enumerate()
            .for_each(|(x, value)| println!("f({x}) = {}", f32::from_le_bytes(*value)));
    }
    Ok(())
}
