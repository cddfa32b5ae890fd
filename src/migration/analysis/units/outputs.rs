//! Reads the outputs that units take from each other.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::listing::of_stacks;
use crate::config::Schemas;
use crate::estate::EstateEntry;
use crate::estate::terragrunt::{Outputs, Unit};
use crate::migration::Error;
use crate::migration::analysis::selection::first_id;
use crate::migration::analysis::stack::Stack;
use crate::migration::analysis::states::StateReader;
use crate::migration::backend::{Connection, Settings, Snapshot};
use crate::plan::learn_secrets;

/// The outputs that the `dependency` blocks of `stacks` use. Reads the states that those stacks do not have.
pub fn outputs(reader: &StateReader, stacks: &[Stack]) -> Result<Outputs, Error> {
    let (mut outputs, Some(estate)) = (Outputs::new(), &reader.options.estate) else {
        return Ok(Outputs::new());
    };
    let all_settings = of_stacks(estate, stacks)
        .into_iter()
        .flat_map(|(_, unit)| &unit.settings);
    let waiting = all_settings.filter(|settings| settings.needs_outputs);
    let wanted: BTreeSet<&PathBuf> = waiting
        .flat_map(|settings| &settings.dependencies)
        .collect();
    let upstream: Vec<_> = estate
        .units()
        .filter(|(_, unit)| wanted.contains(&unit.dir))
        .collect();
    for (entry, unit) in &upstream {
        // Which of a unit's several entries is meant cannot be told.
        let is_alone = upstream
            .iter()
            .filter(|(_, other)| other.dir == unit.dir)
            .count()
            == 1;
        let mut deployments = stacks.iter().flat_map(|stack| &stack.deployments);
        let state = match deployments.find(|one| one.id == first_id(entry)) {
            _ if !is_alone => continue,
            Some(deployment) => deployment.snapshot.state.clone(),
            None => match pull(reader, entry, unit) {
                Ok(snapshot) => snapshot.state,
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                // The units that need it fail by themselves.
                Err(_) => continue,
            },
        };
        learn_secrets(&state, &Schemas::default(), &reader.context.secrets);
        let values = state
            .outputs()
            .iter()
            .map(|(name, output)| (name.clone(), output.value.clone()));
        outputs.insert(unit.dir.clone(), values.collect());
    }
    Ok(outputs)
}

/// The state of a unit that is not migrated, and whose module need not be at hand.
fn pull(reader: &StateReader, entry: &EstateEntry, unit: &Unit) -> Result<Snapshot, Error> {
    let (graph, context) = (reader.graph, reader.context);
    let binaries = reader.access.pulls_with().ok_or(Error::NotRead)?;
    let block = unit.backend_for_reading(graph.backend_of(&entry.stack))?;
    let entry = Arc::new(EstateEntry {
        unit: None,
        ..entry.clone()
    });
    let settings = Settings::resolve(
        &entry,
        block.as_ref(),
        &reader.options.backend_config,
        context,
    )?;
    Connection::open(&entry, &settings, binaries, context)?.pull(&first_id(&entry).workspace)
}
