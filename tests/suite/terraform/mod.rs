//! Running, finding and installing binaries.

mod backends;
mod demo_cluster;
mod finding;
mod installing;
mod network;
mod providers;
mod registry;
mod release_site;
mod running;
mod web_server;

use std::path::Path;
use std::sync::{Arc, Mutex};

use tfuplift::internals::{Environment, Event, Runner};

/// A machine whose home and cache are in `home`, with nothing on its `PATH`.
fn bare_machine(home: &Path) -> Environment {
    Environment::default()
        .with("HOME", home)
        .with("TFUPLIFT_CACHE_DIR", home.join("cache"))
}

/// A runner that records its events.
struct Recorded {
    runner: Runner,
    events: Arc<Mutex<Vec<Event>>>,
}

impl Recorded {
    fn new(environment: Environment) -> Self {
        let events = Arc::new(Mutex::new(Vec::new()));
        let sink = events.clone();
        Self {
            runner: Runner::new(environment)
                .with_events(move |event| sink.lock().unwrap().push(event)),
            events,
        }
    }

    /// The events since the last call.
    fn take(&self) -> Vec<Event> {
        std::mem::take(&mut self.events.lock().unwrap())
    }

    /// How many processes were started since the last call.
    fn started(&self) -> usize {
        self.take()
            .iter()
            .filter(|event| matches!(event, Event::Started { .. }))
            .count()
    }
}
