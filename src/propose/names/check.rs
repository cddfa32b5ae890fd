//! Whether a name is valid and free.

use super::convention;
use super::rename::Rename;
use crate::config::ModuleGraph;
use crate::config::reference::Symbol;
use crate::propose::Proposal;
use crate::syntax::is_identifier;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("a name starts with a letter or _, and holds only letters, digits, _ and -")]
    Syntax,
    #[error("Terraform 0.12 reserves this name")]
    Reserved,
    #[error("{0} has this name")]
    Taken(String),
}

/// Checks `name` as the new name of `rename`, one of the proposal's.
pub fn check_name(
    graph: &ModuleGraph,
    proposal: &Proposal,
    rename: &Rename,
    name: &str,
) -> Result<(), NameError> {
    let (old, new) = (rename.symbol(), rename.symbol().named(name));
    check_spelling(new)?;
    let others = proposal
        .renames
        .iter()
        .filter(|other| other.module == rename.module && other.symbol() != old);
    let mut renamed = others.map(|other| (other.symbol(), other.symbol().named(&other.new)));
    let holder = renamed
        .find(|(_, after)| *after == new)
        .map(|(before, _)| before)
        .or_else(|| {
            graph[rename.module]
                .outline
                .symbols()
                .map(|(symbol, _)| symbol)
                .find(|symbol| *symbol == new && new != old)
        });
    holder.map_or(Ok(()), |holder| Err(NameError::Taken(holder.to_string())))
}

pub(super) fn check_spelling(symbol: Symbol) -> Result<(), NameError> {
    if !is_identifier(symbol.name()) {
        Err(NameError::Syntax)
    } else if convention::is_reserved(symbol) {
        Err(NameError::Reserved)
    } else {
        Ok(())
    }
}
