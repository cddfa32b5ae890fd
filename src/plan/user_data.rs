//! User data, which is text even where a provider keeps it in base64.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;

use super::{AttributeChange, Shown};
use crate::secrets::{MASK, Secrets};

const NAMES: [&str; 3] = ["user_data", "user-data", "custom_data"];
/// How gzip starts in base64.
const GZIP: &str = "H4sI";
/// Far more than any cloud takes as user data.
const LONGEST_UNPACKED: u64 = 1 << 20;
/// The hexadecimal digits of a SHA-1.
const HASH_LENGTH: usize = 40;

impl AttributeChange {
    /// Whether it is user data of which the provider stores only a hash, as for a launch configuration.
    pub fn is_hashed_user_data(&self) -> bool {
        let is_hash = |shown: &Shown| match shown {
            Shown::Text(text) => {
                text.len() == HASH_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit())
            }
            Shown::Absent | Shown::Unknown | Shown::Sensitive => false,
        };
        is_user_data(&self.path) && (is_hash(&self.before) || is_hash(&self.after))
    }
}

pub fn is_user_data(path: &str) -> bool {
    NAMES.iter().any(|name| path.contains(name))
}

/// The text of user data in base64, and of any gzip in base64. `None` for any other attribute, and for a hash.
pub fn decoded(path: &str, value: &str) -> Option<String> {
    let text = if value.starts_with(GZIP) {
        let packed = BASE64_STANDARD.decode(value).ok()?;
        let mut unpacked = GzDecoder::new(&packed[..]).take(LONGEST_UNPACKED);
        let text = std::io::read_to_string(&mut unpacked).ok()?;
        (unpacked.limit() > 0).then_some(text)?
    } else if is_user_data(path) {
        String::from_utf8(BASE64_STANDARD.decode(value).ok()?).ok()?
    } else {
        return None;
    };
    let is_text = text
        .chars()
        .all(|letter| !letter.is_control() || letter.is_ascii_whitespace());
    (is_text && text.contains(char::is_whitespace)).then_some(text)
}

/// Masks the value of an attribute. Base64 would hide a secret from the patterns that find it, and cannot be decoded
/// once a part is masked, so user data that holds a secret is given as its masked text.
pub fn masked(path: &str, value: &str, secrets: &Secrets) -> String {
    let as_it_is = secrets.mask(value);
    if value.starts_with(GZIP) {
        // What cannot be read cannot be searched for secrets.
        let Some(text) = decoded(path, value).filter(|_| as_it_is == value) else {
            return MASK.to_owned();
        };
        let text = secrets.mask(&text);
        if text.contains(MASK) {
            return text.into_owned();
        }
    } else if let Some(text) = decoded(path, value) {
        let text = secrets.mask(&text);
        if text.contains(MASK) && text.split(MASK).all(|part| encodes(&as_it_is, part)) {
            return text.into_owned();
        }
        // The base64 text is itself a secret, in whole or in part.
        if as_it_is != value {
            return MASK.to_owned();
        }
    }
    as_it_is.into_owned()
}

/// Whether `part` can be read from `base64`, but for the bytes that share a group of three with its neighbours.
fn encodes(base64: &str, part: &str) -> bool {
    (0..3).any(|skipped| {
        let rest = part.as_bytes().get(skipped..).unwrap_or_default();
        base64.contains(&BASE64_STANDARD.encode(&rest[..rest.len() / 3 * 3]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gzip_is_searched_or_hidden() {
        let secrets = Secrets::default();
        secrets.learn("made-up-Word-17");
        let shown = |bytes: &[u8]| {
            let mut packed = Vec::new();
            flate2::read::GzEncoder::new(bytes, Default::default())
                .read_to_end(&mut packed)
                .unwrap();
            masked("rendered", &BASE64_STANDARD.encode(packed), &secrets)
        };
        assert_eq!(shown(b"join made-up-Word-17\n"), format!("join {MASK}\n"));
        assert_eq!(shown(b"\0 made-up-Word-17"), MASK);
        assert_eq!(shown(&vec![b' '; 2 << 20]), MASK);
        let open = shown(b"echo hello\n");
        assert_eq!(decoded("rendered", &open).as_deref(), Some("echo hello\n"));
    }

    #[test]
    fn decoding_unmasks_nothing() {
        let secrets = Secrets::default();
        secrets.learn("made-up-Word-17");
        let shown = |text: &str| masked("user_data", &BASE64_STANDARD.encode(text), &secrets);
        for shell in ["sh", "zsh", "bash"] {
            assert_eq!(
                shown(&format!(
                    "#!/bin/{shell}\njoin made-up-Word-17\nDB_PASSWORD=hunter22\nreboot now\n"
                )),
                format!("#!/bin/{shell}\njoin {MASK}\nDB_PASSWORD={MASK}\nreboot now\n")
            );
        }
        let open = "#!/bin/sh\necho hello\n";
        assert_eq!(decoded("user_data", &shown(open)).as_deref(), Some(open));
        assert_eq!(decoded("certificate", &shown(open)), None);

        let hidden = "#!/bin/sh\nunlock the-inner-door\nDB_PASSWORD=hunter22\n";
        secrets.learn(&BASE64_STANDARD.encode(hidden));
        assert_eq!(shown(hidden), MASK);
        assert_eq!(shown(&format!("# Start\n\n{hidden}")), MASK);
    }
}
