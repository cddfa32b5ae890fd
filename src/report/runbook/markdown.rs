//! Markdown in which outside text stays text, and nothing that a reader may copy is escaped with a backslash.

/// In a word, these would be markup.
const MARKUP: &str = "\\`*_[]<>&~$#";

/// A sentence of ours, whose code spans stay. Any other word that is a name, or would be markup, becomes one too.
pub fn prose(text: &str) -> String {
    let (mut out, mut rest) = (String::new(), text);
    while !rest.is_empty() {
        let word = rest.trim_start_matches([' ', '(']);
        out += &rest[..rest.len() - word.len()];
        if let Some((code, after)) = leading_span(word) {
            out += &code_span(code);
            rest = after;
            continue;
        }
        let word_end = word.find(' ').unwrap_or(word.len());
        let bare = word[..word_end].trim_end_matches(is_closing);
        out += &if is_name(bare) {
            code_span(bare)
        } else {
            bare.to_owned()
        };
        out += &word[bare.len()..word_end];
        rest = &word[word_end..];
    }
    out
}

/// The text of the code span that `text` starts with, and what follows it. A backtick inside a word ends none.
fn leading_span(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('`')?;
    let ends_word = |at: &usize| {
        let after = inside[at + 1..].trim_start_matches(is_closing);
        *at > 0 && (after.is_empty() || after.starts_with(' '))
    };
    let end = inside
        .match_indices('`')
        .map(|(at, _)| at)
        .find(ends_word)?;
    Some((&inside[..end], &inside[end + 1..]))
}

fn is_closing(character: char) -> bool {
    ".,;:)?".contains(character)
}

/// An option, a path, an address or a variable, but not a version or a time.
fn is_name(word: &str) -> bool {
    let has_letter = word.contains(char::is_alphabetic);
    let starts_with_letter = word.starts_with(char::is_alphabetic);
    word.contains(|character| MARKUP.contains(character))
        || has_letter && (word.starts_with('-') || word.contains(['/', '=']))
        || starts_with_letter && word.contains(['.', ':'])
}

pub fn code_span(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let fence = fence_for(text, 1);
    let gap = if text.contains('`') { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}

pub fn fenced(language: &str, text: &str) -> String {
    let fence = fence_for(text, 3);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// A run of backticks that is longer than any in `text`.
fn fence_for(text: &str, shortest: usize) -> String {
    let runs = text.split(|character| character != '`').map(str::len);
    "`".repeat(shortest.max(runs.max().unwrap_or(0) + 1))
}

pub fn table<const N: usize>(header: [&str; N], rows: Vec<[String; N]>) -> String {
    let head = [header.map(str::to_owned), ["---"; N].map(str::to_owned)];
    // A table's reader drops this backslash, even in a code span.
    let line = |cells: [String; N]| {
        format!(
            "| {} |",
            cells.map(|cell| cell.replace('|', "\\|")).join(" | ")
        )
    };
    Vec::from_iter(head.into_iter().chain(rows).map(line)).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_code_and_outside_text_stays_text() {
        for (text, expected) in [
            (
                "Set `A_B=ebs` for `kops update`.",
                "Set `A_B=ebs` for `kops update`.",
            ),
            (
                "Set A_B=ebs (--from, app:prod, a.tf) on 0.12.31's files at 10:15.",
                "Set `A_B=ebs` (`--from`, `app:prod`, `a.tf`) on 0.12.31's files at 10:15.",
            ),
            ("<img> *x* [y](z) # é", "`<img>` `*x*` `[y](z`) `#` é"),
            (
                "`a`b` and c`d, then `init`.",
                "`` a`b `` and `` c`d ``, then `init`.",
            ),
            ("a ` <b>", "a `` ` `` `<b>`"),
        ] {
            assert_eq!(prose(text), expected);
        }
        assert_eq!(
            table(["A"], vec![[code_span("a|`b`")]]),
            "| A |\n| --- |\n| `` a\\|`b` `` |"
        );
        assert_eq!(fenced("sh", "echo ```"), "````sh\necho ```\n````");
    }
}
