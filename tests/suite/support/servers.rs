//! Backends on free loopback ports, stopped on drop.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::process::{command, run};
use super::programs::{install, tests_cache};

const MOTO: [&str; 3] = ["moto[s3,dynamodb]==5.2.1", "flask", "flask-cors"];

/// Runs moto so that it sends an answer's headers and body in one write. With two writes, Terraform 1.x now and then
/// loses the body and asks again. If it was taking a lock, it then fails on its own lock.
const MOTO_SERVER: &str = "\
import moto.server, werkzeug.serving
werkzeug.serving.WSGIRequestHandler.wbufsize = -1
moto.server.main()";

const SERVICES: [&str; 15] = [
    "acm",
    "autoscaling",
    "cloudwatchlogs",
    "dynamodb",
    "ec2",
    "elb",
    "iam",
    "kms",
    "rds",
    "route53",
    "s3",
    "s3control",
    "sns",
    "ssm",
    "sts",
];

/// The real Consul, in its development mode.
pub struct Consul(Server);

/// An emulator of AWS, with the bucket `tfstate` and the lock table `locks`.
pub struct Moto(Server);

impl Consul {
    pub fn start() -> Self {
        let launch = |[http, server, serf]: [u16; 3]| {
            let ports =
                format!("http={http} server={server} serf_lan={serf} serf_wan=-1 dns=-1 grpc=-1");
            let mut consul = command(install("consul@1.7.3").path);
            consul.args([
                "agent",
                "-dev",
                "-bind=127.0.0.1",
                "-client=127.0.0.1",
                "-node=test",
            ]);
            consul.args([
                "-hcl=disable_update_check=true",
                &format!("-hcl=ports {{ {ports} }}"),
            ]);
            consul
        };
        // A lock is a session, which needs the node's own health check to pass.
        Self(Server::start(launch, "/v1/health/node/test", "passing"))
    }

    /// `127.0.0.1:PORT`.
    pub fn address(&self) -> &str {
        &self.0.address
    }

    /// A `terraform` block that keeps the state under `path`.
    pub fn backend(&self, path: &str) -> String {
        backend_block("consul", &[("address", self.address()), ("path", path)])
    }
}

impl Moto {
    pub fn start() -> Self {
        let python = install_moto();
        let launch = |[port]: [u16; 1]| {
            let mut moto = command(&python);
            moto.args([
                "-c",
                MOTO_SERVER,
                "-H",
                "127.0.0.1",
                "-p",
                &port.to_string(),
            ]);
            moto
        };
        let moto = Self(Server::start(launch, "/", "ListAllMyBucketsResult"));
        agent()
            .put(format!("{}/tfstate", moto.url()))
            .send_empty()
            .unwrap();
        let table = json!({
            "TableName": "locks",
            "BillingMode": "PAY_PER_REQUEST",
            "KeySchema": [{"AttributeName": "LockID", "KeyType": "HASH"}],
            "AttributeDefinitions": [{"AttributeName": "LockID", "AttributeType": "S"}],
        });
        moto.dynamodb("CreateTable", &table);
        moto
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.0.address)
    }

    /// A block for the aws provider that leads it here. `settings` are further lines.
    pub fn provider(&self, settings: &str) -> String {
        let endpoints: String = SERVICES
            .map(|name| format!("    {name} = \"{}\"\n", self.url()))
            .concat();
        format!(
            "provider \"aws\" {{\n  region = \"us-east-1\"\n  max_retries = 1\n  skip_credentials_validation = true\n  \
             skip_metadata_api_check = true\n  skip_requesting_account_id = true\n  {settings}\n\n  endpoints {{\n{endpoints}  }}\n}}\n"
        )
    }

    /// Stores an empty JSON object in the bucket.
    pub fn put(&self, key: &str) {
        agent()
            .put(format!("{}/tfstate/{key}", self.url()))
            .content_type("application/json")
            .send("{}")
            .unwrap();
    }

    pub fn get(&self, key: &str) -> String {
        let request = agent().get(format!("{}/tfstate/{key}", self.url()));
        let response = request.header("Authorization", authorization("s3")).call();
        response.unwrap().body_mut().read_to_string().unwrap()
    }

    pub fn delete(&self, key: &str) {
        agent()
            .delete(format!("{}/tfstate/{key}", self.url()))
            .header("Authorization", authorization("s3"))
            .call()
            .unwrap();
    }

    /// A `terraform` block that keeps the state under `key`. The credentials are in the tests' environment.
    pub fn backend(&self, key: &str) -> String {
        let url = self.url();
        let place = [
            ("bucket", "tfstate"),
            ("key", key),
            ("region", "us-east-1"),
            ("dynamodb_table", "locks"),
        ];
        let endpoints = [
            "endpoint",
            "dynamodb_endpoint",
            "iam_endpoint",
            "sts_endpoint",
        ]
        .map(|name| (name, &*url));
        let flags = [
            "force_path_style",
            "skip_credentials_validation",
            "skip_metadata_api_check",
        ];
        backend_block(
            "s3",
            &[&place[..], &endpoints, &flags.map(|name| (name, "true"))].concat(),
        )
    }

    /// Calls DynamoDB's API, as to hold a lock with `PutItem` or to list locks with `Scan`.
    pub fn dynamodb(&self, action: &str, request: &Value) -> Value {
        let response = agent()
            .post(self.url())
            .header("Authorization", authorization("dynamodb"))
            .header("X-Amz-Target", format!("DynamoDB_20120810.{action}"))
            .content_type("application/x-amz-json-1.0")
            .send(request.to_string());
        serde_json::from_reader(response.unwrap().into_body().into_reader()).unwrap()
    }
}

/// Moto checks no signature.
fn authorization(service: &str) -> String {
    format!(
        "AWS4-HMAC-SHA256 Credential=test/20200101/us-east-1/{service}/aws4_request, Signature=0"
    )
}

pub(super) fn backend_block(kind: &str, settings: &[(&str, &str)]) -> String {
    let lines: String = settings
        .iter()
        .map(|(name, value)| format!("    {name} = \"{value}\"\n"))
        .collect();
    format!("terraform {{\n  backend \"{kind}\" {{\n{lines}  }}\n}}\n")
}

/// Returns the Python that has moto.
fn install_moto() -> PathBuf {
    let venv = tests_cache().join("moto");
    fs::create_dir_all(&venv).unwrap();
    let lock = File::create(tests_cache().join("moto.lock")).unwrap();
    lock.lock().unwrap();
    let receipt = venv.join("installed");
    let packages = MOTO.join(" ");
    if fs::read_to_string(&receipt).ok() != Some(packages.clone()) {
        run(Command::new("python3")
            .args(["-m", "venv", "--clear"])
            .arg(&venv))
        .exits(0);
        run(Command::new(venv.join("bin/pip"))
            .args(["install", "--quiet"])
            .args(MOTO))
        .exits(0);
        fs::write(receipt, packages).unwrap();
    }
    venv.join("bin/python")
}

fn agent() -> ureq::Agent {
    ureq::Agent::config_builder()
        .proxy(None)
        .timeout_global(Some(Duration::from_secs(120)))
        .build()
        .new_agent()
}

struct Server {
    child: Child,
    address: String,
}

impl Server {
    /// Starts a server on free ports, and waits until `path` on the first of them says `ready`.
    fn start<const PORTS: usize>(
        launch: impl Fn([u16; PORTS]) -> Command,
        path: &str,
        ready: &str,
    ) -> Self {
        let log = NamedTempFile::new().unwrap();
        // Another process can take a port after we free it and before the server binds it.
        for _attempt in 0..3 {
            let listeners = [(); PORTS].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
            let ports = listeners
                .each_ref()
                .map(|listener| listener.local_addr().unwrap().port());
            let mut command = launch(ports);
            command
                .stdout(log.as_file().try_clone().unwrap())
                .stderr(log.as_file().try_clone().unwrap());
            drop(listeners);
            let mut server = Self {
                child: command.spawn().unwrap(),
                address: format!("127.0.0.1:{}", ports[0]),
            };
            for _poll in 0..1200 {
                std::thread::sleep(Duration::from_millis(100));
                if server.child.try_wait().unwrap().is_some() {
                    break;
                }
                let answer = agent()
                    .get(format!("http://{}{path}", server.address))
                    .call();
                if answer
                    .and_then(|mut a| a.body_mut().read_to_string())
                    .is_ok_and(|body| body.contains(ready))
                {
                    return server;
                }
            }
        }
        panic!(
            "the server did not start:\n{}",
            fs::read_to_string(log.path()).unwrap()
        );
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
