//! Finds rules that can never fire.

use super::Compiler;
use super::rows::Lists;
use crate::primitives::Shape;
use crate::rules::source::Checked;
use crate::rules::tables::{Entry, Filter, KindDef, RuleDef, RuleId, Step};

impl Compiler<'_> {
    pub(super) fn reject_shadowed(&self, lists: &Lists) -> Checked<()> {
        let mut can_fire: Vec<bool> = vec![false; self.tables.rules.len()];
        let mut shadowed_by: Vec<Option<RuleId>> = vec![None; self.tables.rules.len()];
        for list in lists {
            for (index, (entry, filter)) in list.iter().enumerate() {
                let rule: usize = entry.rule.0.into();
                if can_fire[rule] || filter.0.contains(&0) || filter.1.contains(&0) {
                    continue;
                }
                shadowed_by[rule] = list[..index]
                    .iter()
                    .find(|earlier| self.shadows(earlier, entry, filter))
                    .map(|earlier| earlier.0.rule);
                can_fire[rule] = shadowed_by[rule].is_none();
            }
        }
        let Some(index) = can_fire.iter().position(|can_fire| !can_fire) else { return Ok(()) };
        let rule: RuleDef = self.tables.rules[index];
        let cause: String = match shadowed_by[index].map(|id| self.tables[id]) {
            Some(earlier) => format!(
                "`{}` at {} takes all that it matches",
                self.tables.name(earlier.name),
                self.tables.place_name(earlier.at)
            ),
            None => "no value is of all the kinds that it demands".to_owned(),
        };
        rule.at.mistake(format!("`{}` can never fire: {cause}", self.tables.name(rule.name)))
    }

    fn shadows(&self, (earlier, earlier_filter): &(Entry, Filter), later: &Entry, filter: &Filter) -> bool {
        let (first, second): (RuleDef, RuleDef) = (self.tables[earlier.rule], self.tables[later.rule]);
        // An overlay may well replace a built-in rule.
        if first.is_disabled
            || self.is_overlay(first.at) != self.is_overlay(second.at)
            || earlier_filter.2 & !filter.2 != 0
        {
            return false;
        }
        let steps: &[Step] = later.matching.of(&self.tables.steps);
        earlier
            .matching
            .of(&self.tables.steps)
            .iter()
            .all(|wide| steps.iter().any(|narrow| self.implies(*narrow, *wide)))
            && {
                let needs: Vec<u16> = self.conjuncts(later.needs);
                self.conjuncts(earlier.needs).iter().all(|need| needs.contains(need))
            }
    }

    fn implies(&self, narrow: Step, wide: Step) -> bool {
        let (Step::HasKind(a, narrow_kind), Step::HasKind(b, wide_kind)) = (narrow, wide) else {
            return narrow == wide;
        };
        let (inner, outer): (KindDef, KindDef) = (self.tables[narrow_kind], self.tables[wide_kind]);
        let is_subset: bool = inner.test == outer.test || inner.shapes & (!outer.shapes | Shape::RARE.bit()) == 0;
        a == b && is_subset && inner.banks & !outer.banks == 0
    }
}
