//! Which YAML scalars each release takes for numbers.

use std::sync::LazyLock;

use regex::Regex;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use super::today::release;
use crate::secrets::pattern;
use crate::syntax::Span;
use crate::version::Release;

/// A key or a value without quotes or a tag, whose type `yamldecode` chooses.
pub struct Scalar {
    pub value: String,
    pub span: Span,
    /// Whether it follows a `|` or a `>`, where quotes would be part of the text.
    pub is_block: bool,
}

/// `None` if the text is no YAML.
pub fn untyped_scalars(yaml: &str) -> Option<Vec<Scalar>> {
    let mut scalars = Vec::new();
    for event in Parser::new_from_str(yaml) {
        if let (
            Event::Scalar {
                value,
                style,
                tag: None,
                ..
            },
            span,
        ) = event.ok()?
            && !matches!(
                style,
                ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. }
            )
        {
            scalars.push(Scalar {
                value: value.into_owned(),
                span: span.byte_range()?.into(),
                is_block: !matches!(style, ScalarStyle::Plain { .. }),
            });
        }
    }
    Some(scalars)
}

impl Scalar {
    /// Whether a release takes it for a number. Where two do, they agree on its value.
    pub fn is_number_in(&self, reader: Release) -> bool {
        static DECIMAL: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^[-+]?(\.[0-9]+|[0-9]+\.?[0-9]*)([eE][-+]?[0-9]+)?$"));
        static IN_0_12: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"^([-+]?(\.[0-9]+|[0-9]+\.?[0-9]*)([eEpP][-+]?[0-9]+)?|-?0b[01]+|[-+][iI]nf)$")
        });
        static IN_0_13: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^[-+]?(0o[0-7_]+|[0-9_]*|0x[0-9a-fA-F_]+)$"));
        static IN_1_10: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(0o[0-7]+|0x[0-9a-fA-F]+)$"));
        let text = &self.value;
        if DECIMAL.is_match(text) {
            true
        } else if !text
            .starts_with(|first: char| first.is_ascii_digit() || matches!(first, '+' | '-'))
        {
            false
        } else if reader < Release::V0_13 {
            IN_0_12.is_match(&text.replace('_', ""))
        } else if reader < release(1, 10) {
            IN_0_13.is_match(text)
        } else {
            IN_1_10.is_match(text)
        }
    }

    /// The number that it stands for, as every release reads it.
    pub fn as_decimal(&self) -> Option<String> {
        let plain = self.value.replace('_', "");
        let digits = plain.trim_start_matches(['+', '-']);
        let sign = &plain[..plain.len() - digits.len()];
        for (prefix, base) in [("0b", 2), ("0o", 8), ("0x", 16)] {
            if let Some(digits) = digits.strip_prefix(prefix) {
                return Some(format!("{sign}{}", u64::from_str_radix(digits, base).ok()?));
            }
        }
        // That leaves out an infinity and a binary exponent, by which hardly anyone means a number.
        plain.parse().is_ok_and(f64::is_finite).then_some(plain)
    }
}
