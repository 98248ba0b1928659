//! Finding a place in a tree to change.

use crate::tree::{Object, Role, Slot};
use arbitrary::Unstructured;

use wireproof_core::fuzz::Choose;

/// Changes one of the slots that `suits`, if there is any. `change` is also given its depth.
pub(super) fn change_one<T>(
    u: &mut Unstructured<'_>,
    message: &mut Slot,
    suits: impl Fn(&mut Slot) -> bool,
    change: impl FnOnce(&mut Unstructured<'_>, &mut Slot, usize) -> T,
) -> Option<T> {
    let mut count = 0;
    message.walk(&mut |slot, _| count += usize::from(suits(slot)));
    let (mut to_pass, mut change, mut outcome) = (u.below(count), Some(change), None);
    message.walk(&mut |slot, depth| {
        if outcome.is_none() && suits(slot) {
            outcome = change
                .take_if(|_| to_pass == 0)
                .map(|change| change(u, slot, depth));
            to_pass = to_pass.saturating_sub(1);
        }
    });
    outcome
}

/// The content of a byte list; none for a null slot.
pub(super) fn bytes_of(slot: &mut Slot) -> Vec<u8> {
    slot.object
        .data_mut()
        .next()
        .map(|data| data.bytes.clone())
        .unwrap_or_default()
}

/// Whether it holds a struct to which a newer schema could add pointers of any kind.
pub(super) fn is_extensible(slot: &mut Slot) -> bool {
    matches!(slot.role, Role::Record | Role::Group) && !slot.object.structs_mut().is_empty()
}

/// Adds a slot to a struct, or to each element of a list, and puts `object` behind one of them.
pub(super) fn extend(u: &mut Unstructured<'_>, slot: &mut Slot, object: Object) {
    let mut size = slot.object.size().unwrap_or_default();
    size.pointers += 1;
    slot.object.resize(size);
    let items = slot.object.structs_mut();
    if let Some(extra) = items
        .get_mut(u.below(items.len()))
        .and_then(|item| item.slots.last_mut())
    {
        extra.object = object;
    }
}
