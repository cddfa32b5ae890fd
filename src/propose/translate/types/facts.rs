//! What is known of a scalar: its type in 0.11, and what it can be in 0.12.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::syntax::hcl1::parse_int;

/// The scalar types of 0.11. Whatever is stored or referred to is text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LegacyType {
    Text,
    Int,
    Float,
    Bool,
}

bitflags::bitflags! {
    /// What a scalar can be in 0.12. The facts of alternatives add up.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ValueFacts: u32 {
        const STRING = 1;
        const NUMBER = 1 << 1;
        /// A boolean that 0.11 spelled "true" or "false".
        const BOOL = 1 << 2;
        /// A boolean that 0.11 spelled "1" or "0".
        const BARE_BOOL = 1 << 3;
        /// A source that we cannot see may give a number.
        const MAYBE_NUMBER = 1 << 4;
        const MAYBE_BOOL = 1 << 5;
        /// Nothing proves it a number of at least zero, as a length or an index is.
        const ANY_SIGN = 1 << 6;
        /// Nothing proves it a small number.
        const ANY_SIZE = 1 << 14;
        /// Some source is below zero, or a difference.
        const NEGATIVE = 1 << 7;
        /// Some source has a fraction that 64 bits do not hold exactly.
        const INEXACT = 1 << 8;
        /// A float, which 0.11 spelled with an exponent from a million on.
        const EXPONENT = 1 << 9;
        /// Some source is text that 0.11 read as an octal or hexadecimal number.
        const ODD_NUMBER = 1 << 10;
        /// Some source is text that only 0.11 read as a boolean, such as "True".
        const ODD_BOOL = 1 << 11;
        const EMPTY = 1 << 12;
        const NON_ASCII = 1 << 13;
        /// A variable that is known only as a boolean, to which `-var` or `TF_VAR_` may give text.
        const MAYBE_TEXT = 1 << 15;
        /// Such a variable whose known values are all "true" or "false" in quotes.
        const USUALLY_TEXT = 1 << 16;
        /// Some source is text that decodes from Base64 to bytes which are not UTF-8.
        const BINARY_BASE64 = 1 << 17;

        const TYPES = Self::STRING.bits() | Self::NUMBER.bits() | Self::BOOL.bits() | Self::BARE_BOOL.bits();
        const UNBOUNDED = Self::ANY_SIGN.bits() | Self::ANY_SIZE.bits();
        const UNSEEN = Self::MAYBE_NUMBER.bits() | Self::MAYBE_BOOL.bits() | Self::MAYBE_TEXT.bits();
        const ANY_TEXT = Self::STRING.bits() | Self::UNBOUNDED.bits();
    }
}

impl ValueFacts {
    /// The facts of a literal string.
    pub fn of_text(text: &str) -> Self {
        let mut facts = Self::STRING;
        match text.parse::<f64>() {
            Ok(number) => facts |= Self::of_number(number) - Self::NUMBER,
            Err(_) => facts |= Self::UNBOUNDED,
        }
        facts.set(
            Self::ODD_NUMBER,
            text == "0x" || parse_int(text).is_some_and(|number| text.parse() != Ok(number)),
        );
        facts.set(
            Self::ODD_BOOL,
            parse_bool(text).is_some() && !matches!(text, "true" | "false" | "1" | "0"),
        );
        facts.set(Self::BINARY_BASE64, binary_base64(text).is_some());
        facts.set(Self::EMPTY, text.is_empty());
        facts.set(Self::NON_ASCII, !text.is_ascii() || text.contains("\r\n"));
        facts
    }

    pub fn of_number(number: f64) -> Self {
        let mut facts = Self::NUMBER;
        facts.set(Self::ANY_SIZE, number.abs() >= 1000.0);
        facts.set(Self::ANY_SIGN | Self::NEGATIVE, number < 0.0);
        facts.set(Self::INEXACT, (number * 1024.0).fract() != 0.0);
        facts
    }

    pub fn types(self) -> Self {
        self & Self::TYPES
    }

    /// Whether it is of this one type, whoever sets it.
    pub fn is_surely(self, types: Self) -> bool {
        self & (Self::TYPES | Self::UNSEEN) == types
    }

    /// The same value after 0.12 has made it a string, which spells a bare boolean "true" or "false".
    pub fn as_string(self) -> Self {
        self.converted_to(Self::STRING | (self & Self::BARE_BOOL))
    }

    /// The same value, converted to another type.
    pub fn converted_to(self, types: Self) -> Self {
        (self - Self::TYPES - Self::UNSEEN) | types
    }
}

/// The bytes that `text` decodes to, if it is Base64 and they are not UTF-8. Go skips line ends.
pub fn binary_base64(text: &str) -> Option<Vec<u8>> {
    if !text
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"+/=\r\n".contains(&byte))
    {
        return None;
    }
    let bytes = STANDARD.decode(text.replace(['\r', '\n'], "")).ok()?;
    str::from_utf8(&bytes).is_err().then_some(bytes)
}

/// Reads a boolean as Go does.
pub fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Some(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Some(false),
        _ => None,
    }
}
