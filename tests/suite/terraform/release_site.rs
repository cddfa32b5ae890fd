//! A release site on loopback, with keys made for the test.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use pgp::composed::{
    DetachedSignature, KeyType, SecretKeyParamsBuilder, SignedPublicKey, SignedSecretKey,
    SubkeyParamsBuilder,
};
use pgp::crypto::hash::HashAlgorithm;
use pgp::ser::Serialize;
use pgp::types::{KeyDetails, Password};
use sha2::{Digest, Sha256};
use tfuplift::internals::ReleaseSite;

/// Every archive is published for these, so that the tests pass on any of them.
const PLATFORMS: [(&str, &str); 3] = [("linux", "amd64"), ("linux", "arm64"), ("darwin", "amd64")];

/// A primary key with a subkey that signs, as HashiCorp's has.
pub struct Key(SignedSecretKey);

impl Key {
    pub fn generate() -> Self {
        let subkey = SubkeyParamsBuilder::default()
            .key_type(KeyType::Ed25519Legacy)
            .can_sign(true)
            .build()
            .unwrap();
        let mut key = SecretKeyParamsBuilder::default();
        key.key_type(KeyType::Ed25519Legacy)
            .can_certify(true)
            .primary_user_id("Releases".into())
            .subkey(subkey);
        Self(key.build().unwrap().generate(&mut rand::rng()).unwrap())
    }

    pub fn public(&self) -> SignedPublicKey {
        self.0.clone().into()
    }

    pub fn sign(&self, content: &[u8]) -> Vec<u8> {
        let subkey = &self.0.secret_subkeys[0].key;
        let signature = DetachedSignature::sign_binary_data(
            &mut rand::rng(),
            subkey,
            &Password::empty(),
            HashAlgorithm::Sha256,
            content,
        );
        signature.unwrap().to_bytes().unwrap()
    }
}

#[derive(Default)]
pub struct Content {
    pub files: BTreeMap<String, Vec<u8>>,
    /// Close the connection halfway through each archive.
    pub truncate: bool,
    pub requests: Vec<String>,
}

pub struct Site {
    pub key: Key,
    pub content: Arc<Mutex<Content>>,
    url: String,
}

impl Site {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let site = Self {
            key: Key::generate(),
            content: Arc::default(),
            url,
        };
        let content = site.content.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                answer(&stream, &content);
            }
        });
        // The signing subkey is only in the second block, as after a key's renewal.
        let first_edition = SignedPublicKey {
            public_subkeys: Vec::new(),
            ..site.key.public()
        };
        site.serve_keys(&[first_edition, site.key.public()]);
        site
    }

    pub fn location(&self) -> ReleaseSite {
        let fingerprint = format!("{:x}", self.key.0.fingerprint()).to_uppercase();
        ReleaseSite {
            base_url: self.url.clone(),
            key_url: format!("{}/key.txt", self.url),
            fingerprint,
        }
    }

    pub fn serve(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.content
            .lock()
            .unwrap()
            .files
            .insert(path.to_owned(), bytes.into());
    }

    pub fn file(&self, path: &str) -> Vec<u8> {
        self.content.lock().unwrap().files[path].clone()
    }

    pub fn serve_keys(&self, keys: &[SignedPublicKey]) {
        let blocks: String = keys
            .iter()
            .map(|key| key.to_armored_string(None.into()).unwrap())
            .collect();
        self.serve("/key.txt", blocks);
    }

    /// Publishes versions of a product. The executable of each prints its version.
    pub fn publish(&self, product: &str, versions: &[&str], executable: impl Fn(&str) -> String) {
        let mut index = serde_json::Map::new();
        for version in versions {
            let archive = archive(
                &executable(version),
                &format!("#!/bin/sh\necho Terraform v{version}\n"),
            );
            let hash: String = Sha256::digest(&archive)
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect();
            let mut checksums = String::new();
            for (os, arch) in PLATFORMS {
                let name = format!("{product}_{version}_{os}_{arch}.zip");
                checksums += &format!("{hash}  {name}\n");
                self.serve(&format!("/{product}/{version}/{name}"), archive.clone());
            }
            let path = format!("/{product}/{version}/{product}_{version}_SHA256SUMS");
            self.serve(&format!("{path}.sig"), self.key.sign(checksums.as_bytes()));
            self.serve(&path, checksums);
            let builds = PLATFORMS.map(|(os, arch)| serde_json::json!({"os": os, "arch": arch}));
            index.insert(version.to_string(), serde_json::json!({"builds": builds}));
        }
        self.serve(
            &format!("/{product}/index.json"),
            serde_json::json!({"versions": index}).to_string(),
        );
    }
}

pub fn archive(name: &str, text: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("LICENSE.txt", "terms"), (name, text)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn answer(mut stream: &TcpStream, content: &Mutex<Content>) {
    let head: Vec<_> = BufReader::new(stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|l| !l.is_empty())
        .collect();
    let path = head
        .first()
        .and_then(|line| line.split(' ').nth(1))
        .unwrap_or_default();
    let mut content = content.lock().unwrap();
    content.requests.push(path.to_owned());
    let (status, body) = content
        .files
        .get(path)
        .map_or(("404 Not Found", &[][..]), |body| ("200 OK", body));
    let sent = if content.truncate && path.ends_with(".zip") {
        body.len() / 2
    } else {
        body.len()
    };
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    let _ = stream.write_all(&[head.as_bytes(), &body[..sent]].concat());
}
