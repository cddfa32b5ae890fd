//! A token that stops running work.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// Clones are the same token.
#[derive(Clone, Default)]
pub struct Cancel(Arc<Mutex<Inner>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    Graceful,
    Forced,
}

/// Is called once for each rise in urgency, until it is dropped.
pub(super) type Listener = Arc<dyn Fn(Urgency) + Send + Sync>;

#[derive(Default)]
struct Inner {
    urgency: Option<Urgency>,
    listeners: Vec<Weak<dyn Fn(Urgency) + Send + Sync>>,
}

impl Cancel {
    pub fn new() -> Self {
        Self::default()
    }

    /// Sends one SIGINT to each running process group, and keeps further runs from starting.
    /// Calling it again does nothing, since a second SIGINT makes Terraform exit without releasing its lock.
    pub fn cancel(&self) {
        self.raise(Urgency::Graceful);
    }

    /// Kills what is running, except for a state push.
    pub fn force(&self) {
        self.raise(Urgency::Forced);
    }

    pub fn is_cancelled(&self) -> bool {
        self.lock().urgency.is_some()
    }

    /// Calls `on_cancel` at once if the token is cancelled already.
    pub(super) fn listen(&self, on_cancel: impl Fn(Urgency) + Send + Sync + 'static) -> Listener {
        let listener: Listener = Arc::new(on_cancel);
        let mut inner = self.lock();
        inner
            .listeners
            .retain(|listener| listener.strong_count() > 0);
        inner.listeners.push(Arc::downgrade(&listener));
        if let Some(urgency) = inner.urgency {
            listener(urgency);
        }
        listener
    }

    fn raise(&self, urgency: Urgency) {
        let mut inner = self.lock();
        if inner.urgency < Some(urgency) {
            inner.urgency = Some(urgency);
            for listener in inner.listeners.iter().filter_map(Weak::upgrade) {
                listener(urgency);
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, Inner> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Cancel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Cancel").field(&self.lock().urgency).finish()
    }
}
