//! The commands that advice quotes.

use std::fmt;

/// The command that repeats the operator's decisions, less the `--allow`s.
#[derive(Clone, Debug)]
pub struct RepeatCommand {
    pub words: Vec<String>,
}

impl RepeatCommand {
    /// Stands for a secret value.
    pub const PLACEHOLDER: &str = "VALUE";
    /// `tfuplift migrate`.
    const LEADING_WORDS: usize = 2;

    /// The folders that the operator named.
    pub fn roots(&self) -> &[String] {
        let rest = self.words.get(Self::LEADING_WORDS..).unwrap_or_default();
        &rest[..rest
            .iter()
            .take_while(|word| !word.starts_with("--"))
            .count()]
    }

    pub fn has_option(&self, name: &str) -> bool {
        self.options().iter().any(|(option, _)| *option == name)
    }

    pub fn is_for_files_only(&self) -> bool {
        self.has_option("--files-only")
    }

    /// Each option, with its value if it takes one.
    pub fn options(&self) -> Vec<(&str, Option<&str>)> {
        let words = self
            .words
            .iter()
            .skip(Self::LEADING_WORDS + self.roots().len());
        let (mut words, mut options) = (words.map(String::as_str).peekable(), Vec::new());
        while let Some(name) = words.next() {
            options.push((name, words.next_if(|word| !word.starts_with("--"))));
        }
        options
    }
}

/// The command that moves the remaining states, from any clone.
#[derive(Clone, Debug, Default)]
pub struct LaterCommand {
    pub words: Vec<String>,
    /// Whether [`Self::PLACEHOLDER`] stands for the revision in it.
    pub lacks_revision: bool,
    /// The options of this run that it cannot hold, without their values.
    pub left_out: Vec<String>,
}

impl LaterCommand {
    pub const PLACEHOLDER: &str = "REF";
}

impl fmt::Display for LaterCommand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "`{}`",
            shell_words(self.words.iter().map(String::as_str))
        )?;
        if self.lacks_revision {
            write!(
                f,
                " (`{}` is the git revision that has the old files)",
                Self::PLACEHOLDER
            )?;
        }
        if !self.left_out.is_empty() {
            let options = self.left_out.join("`, `");
            write!(
                f,
                " (the first run also had `{options}`: add what these states need)"
            )?;
        }
        Ok(())
    }
}

/// The words as one line that a shell splits into them again.
pub fn shell_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(words.into_iter().map(shell_word)).join(" ")
}

/// A tab or a line break would not survive a screen or a report, so it is written as an escape.
fn shell_word(word: &str) -> String {
    if word.contains(char::is_control) {
        format!("$'{}'", word.as_bytes().escape_ascii())
    } else {
        // Only a NUL, which is a control character, cannot be quoted.
        shlex::try_quote(word).unwrap_or_default().into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_gets_each_word_back_from_one_line() {
        let words = ["plain", "it's $a `b`", "note=a\tb\n\"c\" 'é' \\n"];
        let line = shell_words(words);
        assert!(!line.contains(char::is_control), "{line}");
        let printed = duct::cmd!("bash", "-c", format!("printf '%s|' {line}")).read();
        assert_eq!(printed.unwrap(), words.join("|") + "|");
    }
}
