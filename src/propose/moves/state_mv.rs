//! Which moves `terraform state mv` would also get right.

use std::collections::HashMap;

use crate::state::{Address, Format, Key, Mode, Moves, State};
use crate::syntax::is_identifier;

/// 0.11's `state mv` takes namesakes in other modules along, confuses data sources
/// with resources and renumbers instances; later ones cannot address a name that starts with a digit.
pub fn safe_for_state_mv(state: &State, moves: &Moves) -> Vec<(Address, Address)> {
    let mut namesakes: HashMap<(&str, &str), Vec<&Address>> = HashMap::new();
    for (address, _) in state.addresses() {
        namesakes
            .entry((&address.type_name, &address.name))
            .or_default()
            .push(address);
    }
    let is_safe = |from: &Address, to: &Address| {
        let same = namesakes
            .get(&(&*from.type_name, &*from.name))
            .map_or(&[][..], Vec::as_slice);
        let is_dense = |address: &&Address| !matches!(address.key, Some(Key::Index(index)) if index >= same.len() as u64);
        let is_plain =
            from.mode == Mode::Managed && to.mode == Mode::Managed && moves.modules.is_empty();
        match state.format() {
            Format::V3 => {
                is_plain
                    && same
                        .iter()
                        .all(|address| address.resource() == *from && is_dense(address))
            }
            Format::V4 => is_plain && is_identifier(&from.name),
        }
    };
    let safe = moves
        .resources
        .iter()
        .filter(|(from, to)| is_safe(from, to) && !moves.resources.contains_key(to));
    safe.map(|(from, to)| (from.clone(), to.clone())).collect()
}
