//! Checks a detached OpenPGP signature against a key with a known fingerprint.

use pgp::composed::{Deserializable, DetachedSignature, SignedPublicKey, SignedPublicSubKey};
use pgp::packet::SignatureType;
use pgp::types::KeyDetails;

const BLOCK_START: &str = "-----BEGIN PGP PUBLIC KEY BLOCK-----";

#[derive(Debug, thiserror::Error)]
pub enum SignatureError {
    #[error("the key file has no key with the fingerprint {0}")]
    WrongKey(String),
    #[error("the key {0} has been revoked")]
    Revoked(String),
    #[error("its signature was not made for it by the key {0}")]
    BadSignature(String),
}

/// `key_file` may hold several blocks, and several editions of the key: HashiCorp's does, because the
/// key's expiry date was extended.
fn editions(key_file: &str, fingerprint: &str) -> Vec<SignedPublicKey> {
    let blocks = key_file
        .match_indices(BLOCK_START)
        .map(|(start, _)| &key_file[start..]);
    blocks
        .filter_map(|block| SignedPublicKey::from_string_many(block).ok())
        .flat_map(|(keys, _)| keys.map_while(Result::ok))
        .filter(|key| format!("{:x}", key.fingerprint()).eq_ignore_ascii_case(fingerprint))
        .collect()
}

pub fn has_key(key_file: &str, fingerprint: &str) -> bool {
    !editions(key_file, fingerprint).is_empty()
}

/// How many revocations the file has of the key and its subkeys.
pub fn revocations(key_file: &str, fingerprint: &str) -> usize {
    let mut count = 0;
    for key in editions(key_file, fingerprint) {
        let of_subkeys = key
            .public_subkeys
            .iter()
            .flat_map(|subkey| &subkey.signatures);
        count += of_subkeys
            .filter(|one| one.typ() == Some(SignatureType::SubkeyRevocation))
            .count();
        count += key.details.revocation_signatures.len();
    }
    count
}

/// Expiry is not checked, so old releases stay valid.
pub fn verify(
    content: &[u8],
    signature: &[u8],
    key_file: &str,
    fingerprint: &str,
) -> Result<(), SignatureError> {
    let editions = editions(key_file, fingerprint);
    if editions.is_empty() {
        return Err(SignatureError::WrongKey(fingerprint.to_owned()));
    }
    if editions
        .iter()
        .any(|key| !key.details.revocation_signatures.is_empty())
    {
        return Err(SignatureError::Revoked(fingerprint.to_owned()));
    }
    let subkeys = || {
        editions
            .iter()
            .flat_map(|key| key.public_subkeys.iter().map(move |subkey| (key, subkey)))
    };
    let is_revoked = |subkey: &SignedPublicSubKey| {
        let copies = subkeys().filter(|(_, copy)| copy.key == subkey.key);
        copies
            .flat_map(|(_, copy)| &copy.signatures)
            .any(|s| s.typ() == Some(SignatureType::SubkeyRevocation))
    };
    let is_signed = |signature: DetachedSignature| {
        let is_of_document = matches!(
            signature.signature.typ(),
            Some(SignatureType::Binary | SignatureType::Text)
        );
        let by_primary_key =
            |key: &SignedPublicKey| signature.verify(&key.primary_key, content).is_ok();
        // The fingerprint covers only the primary key, so a subkey counts only if that key has signed it.
        let by_subkey = |(key, subkey): (&SignedPublicKey, &SignedPublicSubKey)| {
            signature.verify(&subkey.key, content).is_ok()
                && subkey.verify_bindings(&key.primary_key).is_ok()
                && subkey
                    .signatures
                    .iter()
                    .any(|binding| binding.key_flags().sign())
                && !is_revoked(subkey)
        };
        is_of_document && (editions.iter().any(by_primary_key) || subkeys().any(by_subkey))
    };
    if DetachedSignature::from_bytes(signature).is_ok_and(is_signed) {
        Ok(())
    } else {
        Err(SignatureError::BadSignature(fingerprint.to_owned()))
    }
}
