//! Numbers as 0.11 reads them.

use super::tree::Kind;
use crate::syntax::fault::Fault;

/// Reads the number `text`, which starts at `offset` in its file.
pub(super) fn parse(text: &str, offset: usize) -> Result<Kind, Fault> {
    let is_float = text.contains(['.', 'e', 'E']) && !text.contains(['x', 'X']);
    let kind = if is_float {
        let finite = text.parse().ok().filter(|number: &f64| number.is_finite());
        finite.map(Kind::Float)
    } else {
        parse_int(text).map(Kind::Int)
    };
    match kind {
        Some(kind) => Ok(kind),
        None => Fault::at(offset, "this is not a number that 0.11 reads"),
    }
}

/// Reads a whole number as Go does: `0x` starts a hexadecimal and `0` an octal number.
pub fn parse_int(text: &str) -> Option<i64> {
    let digits = text.trim_prefix(['-', '+']);
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    if digits.starts_with(['-', '+']) {
        return None;
    }
    let size = i128::from_str_radix(digits, radix).ok()?;
    i64::try_from(if text.starts_with('-') { -size } else { size }).ok()
}
