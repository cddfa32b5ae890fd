//! A deployment's state as it will be pushed: moved, converted for the target, and checked to have lost nothing.

use std::collections::HashMap;
use std::sync::Arc;

use super::scope::DeploymentScope;
use super::settle::EditLog;
use crate::estate::EstateEntry;
use crate::migration::Error;
use crate::migration::backend::{self, Connection, Settings};
use crate::migration::id::DEFAULT_WORKSPACE;
use crate::migration::store::Store;
use crate::propose::moves::{self, MovePlan};
use crate::state::{Address, Format, Key, Moves, State};
use crate::terraform::Binary;
use crate::version::Release;

#[derive(Clone, Debug)]
pub struct MovedState {
    pub moves: MovePlan,
    /// Moved and still in format 3, where the target needs format 4.
    pub via: Option<Arc<State>>,
    pub state: Arc<State>,
    /// What has been done to it after the moves.
    pub log: EditLog,
}

impl MovedState {
    pub fn new(scope: &DeploymentScope, moves: MovePlan, target: &Binary) -> Result<Self, Error> {
        let before = scope.deployment.state();
        let mut state = before.moved(&moves.moves)?;
        if state.release() < target.release {
            state = state.with_writer(target.version.clone());
        }
        let mut via = None;
        if target.release > Release::V0_12 && !before.holds_nothing() {
            if state.format() == Format::V3 {
                let converted = converted(scope, &state, target)?;
                via = Some(std::mem::replace(&mut state, converted).into());
            }
            let given = &scope.analysis.options.decisions.provider_sources;
            let source_of = |name: &str| {
                scope
                    .analysis
                    .providers
                    .source(&scope.root.dir, name, given)
            };
            let qualified = moves::qualified_providers(&state, target.release, source_of);
            state = state.moved(&qualified.map_err(Error::NeedsSource)?)?;
        }
        if let Some(lost) = before.first_lost(&moves.moves, &state) {
            return Err(Error::ObjectLost(lost.to_string()));
        }
        Ok(Self {
            moves,
            via,
            state: state.into(),
            log: EditLog::default(),
        })
    }

    /// The address that it has for one of the stored state.
    pub fn destination(&self, stored: &Address) -> Address {
        self.log.destination(self.moves.moves.destination(stored))
    }
}

/// A format 3 state as the binary itself converts it to format 4.
fn converted(scope: &DeploymentScope, state: &State, binary: &Binary) -> Result<State, Error> {
    let scratch = Store::of(&scope.root.dir).scratch()?;
    let settings = Settings::local_in(scratch.path());
    backend::write_local(&settings, DEFAULT_WORKSPACE, state)?;
    let entry = EstateEntry::unlisted(&scope.root.dir).into();
    let connection = Connection::open(&entry, &settings, scope.binaries, scope.context)?;
    Ok(Arc::unwrap_or_clone(
        connection.pull_with(binary, DEFAULT_WORKSPACE)?.state,
    ))
}

/// The address that each instance of a moved state has in the stored one.
pub struct StoredAddresses(HashMap<Address, Address>);

impl StoredAddresses {
    pub fn new(stored: &State, moves: &Moves) -> Self {
        Self(
            stored
                .addresses()
                .map(|(address, _)| (moves.destination(address), address.clone()))
                .collect(),
        )
    }

    /// A plan writes `[0]` for a counted resource's only instance, which format 3 stores without a key.
    pub fn of(&self, planned: &Address) -> Address {
        let first = || {
            self.0.get(&Address {
                key: planned.key.is_none().then_some(Key::Index(0)),
                ..planned.clone()
            })
        };
        self.0
            .get(planned)
            .or_else(first)
            .unwrap_or(planned)
            .clone()
    }
}
