//! What every call needs from its front: a way to run binaries, and someone to tell.

use std::sync::Arc;

use anstream::adapter::strip_str;

use super::error::Error;
use super::id::DeploymentId;
use super::step::Step;
use crate::estate::EstateEntry;
use crate::plan::explain;
use crate::secrets::Secrets;
use crate::terraform::{Binary, Cancel, Invocation, Output, RunError, Runner};
use crate::version::Release;

/// Hears of a state that was pulled, with the release that wrote it unless it is empty, or of why it was not.
type StateListener = dyn Fn(&DeploymentId, Result<Option<Release>, &Error>) + Send + Sync;

#[derive(Clone)]
pub struct Context {
    pub runner: Runner,
    /// Learns every secret that is met, so that the front can mask it.
    pub secrets: Secrets,
    on_step: Arc<dyn Fn(Step) + Send + Sync>,
    pub(super) on_state: Arc<StateListener>,
}

impl Context {
    pub fn new(runner: Runner) -> Self {
        Self {
            runner,
            secrets: Secrets::default(),
            on_step: Arc::new(|_| {}),
            on_state: Arc::new(|_, _| {}),
        }
    }

    pub fn on_step(self, listener: impl Fn(Step) + Send + Sync + 'static) -> Self {
        Self {
            on_step: Arc::new(listener),
            ..self
        }
    }

    pub fn on_state(
        self,
        listener: impl Fn(&DeploymentId, Result<Option<Release>, &Error>) + Send + Sync + 'static,
    ) -> Self {
        Self {
            on_state: Arc::new(listener),
            ..self
        }
    }

    /// For the commands of one entry, which has environment variables of its own.
    pub(super) fn for_entry(&self, entry: &EstateEntry) -> Self {
        Self {
            runner: self.runner.with_variables(&entry.env),
            ..self.clone()
        }
    }

    pub fn with_cancel(&self, cancel: Cancel) -> Self {
        Self {
            runner: self.runner.with_cancel(cancel),
            ..self.clone()
        }
    }

    /// For writes, where stopping half-way would only leave work for the next run.
    pub(super) fn uninterruptible(&self) -> Self {
        self.with_cancel(Cancel::new())
    }

    /// Runs a command that must succeed.
    pub(super) fn run(&self, binary: &Binary, invocation: Invocation) -> Result<Output, Error> {
        self.runner
            .run_ok(binary, invocation)
            .map_err(|error| match error {
                RunError::Failed {
                    command, message, ..
                } => self.failure(command, &message),
                other => other.into(),
            })
    }

    /// Explains what Terraform said. It is masked first, so that no cut falls inside a secret.
    pub(super) fn failure(&self, doing: impl Into<String>, said: &str) -> Error {
        Error::Terraform {
            doing: doing.into(),
            failure: explain(&self.secrets.mask(&strip_str(said).to_string())).into(),
        }
    }

    pub(super) fn step(&self, step: Step) {
        (self.on_step)(step);
    }
}
