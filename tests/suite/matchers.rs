//! The matchers that the build generates choose the same rules as the interpreter.

use pretty_assertions::assert_eq;
use rayon::prelude::*;
use wavesel::RuleFile;

use crate::support::{SAXPY, golden_files, selector_with};

#[test]
fn generated_and_interpreted_rules_agree() {
    let inputs = [golden_files(), vec![SAXPY.to_owned()]].concat();
    ["tahiti", "gfx950", "gfx1100", "gfx1200:+wavefrontsize64"].par_iter().for_each(|gpu| {
        // Any rule file of the caller's own, even an empty one, has all rules interpreted.
        let selectors = [vec![], vec![RuleFile::overlay("empty.td", "")]].map(|rules| {
            selector_with(gpu, |options| {
                (options.rules, options.remark_on_success, options.verify) = (rules, true, false)
            })
        });
        let mut applied = 0;
        for input in &inputs {
            let [generated, interpreted] = selectors.each_ref().map(|selector| {
                let output = selector.process("golden", input).unwrap_or_default();
                (output.remarks.into_iter().map(|remark| (remark.line, remark.rules)).collect::<Vec<_>>(), output.text)
            });
            assert_eq!(generated, interpreted, "on {gpu}");
            applied += generated.0.len();
        }
        assert!(applied > 10_000, "{applied} rules applied on {gpu}");
    });
}
