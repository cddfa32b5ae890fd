//! Lets hcl-edit parse text that it would reject: text that Terraform accepts, and the names that we repair.
//!
//! hcl-edit gets a copy in which those places are overwritten with as many bytes, so every span is also
//! valid in the original.

use hcl::edit::parser::Error;

use crate::syntax::fault::Fault;
use crate::syntax::is_identifier;

/// Part of hcl-edit's message for a repeated key. Its errors have no kind to match on.
const REPEATED_KEY: &str = "redefined object key";

/// Each repair parses the text again.
const MAX_REPAIRS: usize = 200;

/// The tree, and the copy that it was read from.
pub(super) fn parse<T>(
    text: &str,
    parser: fn(&str) -> Result<T, Error>,
) -> Result<(T, String), Fault> {
    let mut copy = text.to_owned();
    if text.starts_with('\u{feff}') {
        overwrite(&mut copy, 0, "   ");
    }
    mask_digits(text, &mut copy);
    mask_heredocs(text, &mut copy);
    for _ in 0..MAX_REPAIRS {
        let error = match parser(&copy) {
            Ok(tree) => return Ok((tree, copy)),
            Err(error) => error,
        };
        let fault = Fault {
            offset: error.location().offset(),
            message: error.message().to_owned(),
        };
        let repaired = if fault.message.contains(REPEATED_KEY) {
            vary_key(&mut copy, fault.offset)
        } else {
            mask_argument(&mut copy, fault.offset).or_else(|| join_lines(&mut copy, fault.offset))
        };
        if repaired.is_none() {
            return Err(fault);
        }
    }
    Fault::at(
        0,
        "this file repeats too many keys, or has too many names that 0.12 rejects",
    )
}

fn overwrite(copy: &mut String, at: usize, with: &str) -> Option<()> {
    copy.get(at..at + with.len())?;
    copy.replace_range(at..at + with.len(), with);
    Some(())
}

/// A digit after a name and a dot starts a name that 0.12 rejects, or an old-style index. Both become names.
fn mask_digits(text: &str, copy: &mut String) {
    for (dot, _) in text
        .match_indices('.')
        .filter(|(dot, _)| text[dot + 1..].starts_with(char::is_numeric))
    {
        let before = &copy[..dot];
        let word_start = before
            .trim_end_matches(|c: char| c.is_alphanumeric() || "_-".contains(c))
            .len();
        let word = &before[word_start..];
        if word.contains(|c: char| c.is_alphabetic() || c == '_') {
            overwrite(copy, dot + 1, "_");
        }
    }
}

/// Terraform ends a heredoc only at a line that holds nothing but the marker, which may be its first line.
fn mask_heredocs(text: &str, copy: &mut String) {
    // The marker of the open heredoc, the offset of its `<<`, and the offset of its first line.
    let mut open: Option<(&str, usize, usize)> = None;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let content = line.trim();
        let end = offset + line.trim_end().len();
        match open {
            Some((marker, start, first_line)) if content == marker => {
                if first_line == offset {
                    overwrite(copy, start, &format!("\"{}\"", " ".repeat(end - start - 2)));
                }
                open = None;
            }
            Some((marker, ..)) if content.starts_with(marker) => {
                overwrite(copy, end - content.len(), ".");
            }
            None if !content.starts_with(['#', '/']) => {
                if let Some(at) = line.rfind("<<") {
                    let marker = line[at + 2..].trim_end().trim_start_matches('-');
                    if is_identifier(marker) {
                        open = Some((marker, offset + at, offset + line.len()));
                    }
                }
            }
            _ => {}
        }
        offset += line.len();
    }
}

/// `0.12upgrade` drops the quotes of an argument whose name starts with a digit.
fn mask_argument(copy: &mut String, error: usize) -> Option<()> {
    let line = copy.get(..error)?.rfind('\n').map_or(0, |end| end + 1);
    let rest = copy[line..].trim_start();
    let name = rest.split_once('=')?.0.trim_end();
    if !name.starts_with(|c: char| c.is_ascii_digit()) || !is_identifier(&format!("_{name}")) {
        return None;
    }
    let at = copy.len() - rest.len();
    overwrite(copy, at, "_")
}

/// Terraform lets an object repeat a key. Changes one character of the key at offset `key`.
fn vary_key(copy: &mut String, key: usize) -> Option<()> {
    let at = key + copy.get(key..)?.find(|c: char| c.is_ascii_alphanumeric())?;
    let next = match *copy.as_bytes().get(at)? {
        letter @ b'A'..=b'Y' => letter + 1,
        _ => b'A',
    };
    overwrite(copy, at, &char::from(next).to_string())
}

/// Terraform lets a `for` expression continue on the next line, before or after an operator.
fn join_lines(copy: &mut String, error: usize) -> Option<()> {
    const OPERATORS: [char; 9] = ['?', ':', '&', '|', '+', '*', '>', '<', '='];
    let before = copy.get(..error)?.trim_end();
    let after = copy.get(error..)?.trim_start();
    let gap = before.len()..copy.len() - after.len();
    let continues =
        before.ends_with(OPERATORS) || after.starts_with(OPERATORS) || before.ends_with("for");
    if copy[gap.clone()].contains('\n') && continues && ends_inside_for(before) {
        overwrite(copy, gap.start, &" ".repeat(gap.len()))
    } else {
        None
    }
}

/// Whether `for` follows the innermost bracket that is still open at the end of `text`.
fn ends_inside_for(text: &str) -> bool {
    let mut depth = 0;
    for (at, character) in text.char_indices().rev() {
        match character {
            ')' | ']' | '}' => depth += 1,
            '(' | '[' | '{' if depth > 0 => depth -= 1,
            '(' | '[' | '{' => return text[at + 1..].split_whitespace().next() == Some("for"),
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hcl_edit_reports_a_repeated_key_in_the_words_and_at_the_place_that_we_expect() {
        let text = "a = { k = 1, k = 2 }";
        let error = hcl::edit::parser::parse_body(text).unwrap_err();
        assert!(error.message().contains(REPEATED_KEY), "{error}");
        assert_eq!(text[error.location().offset()..].trim_start(), "k = 2 }");
    }
}
