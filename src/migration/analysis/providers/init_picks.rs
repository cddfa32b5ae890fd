//! Gets the provider releases that `init` would choose.

use std::path::Path;

use super::as_init::{self, Init};
use super::{ProviderSet, request_for};
use crate::migration::{Context, Error, Options, installer};
use crate::propose::providers::Pick;
use crate::version::{Constraint, Release};

impl ProviderSet {
    /// The version that the operator's `init` would choose now. It is installed if need be.
    pub(super) fn pick_as_init(
        &mut self,
        stack: &Path,
        name: &str,
        pins: Constraint,
        release: Release,
        options: &Options,
        context: &Context,
    ) -> Result<Pick, Error> {
        let data_dir = context.runner.environment().data_dir(stack);
        let in_use = self.at_hand.get(stack).and_then(|own| own.in_use.get(name));
        let locked = in_use
            .filter(|_| as_init::is_locked(stack, name, release))
            .cloned();
        if let Some(version) = locked.as_ref().filter(|version| !pins.allows(version)) {
            self.outdated_locks
                .insert(stack.to_owned(), format!("{name} {version}"));
        }
        let pick = |set: &Self, is_all_at_hand| {
            let init = Init {
                release,
                stack,
                data_dir: &data_dir,
                pins: pins.clone(),
                locked: locked.as_ref(),
                at_hand: set
                    .usable_by(stack)
                    .filter(|one| one.name == name)
                    .collect(),
                is_all_at_hand,
            };
            init.pick()
        };
        let wanted = match pick(self, options.plugin_dir.is_some()) {
            Pick::Wanted(wanted) if options.plugin_dir.is_none() => wanted,
            settled => return Ok(settled),
        };
        let request = request_for(name, &wanted);
        let download = || installer(options.source, context).download(&request);
        if let Some(why) = self
            .attempt(&request, download)?
            .filter(|_| wanted.best.is_none())
        {
            self.not_newest.insert(name.to_owned(), why);
        }
        Ok(pick(self, true))
    }

    pub(in crate::migration) fn refuse_outdated_lock(&self, stack: &Path) -> Result<(), Error> {
        match self.outdated_locks.get(stack) {
            Some(provider) => Err(Error::OutdatedLock(provider.clone())),
            None => Ok(()),
        }
    }
}
