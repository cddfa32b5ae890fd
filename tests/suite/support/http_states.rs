//! A server for the http backend, with locks.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::servers::backend_block;
use super::stand_in::{Request, Response, StandIn};

pub struct HttpStates {
    server: StandIn,
    places: Arc<Mutex<BTreeMap<String, Place>>>,
}

#[derive(Default)]
struct Place {
    state: Option<String>,
    /// What the holder of the lock has said about itself.
    lock: Option<String>,
}

impl HttpStates {
    pub fn start() -> Self {
        let places = Arc::<Mutex<BTreeMap<String, Place>>>::default();
        let shared = places.clone();
        let server = StandIn::start(move |request| {
            let mut places = shared.lock().unwrap();
            answer(places.entry(request.path.clone()).or_default(), request)
        });
        Self { server, places }
    }

    /// A `terraform` block that keeps the state under `name`.
    pub fn backend(&self, name: &str) -> String {
        let url = format!("{}/{name}", self.server.url());
        let names = ["address", "lock_address", "unlock_address"];
        backend_block("http", &names.map(|name| (name, &*url)))
    }

    /// Takes or releases the lock, as someone else.
    pub fn set_locked(&self, name: &str, is_locked: bool) {
        let mut places = self.places.lock().unwrap();
        places.get_mut(&format!("/{name}")).unwrap().lock =
            is_locked.then(|| r#"{"ID": "theirs"}"#.to_owned());
    }
}

fn answer(place: &mut Place, request: &Request) -> Response {
    let body = Some(request.body.clone());
    match (request.method.as_str(), &place.lock) {
        ("GET", _) => {
            return place
                .state
                .clone()
                .map_or((404, String::new()), |state| (200, state));
        }
        ("LOCK", Some(holder)) => return (423, holder.clone()),
        ("LOCK", None) => place.lock = body,
        ("UNLOCK", _) => place.lock = None,
        ("POST", Some(_)) => place.state = body,
        // A write without the lock is refused, so that no test passes with one.
        _ => return (400, String::new()),
    }
    (200, String::new())
}
