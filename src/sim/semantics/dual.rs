//! Two vector instructions in one. Both read their sources before either writes.
//!
//! The name is like `V_DUAL_MOV_B32_e32_X_ADD_F32_e32_gfx11`. The operands are the two results, and then the inputs of each.

use super::{Action, action};
use crate::sim::number::Num;

fn input_count(name: &str) -> usize {
    match name.split('_').next() {
        Some("MOV") => 1,
        Some("FMAC" | "FMAAK" | "FMAMK" | "DOT2C") => 3,
        _ => 2,
    }
}

pub fn decode(name: &str) -> Option<Action> {
    let (first, second) = name.strip_prefix("V_DUAL_")?.rsplit_once("_gfx")?.0.split_once("_X_")?;
    let count = input_count(first);
    let [first, second] = [first, second].map(|half| super::decode(&format!("V_{half}"), false));
    let (first, second) = first.zip(second)?;
    action(move |x| {
        let (results, inputs) = (x.results, x.inputs);
        let ([result, _], Some((first_inputs, second_inputs))) = (results, inputs.split_at_checked(count)) else {
            return x.unknown("with these operands");
        };
        let mut set_aside: Vec<Num> = x.lanes().map(|lane| x.raw(*result, lane, 0, 32)).collect();
        for (run, own_result, own_inputs) in
            [(&first, &results[..1], first_inputs), (&second, &results[1..], second_inputs)]
        {
            (x.results, x.inputs) = (own_result, own_inputs);
            run(x)?;
            // The first result's register gets its old value back for the second half, and then the new one.
            for (lane, other) in x.lanes().zip(&mut set_aside) {
                let value = x.raw(*result, lane, 0, 32);
                x.set_raw(*result, lane, 0, 32, std::mem::replace(other, value));
            }
        }
        (x.results, x.inputs) = (results, inputs);
        Ok(())
    })
}
