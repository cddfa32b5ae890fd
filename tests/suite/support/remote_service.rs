//! A stand-in for the API behind the `remote` backend, as far as states, locks and workspaces go.
//!
//! Like HCP Terraform, it takes a state only under the workspace's lock, with the same lineage and a higher serial.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::stack::Stack;
use super::stand_in::{Request, Response, StandIn};

pub struct RemoteService {
    server: StandIn,
    organization: Arc<Mutex<Organization>>,
}

#[derive(Default)]
pub struct Organization {
    pub workspaces: BTreeMap<String, Workspace>,
    /// The requests for what the stand-in lacks, such as to start a run or to create a workspace.
    pub unexpected: Vec<String>,
}

pub struct Workspace {
    pub terraform_version: String,
    pub is_locked: bool,
    pub state: Option<String>,
}

impl RemoteService {
    /// With empty workspaces of these names, which are set to run 0.11 on the service.
    pub fn start(names: &[&str]) -> Self {
        let mut organization = Organization::default();
        for name in names {
            let workspace = Workspace {
                terraform_version: "0.11.14".into(),
                is_locked: false,
                state: None,
            };
            organization.workspaces.insert((*name).into(), workspace);
        }
        let organization = Arc::new(Mutex::new(organization));
        let shared = organization.clone();
        let server = StandIn::start(move |request| shared.lock().unwrap().answer(request));
        Self {
            server,
            organization,
        }
    }

    /// A `terraform` block with these further lines in its backend.
    pub fn backend(&self, lines: &str) -> String {
        let host = self.host();
        format!(
            "terraform {{\n  backend \"remote\" {{\n    hostname     = \"{host}\"\n    organization = \"org\"\n{lines}  }}\n}}\n"
        )
    }

    /// The stack, with a CLI configuration that leads every binary here in place of service discovery.
    pub fn serve(&self, stack: &Stack) -> Stack {
        let host = self.host();
        let api = format!("{}/api/v2/", self.server.url());
        let text = format!(
            "credentials \"{host}\" {{\n  token = \"test\"\n}}\n\nhost \"{host}\" {{\n  services = {{\n    \
             \"state.v2\" = \"{api}\"\n    \"tfe.v2\" = \"{api}\"\n    \"tfe.v2.1\" = \"{api}\"\n  }}\n}}\n"
        );
        let path = stack.root().join("terraformrc");
        stack
            .write(&path, text)
            .with_env("TF_CLI_CONFIG_FILE", path.to_str().unwrap())
            // 0.11 knows only this one.
            .with_env("TERRAFORM_CONFIG", path.to_str().unwrap())
    }

    fn host(&self) -> String {
        self.server.url().replace("http://", "")
    }

    pub fn organization(&self) -> MutexGuard<'_, Organization> {
        self.organization.lock().unwrap()
    }

    pub fn change(&self, name: &str, change: impl FnOnce(&mut Workspace)) {
        change(self.organization().workspaces.get_mut(name).unwrap());
    }

    pub fn state(&self, name: &str) -> Value {
        let state = self.organization().workspaces[name].state.clone();
        serde_json::from_str(&state.unwrap()).unwrap()
    }
}

impl Organization {
    fn answer(&mut self, request: &Request) -> Response {
        let path = request.path.trim_start_matches("/api/v2/");
        let parts: Vec<&str> = path.split('/').collect();
        let answer = match (request.method.as_str(), &parts[..]) {
            ("GET", ["ping" | ""]) => Some((204, String::new())),
            ("GET", ["organizations", "org", "entitlement-set"]) => Some(data(
                json!({"id": "e", "type": "entitlement-sets", "attributes": {"operations": true}}),
            )),
            ("GET", ["organizations", "org", "workspaces"]) => {
                let all = Vec::from_iter(self.workspaces.iter().map(|(name, one)| one.shown(name)));
                let page = json!({"pagination": {"current-page": 1, "total-pages": 1}});
                Some((200, json!({"data": all, "meta": page}).to_string()))
            }
            (
                method,
                ["organizations", "org", "workspaces", name, rest @ ..]
                | ["workspaces", name, rest @ ..],
            ) => {
                // A workspace's id is its name.
                let workspace = self.workspaces.get_mut(*name);
                workspace.and_then(|one| one.answer(name, method, rest, request))
            }
            _ => None,
        };
        answer.unwrap_or_else(|| {
            self.unexpected.push(format!("{} {path}", request.method));
            error(404, "not found")
        })
    }
}

impl Workspace {
    fn shown(&self, name: &str) -> Value {
        let attributes = json!({
            "name": name, "terraform-version": self.terraform_version, "operations": true, "execution-mode": "remote",
            "locked": self.is_locked, "permissions": {"can-queue-run": true, "can-update": true},
        });
        json!({"id": name, "type": "workspaces", "attributes": attributes})
    }

    fn answer(
        &mut self,
        name: &str,
        method: &str,
        path: &[&str],
        request: &Request,
    ) -> Option<Response> {
        let url = format!("{}/api/v2/workspaces/{name}/download", request.origin);
        let version = data(
            json!({"id": "sv", "type": "state-versions", "attributes": {"hosted-state-download-url": url}}),
        );
        Some(match (method, path) {
            ("GET", []) => data(self.shown(name)),
            ("GET", ["current-state-version"]) if self.state.is_none() => error(404, "not found"),
            ("GET", ["current-state-version"]) => version,
            ("GET", ["download"]) => (200, self.state.clone()?),
            ("POST", ["actions", action @ ("lock" | "unlock")]) => {
                let wants_lock = *action == "lock";
                if std::mem::replace(&mut self.is_locked, wants_lock) == wants_lock {
                    return Some(error(409, "conflict"));
                }
                data(self.shown(name))
            }
            ("POST", ["state-versions"]) => self.store(&request.body).err().unwrap_or(version),
            _ => return None,
        })
    }

    fn store(&mut self, body: &str) -> Result<(), Response> {
        let body: Value = serde_json::from_str(body).unwrap();
        let new = &body["data"]["attributes"];
        assert_ne!(new["force"], true);
        // Later releases first ask for an upload address. On this answer they send the state in the request.
        let encoded = new["state"]
            .as_str()
            .ok_or_else(|| error(422, "param is missing or the value is empty: state"))?;
        if !self.is_locked {
            return Err(error(409, "the workspace is not locked"));
        }
        if let Some(old) = &self.state {
            let old: Value = serde_json::from_str(old).unwrap();
            if new["lineage"] != old["lineage"] || new["serial"].as_i64() <= old["serial"].as_i64()
            {
                return Err(error(409, "the state does not follow the current one"));
            }
        }
        self.state = Some(String::from_utf8(BASE64_STANDARD.decode(encoded).unwrap()).unwrap());
        Ok(())
    }
}

fn data(data: Value) -> Response {
    (200, json!({"data": data}).to_string())
}

fn error(status: u16, title: &str) -> Response {
    let errors = json!({"errors": [{"status": status.to_string(), "title": title}]});
    (status, errors.to_string())
}
