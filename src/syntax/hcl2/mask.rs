//! Gets hcl-edit past text that it reads differently from Terraform, and past the names that we are to repair.
//!
//! It is given a copy in which those places are overwritten byte for byte, so every span holds for the original.

use hcl::edit::parser::Error;

use crate::syntax::hcl1::Fault;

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
        let repaired = if fault.message.contains("redefined object key") {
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
        let word = &before[before
            .trim_end_matches(|c: char| c.is_alphanumeric() || "_-".contains(c))
            .len()..];
        if word.contains(|c: char| c.is_alphabetic() || c == '_') {
            overwrite(copy, dot + 1, "_");
        }
    }
}

/// Terraform ends a heredoc only at a line that holds nothing but the marker, which may be its first line.
fn mask_heredocs(text: &str, copy: &mut String) {
    let mut open: Option<(&str, usize, usize)> = None;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let (content, end) = (line.trim(), offset + line.trim_end().len());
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
                open = line.rfind("<<").and_then(|at| {
                    let marker = line[at + 2..].trim_end().trim_start_matches('-');
                    crate::syntax::is_identifier(marker).then_some((
                        marker,
                        offset + at,
                        offset + line.len(),
                    ))
                });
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
    let is_name = name.starts_with(|c: char| c.is_ascii_digit())
        && crate::syntax::is_identifier(&format!("_{name}"));
    let at = copy.len() - rest.len();
    is_name.then(|| overwrite(copy, at, "_"))?
}

/// Terraform lets an object repeat a key.
fn vary_key(copy: &mut String, key: usize) -> Option<()> {
    let at = key + copy.get(key..)?.find(|c: char| c.is_ascii_alphanumeric())?;
    let next = match *copy.as_bytes().get(at)? {
        letter @ b'A'..=b'Y' => letter + 1,
        _ => b'A',
    };
    overwrite(copy, at, &char::from(next).to_string())
}

/// Terraform lets any part of a `for` expression go on in the next line, before or after an operator.
fn join_lines(copy: &mut String, error: usize) -> Option<()> {
    const OPERATORS: [char; 9] = ['?', ':', '&', '|', '+', '*', '>', '<', '='];
    let (before, after) = (
        copy.get(..error)?.trim_end(),
        copy.get(error..)?.trim_start(),
    );
    let gap = before.len()..copy.len() - after.len();
    let is_in_for = || {
        let mut depth = 0;
        let opening = before.rfind(|c| {
            depth +=
                i32::from(matches!(c, ')' | ']' | '}')) - i32::from(matches!(c, '(' | '[' | '{'));
            depth < 0
        });
        opening.is_some_and(|at| before[at + 1..].split_whitespace().next() == Some("for"))
    };
    let is_joined =
        before.ends_with(OPERATORS) || after.starts_with(OPERATORS) || before.ends_with("for");
    let is_gap = copy[gap.clone()].contains('\n') && is_joined && is_in_for();
    is_gap.then(|| overwrite(copy, gap.start, &" ".repeat(gap.len())))?
}
