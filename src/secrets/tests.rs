use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const KEY_LINE: &str = "MHcCAQEEIBxq3VfZ0mPq8d1Lw7nYc2Rk5TgU9sJhA4eXo6BvNzD1oAoGCCqGSM49";

fn knowing(value: &str) -> Secrets {
    let secrets = Secrets::default();
    secrets.clone().learn(value);
    secrets
}

#[test]
fn a_learnt_value_is_masked_in_every_spelling() {
    let secrets = knowing(r#"a"b<c'd${e} f"#);
    for text in [
        r#"a"b<c'd${e} f"#,
        r#"a\"b<c'd${e} f"#,
        r#"a\"b\u003cc'd${e} f"#,
        r#"a\"b<c'd$${e} f"#,
        r#"a"b<c'\''d${e} f"#,
        "a%22b%3Cc%27d%24%7Be%7D%20f",
    ] {
        assert_eq!(secrets.mask(&format!("x{text}x")), "x(sensitive)x");
    }
}

#[test]
fn what_is_learnt_later_is_masked_too_and_overlaps_leave_nothing() {
    let secrets = knowing("Abcdefghij");
    assert_eq!(secrets.mask("AbcdefghijklmN"), "(sensitive)klmN");
    secrets.learn("ghijklmN");
    assert_eq!(secrets.mask("AbcdefghijklmN"), MASK);
}

#[test]
fn a_long_secret_is_masked_line_by_line() {
    let secrets = knowing("{\r\n  first secret line\r\n  pin9\r\n  done\r\n}");
    assert_eq!(
        secrets.mask("+ first secret line\n} done"),
        "+ (sensitive)\n} done"
    );
    assert_eq!(secrets.mask(r"x\npin9\n"), r"x\n(sensitive)\n");
}

#[test]
fn short_values_do_not_blank_out_other_text() {
    for value in ["1", "true", "", "ab", "sensitive"] {
        assert_eq!(
            knowing(value).mask("1 true cab (sensitive)"),
            "1 true cab (sensitive)"
        );
    }
    assert_eq!(
        knowing("test").mask("latest a_b.test x/test test."),
        "latest a_b.test x/(sensitive) (sensitive)."
    );
    assert_eq!(
        knowing("password").mask("random_password.db 'password'"),
        "random_password.db '(sensitive)'"
    );
}

#[test]
fn only_a_secret_setting_is_masked() {
    let secrets = Secrets::default();
    let harmless = [
        ("env", "prdo"),
        ("region", "eu-west-1"),
        ("key", "App1/prod.tfstate"),
        ("vm_size", "Standard_D2s_v3"),
    ];
    let secret = [
        ("db_password", "correct-horse"),
        ("other", "Zq7Made9Up"),
        ("db", "mysql://a:made-up@db"),
    ];
    for (name, value) in harmless.into_iter().chain(secret) {
        secrets.learn_setting(name, value);
    }
    for (name, value) in harmless {
        assert!(
            secrets.mask(value) == value && !secrets.is_secret_setting(name, value),
            "{name}"
        );
    }
    for (name, value) in secret {
        assert!(
            secrets.mask(value) != value && secrets.is_secret_setting(name, value),
            "{name}"
        );
    }
    assert!(!secrets.is_secret_setting("pin", "123"));
    secrets.learn_secret_setting("pin");
    assert!(secrets.is_secret_setting("pin", "123"));
}

#[test]
fn a_secret_word_counts_anywhere_in_a_name_unless_the_rest_describes_it() {
    let secret = "db_passwords db_password_prod password_app_user adminPassword2 PGPASSWORD datadog_key \
        datadog_key_prod api_key_for_ci private_key_pem slack_webhook slack_webhook_url sentry_dsn tls.key \
        storage_connection_string_0 secret.data tokens.0";
    for name in secret.split_whitespace() {
        assert!(is_secret_name(name), "{name}");
    }
    let harmless = "key keys key_name kms_key kms_key_id secret_arn password_length password_min_length ssh_key_name \
        ssh_public_key hash_key partition_key s3_key tag.0.key tag_keys state_key token_ttl token_url bypass \
        private_key_path webhook_events creation_token random_password.db.keepers enable_key_rotation url";
    for name in harmless.split_whitespace() {
        assert!(!is_secret_name(name), "{name}");
    }
}

#[test]
fn webhooks_and_tokens_are_known_by_their_shape() {
    let made_up = "madeup0000madeup0000madeup";
    for (before, after) in [
        ("https://hooks.slack.com/services/", ""),
        ("https://discord.com/api/webhooks/", ""),
        ("https://example.webhook.office.com/webhookb2/", ""),
        ("https://chat.example.com/hooks/", ""),
        ("https://example.com/a?v=1&sig=", "&b=2"),
        ("https://example.com/a?access_token=", "&b=2"),
    ] {
        assert_eq!(
            Secrets::default().mask(&format!("{before}{made_up}{after}")),
            format!("{before}{MASK}{after}")
        );
    }
    for prefix in ["sk_live_", "hvs.", "xapp-", "dckr_pat_"] {
        assert_eq!(Secrets::default().mask(&format!("{prefix}{made_up}")), MASK);
    }
}

#[test]
fn what_looks_secret_is_masked_unlearnt() {
    for (text, masked) in [
        (
            r#"  password = "hunter2" # old"#,
            r#"  password = "(sensitive)" # old"#,
        ),
        (
            r#"{"clientSecret": "a\"b"}"#,
            r#"{"clientSecret": "(sensitive)"}"#,
        ),
        (
            r#""{\"api_key\":\"abc\"}""#,
            r#""{\"api_key\":\"(sensitive)\"}""#,
        ),
        (
            r#"tags.token: "a" => "b""#,
            r#"tags.token: "(sensitive)" => "(sensitive)""#,
        ),
        (
            "-var db_pass=abc -var n=1",
            "-var db_pass=(sensitive) -var n=1",
        ),
        (
            "-backend-config=secret_key=abc",
            "-backend-config=secret_key=(sensitive)",
        ),
        ("  password: abc\n", "  password: (sensitive)\n"),
        (
            "postgres://app:p@ss@db:5432/x",
            "postgres://app:(sensitive)@db:5432/x",
        ),
        (
            r#"# passwords = { "dev" = "a", n = 1, prod = ["b"], name = "c" } "d""#,
            r#"# passwords = { "dev" = "(sensitive)", n = 1, prod = ["(sensitive)"], name = "c" } "d""#,
        ),
        (
            r#"variable "passwords" { default { a = "123" } }"#,
            r#"variable "passwords" { default { a = "(sensitive)" } }"#,
        ),
        (r#"slack_url = "a""#, r#"slack_url = "(sensitive)""#),
        ("id AKIAIOSFODNN7EXAMPLE.", "id (sensitive)."),
        (
            "variable \"db_password\" {\n  default = \"abc\"\n}",
            "variable \"db_password\" {\n  default = \"(sensitive)\"\n}",
        ),
        (&format!("+{KEY_LINE}"), "+(sensitive)"),
    ] {
        assert_eq!(Secrets::default().mask(text), masked);
        assert_eq!(Secrets::default().mask(masked), masked);
    }
}

#[test]
fn a_private_key_is_masked_whole_cut_short_or_quoted() {
    let key = format!(
        "-----BEGIN EC PRIVATE KEY-----\n{KEY_LINE}\nAwEHoUQ=\n-----END EC PRIVATE KEY-----\n"
    );
    for text in [key.clone(), key.replace('\n', "\\n"), key[..70].to_owned()] {
        let masked = Secrets::default().mask(&text).into_owned();
        assert!(
            !masked.contains("MHcC") && !masked.contains("AwEH"),
            "{masked}"
        );
        assert_eq!(masked.lines().count(), text.lines().count());
    }
    let secrets = Secrets::default();
    secrets.learn_source(&key);
    assert_eq!(secrets.mask("AwEHoUQ="), MASK);
}

#[test]
fn ordinary_text_stays() {
    for text in [
        r#"key = "app/terraform.tfstate""#,
        r#"key_name = "deploy""#,
        r#"kms_key_id = "alias/a" public_key = "ssh-rsa A" creation_token = "fs" secret_name = "db""#,
        r#"password = "${var.password}""#,
        r#"token = "${lookup(var.tokens, "a")}""#,
        r#"private_key = "${file("id_rsa")}""#,
        "password = var.password",
        r#"passwords = [var.all["prod"]]"#,
        r#"network_key = "network/terraform.tfstate""#,
        "https://hooks.slack.com/services/${var.path}",
        "password = random_password.db.result",
        "random_password.db: Refreshing state... [id=none]",
        "aws_secretsmanager_secret.token: Refreshing state...",
        "At 5:7: Unknown token: 5:7 ASSIGN",
        "https://example.com:8443/a@b git::ssh://git@example.com/a",
        "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
    ] {
        assert_eq!(Secrets::default().mask(text), text);
    }
}

#[test]
fn control_characters_become_text() {
    assert_eq!(
        printable("é\x1b[2J\n\u{9b}\u{202e}\x7f"),
        r"é\x1b[2J\n\u{9b}\u{202e}\x7f"
    );
}

#[test]
fn redacting_hides_accounts_addresses_and_home() {
    let redacted = |text| redact(text, Some(Path::new("/home/ana/"))).into_owned();
    assert_eq!(
        redacted(
            "arn:aws:iam::123456789012:role/a 10.1.2.3/32 2001:db8::1 ip-10-1-2-3.internal /home/ana/x"
        ),
        "arn:aws:iam::XXXXXXXXXXXX:role/a x.x.x.x/32 x:x::x ip-x-x-x-x.internal ~/x"
    );
    let plain =
        "0.11.14 0.0.0.0/0 ::/0 10:15:30 /home/anatole 5b0c1f0e-0000-4000-8000-000000000001";
    assert_eq!(redacted(plain), plain);
    let without_account = "arn:aws:ec2:us-east-1::volume/vol-1";
    assert_eq!(redacted(without_account), without_account);
    assert_eq!(
        redacted("arn:aws:ec2::123456789012:ipam/a"),
        "arn:aws:ec2::XXXXXXXXXXXX:ipam/a"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Default::default() })]

    #[test]
    fn masking_keeps_the_lines_and_drops_the_secret(
        secret in "[A-Z0-9é]{8,12}",
        around in prop::array::uniform2(r#"(password|token|://|[=:"'\\@ \né]|[a-z]){0,24}"#),
    ) {
        let text = format!("{}{secret}{}", around[0], around[1]);
        let masked = knowing(&secret).mask(&text).into_owned();
        prop_assert!(!masked.contains(&secret));
        prop_assert_eq!(masked.lines().count(), text.lines().count());
    }
}

#[test]
fn a_secret_is_masked_in_capitals_and_inside_a_longer_base64_text() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let secrets = knowing("Hunter2-hunter2");
    assert_eq!(secrets.mask("HUNTER2-HUNTER2"), MASK);
    for user in ["ab", "abc", "abcd"] {
        let header = BASE64_STANDARD.encode(format!("{user}:Hunter2-hunter2"));
        let shown = secrets.mask(&header).replace(MASK, "");
        assert!(shown.len() + 16 <= header.len(), "{shown}");
    }
}

#[test]
fn secrets_with_words_after_their_name_or_inside_a_header_are_masked() {
    for text in [
        r#"datadog_key_eu = "Leak01aaaa""#,
        r#"password_for_db_host = "Leak01aaaa""#,
        r#"webhook_alerts = "https://example.com/Leak01aaaa""#,
        r#"ssh_key = "Leak01aaaa""#,
        r#"basic_auth = "admin:Leak01aaaa""#,
        r#"Authorization = "Bearer Leak01aaaa""#,
        r#"mysql = "root:Leak01aaaa@tcp(db:3306)/x""#,
        "api_token: Leak01aaaa ${var.x}",
    ] {
        assert!(!Secrets::default().mask(text).contains("Leak"), "{text}");
    }
    for text in [
        r#"azure_key_vault = "main""#,
        r#"enable_auth = "oidc""#,
        "Bearer authentication",
    ] {
        assert_eq!(Secrets::default().mask(text), text);
    }
}

#[test]
fn the_copies_of_a_short_secret_are_masked_and_longer_words_are_not() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    for secret in ["hunter2", "pw#12", "postgres"] {
        let secrets = knowing(secret);
        let encoded = BASE64_STANDARD.encode(secret);
        assert_eq!(secrets.mask(&encoded).trim_end_matches('='), MASK);
        assert_eq!(secrets.mask(&secret.to_uppercase()), MASK);
        for user in ["ab", "abc", "abcd"] {
            let header = BASE64_STANDARD.encode(format!("{user}:{secret}"));
            assert!(secrets.mask(&header).contains(MASK), "{user}:{secret}");
        }
    }
    let script = BASE64_STANDARD.encode("postgres --version");
    for text in ["POSTGRES_USER", "POSTGRESQL", &script] {
        assert_eq!(knowing("postgres").mask(text), text);
    }
}
