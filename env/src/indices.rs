//! The indices by which games and minds refer to agents and actions.

/// An index into [`Spec::agents`](crate::Spec::agents).
pub type Agent = usize;

/// An index into [`Role::actions`](crate::Role::actions).
pub type Action = usize;

/// The index of `item` in `list`. The item is appended if it is new.
pub(crate) fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
