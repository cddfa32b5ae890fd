//! What a name says about the value that is stored under it.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::values::is_environment;

/// A word that ends like this names a secret, as `dbpassword` does.
const SECRET_ENDINGS: &[&str] = &[
    "accesskey",
    "apikey",
    "authkey",
    "credential",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "secret",
    "secretkey",
    "token",
];
static SECRET_WORDS: Words = Words::new("creds dsn pass psk pw pwd");
/// The words that make a `key` secret wherever it stands in a name.
static KEY_KINDS: Words = Words::new(
    "access account admin api app application auth client encryption license master \
    preshared primary priv private secondary secret shared signing ssl tls",
);
/// The words that make a `key` harmless. After any other word it is taken for a service's API key, as in `datadog_key`.
static HARMLESS_KEYS: Words = Words::new(
    "annotation attribute authorized backend bucket cache caching cmk condition config \
    context create crypto dimension ec2 enable env environment field file filter foreign generate gpg group has \
    hash header host id index input instance kms label lock lookup map mapping match metadata metric name object \
    output owned parameter partition path pgp prefix pub public range rate remote response reuse route row s3 \
    selector shard sort source split stack stage state tag taint tfstate toleration topology unique use",
);
/// Words after `key` that name something else than the key, as in `key_pair` and `key_vault`.
static KEY_THINGS: Words = Words::new("pair ring schema spec store usage vault");
/// The words before `auth` that make it a user and a password.
static AUTH_KINDS: Words = Words::new("basic http proxy");
/// Tokens that only make a request repeatable, or name a setting.
static HARMLESS_TOKENS: Words = Words::new("creation dkim idempotency next unexpected");
/// Services whose `url` is a credential.
static SECRET_URLS: Words = Words::new("discord hook presigned sas signed slack teams webhook");
/// Words that only say in which form a value is given.
static FORMS: Words =
    Words::new("b64 base64 content data hash json list map openssh pem plaintext raw string value");
/// Words that say that a value describes a thing, so that `secret_arn` is not the secret.
static DESCRIPTIONS: Words = Words::new(
    "age algorithm alias arn backend bit bucket char character cidr count day description \
    digest dir directory domain duration enable enabled endpoint engine event expiration expiry family file \
    filename fingerprint format header host hostname hour id identifier image label len length lifetime location \
    manager method minute mode mount name namespace path permission policy port prefix protocol provider ref \
    region required role rotation scope second size sku source status suffix tag timeout ttl type uri url \
    username validity version zone",
);
/// Last words of harmless settings. Unlike `DESCRIPTIONS`, they leave a secret name secret: `password_app_user`.
static SETTINGS: Words = Words::new(
    "address cluster database db env environment network project queue stage subnet subnetwork table topic \
    user vpc workspace",
);

/// Attributes that are secret although their names do not say so. Used when there is no schema.
const SECRET_ATTRIBUTES: &[(&str, &str)] = &[
    ("aws_kms_ciphertext", "plaintext"),
    ("aws_kms_secrets", "plaintext"),
    ("aws_secretsmanager_secret_version", "secret_binary"),
    ("aws_ssm_parameter", "value"),
    ("azurerm_key_vault_secret", "value"),
    ("azurerm_virtual_machine_extension", "protected_settings"),
    ("helm_release", "set_sensitive"),
    ("kubernetes_secret", "data"),
    ("local_file", "sensitive_content"),
    ("openstack_keymanager_secret_v1", "payload"),
    ("random_password", "result"),
    ("vault_generic_secret", "data"),
    ("vault_generic_secret", "data_json"),
];

/// The attributes of a resource type that are known to be secret.
pub fn secret_attributes(type_name: &str) -> impl Iterator<Item = &'static str> {
    SECRET_ATTRIBUTES
        .iter()
        .filter(move |(listed, _)| *listed == type_name)
        .map(|(_, attribute)| *attribute)
}

/// Whether a value stored under this attribute, variable or flag name is likely to be secret.
/// In a dotted path the last step decides, leaving out steps that are only a number or a form such as `data`.
pub fn is_secret_name(name: &str) -> bool {
    let mut steps = name
        .rsplit('.')
        .map(words)
        .filter(|words| !words.iter().all(|word| FORMS.has(word)));
    let Some(mut words) = steps.next() else {
        return false;
    };
    if words == ["key"] {
        return steps
            .next()
            .is_some_and(|step| step.last().is_some_and(|kind| KEY_KINDS.has(kind)));
    }
    if let Some(position) = words
        .windows(2)
        .position(|pair| pair[0] == "connection" && stem(&pair[1]) == "string")
    {
        return !describes(&words[position + 2..]);
    }
    while words
        .last()
        .is_some_and(|word| FORMS.has(word) || is_environment(word))
    {
        words.pop();
    }
    (0..words.len()).any(|position| {
        names_a_secret(&words[..position], &words[position], &words[position + 1..])
    })
}

/// Whether the name says that its value describes something, as `region`, `db_name` and `vpc_id` do.
pub fn is_descriptive_name(name: &str) -> bool {
    words(name)
        .last()
        .is_some_and(|word| DESCRIPTIONS.has(word) || SETTINGS.has(word))
}

fn names_a_secret(before: &[String], word: &str, after: &[String]) -> bool {
    let kind = before.last().map_or("", String::as_str);
    match stem(word) {
        "key" if KEY_KINDS.has(kind) => !describes(after),
        "key" => {
            let names_another_thing = after.first().is_some_and(|word| KEY_THINGS.has(word));
            !kind.is_empty()
                && !HARMLESS_KEYS.has(kind)
                && !describes(after)
                && !names_another_thing
        }
        "auth" => AUTH_KINDS.has(kind) && !describes(after),
        "token" if HARMLESS_TOKENS.has(kind) => false,
        // A setting of EC2, unlike `CONSUL_HTTP_TOKEN`.
        "token" if kind == "http" && word == "tokens" => false,
        "webhook" => !describes(after),
        "url" | "uri" | "endpoint" => SECRET_URLS.has(kind) && !describes(after),
        stem => {
            let is_secret =
                SECRET_WORDS.has(word) || SECRET_ENDINGS.iter().any(|end| stem.ends_with(end));
            is_secret && !describes(after)
        }
    }
}

/// Whether the words after a secret word name a fact about the secret, as in `password_length`.
fn describes(after: &[String]) -> bool {
    let is_description = |word: &String| DESCRIPTIONS.has(word);
    // What follows `for` or `of` is the owner of the secret, as in `password_for_db_host`.
    if after
        .first()
        .is_some_and(|word| word == "for" || word == "of")
    {
        return false;
    }
    after.first().is_some_and(is_description) || after.last().is_some_and(is_description)
}

/// The words of a name in lower case, split at signs and at capitals. Digits stay with the word before them.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut previous = ' ';
    for character in name.chars() {
        let starts_word = !previous.is_ascii_alphanumeric()
            || (character.is_ascii_uppercase() && previous.is_ascii_lowercase())
            || (character.is_ascii_alphabetic() && previous.is_ascii_digit());
        if character.is_ascii_alphabetic() && starts_word {
            words.push(String::new());
        }
        if character.is_ascii_alphanumeric()
            && let Some(word) = words.last_mut()
        {
            word.push(character.to_ascii_lowercase());
        }
        previous = character;
    }
    words
}

/// A word without a number or a plural's `s` at its end.
fn stem(word: &str) -> &str {
    let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
    word.strip_suffix('s')
        .filter(|singular| !singular.ends_with('s'))
        .unwrap_or(word)
}

/// A set of words, written with blanks between them. It also has their plurals and numbered forms.
struct Words {
    text: &'static str,
    set: OnceLock<HashSet<&'static str>>,
}

impl Words {
    const fn new(text: &'static str) -> Self {
        Self {
            text,
            set: OnceLock::new(),
        }
    }

    fn has(&self, word: &str) -> bool {
        let set = self
            .set
            .get_or_init(|| self.text.split_whitespace().collect());
        set.contains(word) || set.contains(stem(word))
    }
}
