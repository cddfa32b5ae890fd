//! Chooses the new names of a module graph, and finds their references.

use std::collections::{HashMap, HashSet};

use super::check::{NameError, check_spelling};
use super::rename::{Rename, RenameKind};
use super::{convention, earlier, inherited, references};
use crate::config::reference::Symbol;
use crate::config::{Module, ModuleGraph, ModuleId};
use crate::propose::{Decisions, Draft, Finding, Inputs, Resolution, kops, rules};
use crate::state::ModulePath;
use crate::syntax::Location;

/// The renames of a stack, with a look-up by old name.
#[derive(Debug, Default)]
pub struct Names<'a> {
    pub renames: Vec<Rename>,
    positions: HashMap<(ModuleId, Symbol<'a>), usize>,
    /// The names that declarations have got before this run, by the old ones that callers still use.
    earlier: HashMap<(ModuleId, Symbol<'a>), String>,
}

impl<'a> Names<'a> {
    /// The position in `renames` of the one for `symbol` in `module`.
    pub fn position(&self, module: ModuleId, symbol: Symbol) -> Option<usize> {
        self.positions.get(&(module, symbol)).copied()
    }

    /// The name that `symbol` has after the migration.
    pub fn of<'s>(&'s self, module: ModuleId, symbol: Symbol<'s>) -> &'s str {
        match self.position(module, symbol) {
            Some(position) => &self.renames[position].new,
            None => self
                .earlier
                .get(&(module, symbol))
                .map_or(symbol.name(), String::as_str),
        }
    }

    pub fn choose(graph: &'a ModuleGraph, inputs: &Inputs, draft: &mut Draft) -> Self {
        let mut paths: Vec<Vec<&ModulePath>> = vec![Vec::new(); graph.modules.len()];
        for (path, id) in graph.roots.iter().flat_map(|root| &root.instances) {
            paths[id.0].push(path);
        }
        let mut names = Self {
            earlier: earlier::follow(graph, draft),
            ..Self::default()
        };
        for (module, paths) in graph
            .modules
            .iter()
            .zip(&mut paths)
            .filter(|(module, _)| inputs.edits(module))
        {
            paths.sort();
            paths.dedup();
            names.choose_in(module, paths, inputs.decisions, draft);
        }
        if !names.renames.is_empty() {
            names.hand_down_aliases(graph, inputs);
            references::each(graph, |module, symbol, location| {
                if let Some(position) = names.position(module, symbol) {
                    names.renames[position].references.push(location());
                }
            });
        }
        names
    }

    /// The address that a provider configuration such as `aws.west` has in `module` after the migration.
    pub fn of_provider(&self, module: ModuleId, address: &str) -> String {
        match Symbol::provider(address) {
            Some(symbol @ Symbol::ProviderAlias { provider, .. }) => {
                format!("{provider}.{}", self.of(module, symbol))
            }
            _ => address.to_owned(),
        }
    }

    /// The new address in `caller` of the configuration that had the same name as the new `address` in `module`.
    pub fn provider_namesake(&self, module: ModuleId, address: &str, caller: ModuleId) -> String {
        for rename in &self.renames {
            if let RenameKind::ProviderAlias { provider } = &rename.kind {
                let old = format!("{provider}.{}", rename.old);
                if self.of_provider(module, &old) == address {
                    return self.of_provider(caller, &old);
                }
            }
        }
        self.of_provider(caller, address)
    }

    /// An alias that a module inherits follows the rename of its declaration, unless the new name is taken there.
    fn hand_down_aliases(&mut self, graph: &'a ModuleGraph, inputs: &Inputs) {
        inherited::each(graph, |alias, heir, owner| {
            if let Some(position) = self.position(owner, alias)
                && inputs.edits(heir)
                && !inherited::declares(heir, alias.named(&self.renames[position].new))
            {
                self.positions.entry((heir.id, alias)).or_insert(position);
            }
        });
    }

    fn choose_in(
        &mut self,
        module: &'a Module,
        paths: &[&ModulePath],
        decisions: &Decisions,
        draft: &mut Draft,
    ) {
        let keys = |symbol: Symbol<'a>| {
            paths.iter().map(move |path| {
                if path.is_root() {
                    symbol.to_string()
                } else {
                    format!("{path}.{symbol}")
                }
            })
        };
        let decided = |symbol| {
            if decisions.renames.is_empty() {
                return None;
            }
            keys(symbol).find_map(|key| decisions.new_name(&key))
        };
        let mut pending: Vec<_> = (module.outline.symbols())
            .map(|(symbol, location)| (symbol, location, decided(symbol)))
            .filter(|(symbol, _, chosen)| {
                check_spelling(*symbol).is_err()
                    || chosen.as_ref().is_some_and(|name| name != symbol.name())
            })
            .collect();
        if pending.is_empty() {
            return;
        }
        // The operator's names come first, and no name depends on the order of the files.
        pending.sort_by_key(|(symbol, _, chosen)| (chosen.is_none(), *symbol));
        pending.dedup_by_key(|(symbol, ..)| *symbol);
        let mut taken: HashSet<String> = module
            .outline
            .symbols()
            .map(|(symbol, _)| symbol.to_string())
            .collect();
        let from_kops = kops::is_cluster(module);
        let is_root = paths.iter().any(|path| path.is_root());
        for (symbol, location, chosen) in pending {
            let mut claim = |name: &str| {
                check_spelling(symbol.named(name))?;
                let wanted = symbol.named(name).to_string();
                if taken.insert(wanted.clone()) {
                    Ok(name.to_owned())
                } else {
                    Err(NameError::Taken(wanted))
                }
            };
            let accepted = chosen.and_then(|name| {
                let refuse = |error| {
                    let message = format!("{symbol} cannot be renamed to {name:?}: {error}");
                    let finding = Finding::new(
                        &rules::CHOSEN_NAME,
                        Resolution::Manual,
                        location.clone(),
                        message,
                    );
                    draft.report(finding.remedy("Choose another name."));
                };
                claim(&name).map_err(refuse).ok()
            });
            let new = accepted.or_else(|| {
                check_spelling(symbol).err()?;
                let name = convention::replacement(symbol, from_kops);
                claim(&name)
                    .ok()
                    .or_else(|| (2..).find_map(|number| claim(&format!("{name}_{number}")).ok()))
            });
            let Some(new) = new else { continue };
            let (rule, why) = match check_spelling(symbol) {
                Ok(()) => (&rules::CHOSEN_NAME, "you chose another name"),
                Err(NameError::Reserved) => (&rules::RESERVED_NAME, "0.12 reserves this name"),
                Err(_) if symbol.name().starts_with(|c: char| c.is_ascii_digit()) => (
                    &rules::INVALID_NAME,
                    "0.12 rejects a name that starts with a digit",
                ),
                Err(_) => (
                    &rules::INVALID_NAME,
                    "0.12 rejects a character in this name",
                ),
            };
            let finding = Finding::new(
                rule,
                Resolution::Automatic,
                location.clone(),
                format!("{symbol}: {why}"),
            );
            draft.report(finding.remedy(format!("Renamed to {new}, with its references.")));
            if is_root {
                draft.findings.extend(outside_use(symbol, &new, location));
            }
            self.positions
                .insert((module.id, symbol), self.renames.len());
            self.renames.push(Rename {
                key: keys(symbol).next().unwrap_or_default(),
                kind: symbol.into(),
                module: module.id,
                module_dir: module.dir.clone(),
                old: symbol.name().to_owned(),
                new,
                why,
                location: location.clone(),
                references: Vec::new(),
            });
        }
    }
}

/// The uses of a root module's name that no file of the stack shows.
fn outside_use(symbol: Symbol, new: &str, location: &Location) -> Option<Finding> {
    let (message, remedy) = match symbol {
        Symbol::Variable(old) => (
            format!(
                "TF_VAR_{old}, -var flags, callers and variable files outside this repository cannot be followed"
            ),
            format!("Set {new} there. 0.12 ignores a value for {old}, and takes the default."),
        ),
        Symbol::Output(old) => (
            format!("scripts and other stacks that read the output {old} cannot be followed"),
            format!("Make them read {new}, which the next apply writes."),
        ),
        _ => return None,
    };
    Some(
        Finding::new(
            &rules::OUTSIDE_REFERENCE,
            Resolution::Note,
            location.clone(),
            message,
        )
        .remedy(remedy),
    )
}
