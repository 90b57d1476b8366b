//! A search that each lane leaves in its own time: by a `break`, or by an early return.

use wavesel::{Axis, Error, Function, Predicate, Selector, Ty};

/// Replaces each key with its position in a sorted list, or with -1 if the list lacks it.
///
/// The arguments are the keys, their number, the list, and its length.
pub fn search(selector: &Selector) -> Result<Function, Error> {
    let mut b = selector.kernel("search");
    let [keys, count, list, length] =
        [Ty::GLOBAL_POINTER, Ty::S32, Ty::GLOBAL_POINTER, Ty::S32].map(|ty| b.argument(ty));
    let id = b.global_id(Axis::X);
    let is_spare = b.compare(Predicate::UGE, id, count);
    b.return_if(is_spare, &[]);

    let key = b.load_element(Ty::S32, keys, id);
    let [zero, one, missing] = [0, 1, -1].map(|number| b.int(Ty::S32, number));
    b.for_range(zero..length, one, |b, position| {
        let entry = b.load_element(Ty::S32, list, position);
        let is_past = b.compare(Predicate::UGT, entry, key);
        b.break_if(is_past);
        let is_found = b.compare(Predicate::EQ, entry, key);
        b.if_then(is_found, |b| {
            b.store_element(position, keys, id);
            b.ret(&[]);
        });
    });
    b.store_element(missing, keys, id);
    b.finish()
}
