//! The `--provider` options that cannot be honoured.

use crate::migration::{Options, UsageError};
use crate::propose::providers::{Course, StackProviders, Upgrade};

pub fn refuse_unusable(chosen: &[StackProviders], options: &Options) -> Result<(), UsageError> {
    for (name, Upgrade { from, .. }) in &options.upgrades.named {
        let choices: Vec<_> = chosen
            .iter()
            .filter_map(|stack| stack.by_name.get(name))
            .collect();
        // In an estate it may be for a stack that was not chosen, and with today's version for files that had it.
        if choices.is_empty() && options.estate.is_none() && from.is_none() {
            return Err(UsageError::UnknownProvider(name.clone()));
        }
        for choice in choices {
            if let Course::Upgraded { from } = &choice.course
                && let Some((from, to)) = from.version().zip(choice.target.version())
                && to < from
            {
                return Err(UsageError::Downgrade {
                    name: name.clone(),
                    from: from.clone(),
                });
            }
        }
    }
    Ok(())
}
