//! Replacements of byte ranges.

use super::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: impl Into<Span>, text: impl Into<String>) -> Self {
        Self {
            span: span.into(),
            text: text.into(),
        }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(Span::at(offset), text)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the edit of bytes {}..{} overlaps another or lies outside the text", .0.start, .0.end)]
pub struct OverlapError(pub Span);

/// Applies edits given in any order. Equal edits count once; insertions at one offset keep their order.
pub fn apply_edits(text: &str, mut edits: Vec<Edit>) -> Result<String, OverlapError> {
    edits.sort_by_key(|edit| edit.span);
    edits.dedup();
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for Edit { span, text: new } in edits {
        let is_inside = text.get(span.start..span.end).is_some();
        match text.get(copied..span.start) {
            Some(kept) if is_inside => result.push_str(kept),
            _ => return Err(OverlapError(span)),
        }
        result.push_str(&new);
        copied = span.end;
    }
    result.push_str(&text[copied..]);
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_apply_in_any_order_and_may_not_overlap() {
        let edits = vec![
            Edit::replace(2..3, "C"),
            Edit::insert(0, ">"),
            Edit::replace(0..1, "A"),
        ];
        assert_eq!(apply_edits("abcd", edits).unwrap(), ">AbCd");
        assert!(
            apply_edits(
                "abcd",
                vec![Edit::replace(0..2, ""), Edit::replace(1..3, "")]
            )
            .is_err()
        );
        assert!(apply_edits("abcd", vec![Edit::replace(3..9, "")]).is_err());
    }
}
