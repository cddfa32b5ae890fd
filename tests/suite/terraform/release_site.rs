//! A release site on loopback, with keys made for the test.

use std::io::{Cursor, Write};

use pgp::composed::{
    DetachedSignature, KeyType, SecretKeyParamsBuilder, SignedPublicKey, SignedSecretKey,
    SubkeyParamsBuilder,
};
use pgp::crypto::hash::HashAlgorithm;
use pgp::ser::Serialize;
use pgp::types::{KeyDetails, Password};
use sha2::{Digest, Sha256};
use tfuplift::internals::ReleaseSite;

use super::web_server::WebServer;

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

pub struct Site {
    pub key: Key,
    pub server: WebServer,
}

impl Site {
    pub fn start() -> Self {
        let site = Self {
            key: Key::generate(),
            server: WebServer::start(),
        };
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
            base_url: self.server.url.clone(),
            key_urls: ["key.txt", "second-key.txt"]
                .map(|file| format!("{}/{file}", self.server.url))
                .into(),
            fingerprint,
        }
    }

    pub fn serve_keys(&self, keys: &[SignedPublicKey]) {
        let blocks: String = keys
            .iter()
            .map(|key| key.to_armored_string(None.into()).unwrap())
            .collect();
        self.server.serve("/key.txt", blocks);
    }

    /// Publishes versions of a product. The executable of each prints its version.
    pub fn publish(&self, product: &str, versions: &[&str], executable: impl Fn(&str) -> String) {
        let mut index = serde_json::Map::new();
        for version in versions {
            self.publish_files(
                &format!("/{product}/{version}"),
                product,
                version,
                &executable(version),
                "sig",
            );
            let builds = PLATFORMS.map(|(os, arch)| serde_json::json!({"os": os, "arch": arch}));
            index.insert(version.to_string(), serde_json::json!({"builds": builds}));
        }
        self.server.serve(
            &format!("/{product}/index.json"),
            serde_json::json!({"versions": index}).to_string(),
        );
    }

    /// Publishes versions in OpenTofu's layout.
    pub fn publish_tofu(&self, versions: &[&str]) {
        let mut index = Vec::new();
        for version in versions {
            let files =
                self.publish_files(&format!("/v{version}"), "tofu", version, "tofu", "gpgsig");
            index.push(serde_json::json!({"id": version, "files": files}));
        }
        self.server.serve(
            "/api.json",
            serde_json::json!({"versions": index}).to_string(),
        );
    }

    /// Publishes the archives of one version with their signed checksums, and gives the archives' names.
    fn publish_files(
        &self,
        folder: &str,
        product: &str,
        version: &str,
        executable: &str,
        signature_ending: &str,
    ) -> [String; 3] {
        let archive = archive(
            executable,
            &format!("#!/bin/sh\necho Terraform v{version}\n"),
        );
        let hash: String = Sha256::digest(&archive)
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        let names = PLATFORMS.map(|(os, arch)| format!("{product}_{version}_{os}_{arch}.zip"));
        let mut checksums = String::new();
        for name in &names {
            checksums += &format!("{hash}  {name}\n");
            self.server
                .serve(&format!("{folder}/{name}"), archive.clone());
        }
        let path = format!("{folder}/{product}_{version}_SHA256SUMS");
        self.server.serve(
            &format!("{path}.{signature_ending}"),
            self.key.sign(checksums.as_bytes()),
        );
        self.server.serve(&path, checksums);
        names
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
