//! The commands that advice quotes.

use std::fmt;

/// The command that repeats the operator's decisions, less the `--allow`s.
#[derive(Clone, Debug)]
pub struct RepeatCommand {
    pub words: Vec<String>,
    /// Whether [`Self::PLACEHOLDER`] stands for a secret value in it.
    pub hides_values: bool,
}

impl RepeatCommand {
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
        Ok(())
    }
}

/// The words as one line that a shell splits into them again.
pub fn shell_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    shlex::Quoter::new()
        .allow_nul(true)
        .join(words)
        .unwrap_or_default()
}
