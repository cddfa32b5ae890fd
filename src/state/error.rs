//! Why a file cannot be read as a state, and the limits that are checked before it is parsed.

/// States beyond this size are refused before they are read.
pub const MAX_BYTES: u64 = 1 << 30;
/// States nested deeper than this are refused.
const MAX_DEPTH: usize = 100;

#[derive(Debug, thiserror::Error)]
pub enum StateError {
    #[error("it is cut short at line {0}; restore it from a backup")]
    Truncated(usize),
    #[error(
        "it starts with a byte-order mark, which Terraform cannot read; save it as plain UTF-8"
    )]
    ByteOrderMark,
    #[error(
        "it is saved as UTF-16, as PowerShell's `>` does, which Terraform cannot read; save it as UTF-8"
    )]
    Utf16,
    #[error("it is not a Terraform state: {0}")]
    Foreign(String),
    #[error("it has format {0}, which only Terraform 0.11 can convert")]
    Ancient(u64),
    #[error("it has format {0}, which is newer than this tfuplift knows")]
    Future(u64),
    #[error("OpenTofu has encrypted it, and tfuplift works only on states that are not encrypted")]
    Encrypted,
    #[error("it is larger than the limit of 1 GiB")]
    TooLarge,
    #[error("it is nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
}

impl From<serde_json::Error> for StateError {
    /// Leaves out serde's own words for a wrong type, since they quote the value.
    fn from(error: serde_json::Error) -> Self {
        match error.classify() {
            serde_json::error::Category::Eof => Self::Truncated(error.line()),
            serde_json::error::Category::Data => {
                Self::Foreign("a field is missing or has another type".into())
            }
            _ => Self::Foreign(error.to_string()),
        }
    }
}

/// Checks the encoding, the size and the depth of nesting.
pub(super) fn check_limits(bytes: &[u8]) -> Result<(), StateError> {
    match bytes {
        [0xEF, 0xBB, 0xBF, ..] => return Err(StateError::ByteOrderMark),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => return Err(StateError::Utf16),
        _ if bytes.len() as u64 > MAX_BYTES => return Err(StateError::TooLarge),
        _ => {}
    }
    let mut depth = 0usize;
    let mut in_string = false;
    let mut rest = bytes.iter();
    while let Some(byte) = rest.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => {
                // Skips the escaped byte.
                rest.next();
            }
            b'{' | b'[' if !in_string && depth == MAX_DEPTH => return Err(StateError::TooDeep),
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}
