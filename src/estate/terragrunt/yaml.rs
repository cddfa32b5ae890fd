//! Terraform's `yamldecode`.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::value;
use crate::secrets::pattern;

/// `None` if the text is no YAML, or if Terraform may read it otherwise than our parser.
pub fn decode(text: &str) -> Option<Value> {
    // Terraform rewrites a date, and a key such as `yes`, unless it has quotes. The parsed value no longer shows those.
    static REWRITTEN: LazyLock<Regex> = LazyLock::new(|| {
        let date = r"\d{4}-\d\d?-\d\d?([Tt ]\d|\s*($|[,\]}#]))";
        let flag_as_key = r"(?i:y|n|yes|no|on|off):(\s|$)";
        pattern(&format!(r"(?m)(^|[:-] |[\[{{,]) *({date}|{flag_as_key})"))
    });
    if REWRITTEN.is_match(text) {
        return None;
    }
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { enforce_alias_anchor_ratio: false },
        allow_numeric_underscores: false,
    };
    let mut decoded = serde_saphyr::from_str_with_options(text, options).ok()?;
    drop_empty_fractions(&mut decoded);
    Some(decoded)
}

/// HCL has one kind of number, and writes `1e3` as `1000`.
fn drop_empty_fractions(decoded: &mut Value) {
    match decoded {
        Value::Array(list) => list.iter_mut().for_each(drop_empty_fractions),
        Value::Object(map) => map.values_mut().for_each(drop_empty_fractions),
        Value::Number(number) if number.is_f64() => {
            if let Some(Ok(plain)) = number.as_f64().map(value::from_number) {
                *decoded = plain;
            }
        }
        _ => {}
    }
}
