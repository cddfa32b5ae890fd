//! The entries of a file, block, object or list, with the comments and line breaks between them.

#[derive(Default)]
pub struct Entries {
    /// Each entry after the gap that stands before it.
    entries: Vec<(String, String)>,
    /// The gap after the last entry.
    gap: String,
}

impl Entries {
    /// Adds comments and line feeds. Where an entry was left out between two gaps, so is its line.
    pub fn push_gap(&mut self, gap: String) {
        if self.gap.is_empty() {
            self.gap = gap;
        } else if self.gap.trim().is_empty() && gap.starts_with('\n') {
            let has_break =
                !self.entries.is_empty() && (self.gap.len() > 1 || gap.starts_with("\n\n"));
            self.gap =
                ["\n", "\n\n"][usize::from(has_break)].to_owned() + gap.trim_start_matches('\n');
        } else {
            append_gap(&mut self.gap, &gap);
        }
    }

    /// Adds the gap before a closing bracket, which takes the place of one before an entry that was left out.
    pub fn close(&mut self, gap: String) {
        if self.gap.trim().is_empty() && gap.starts_with('\n') {
            self.gap.clear();
        }
        self.push_gap(gap);
    }

    pub fn push(&mut self, text: String) {
        self.entries.push((std::mem::take(&mut self.gap), text));
    }

    /// Adds an entry of our own before all others, on a line of its own.
    pub fn push_first(&mut self, text: String) {
        let next = self
            .entries
            .first_mut()
            .map_or(&mut self.gap, |(gap, _)| gap);
        let same_line = next
            .drain(..next.find('\n').unwrap_or(0))
            .collect::<String>();
        self.entries.insert(0, (same_line + "\n", text));
    }

    /// Adds an entry of our own after all others.
    pub fn push_last(&mut self, text: String) {
        let is_broken = self.is_broken();
        self.push(text);
        self.gap.extend(is_broken.then_some('\n'));
    }

    pub fn map_texts(&mut self, mut change: impl FnMut(usize, &str) -> String) {
        self.entries
            .iter_mut()
            .enumerate()
            .for_each(|(position, (_, text))| *text = change(position, text));
    }

    pub fn has_comments(&self) -> bool {
        self.gaps().any(|gap| !gap.trim().is_empty())
    }

    fn gaps(&self) -> impl Iterator<Item = &String> {
        self.entries.iter().map(|(gap, _)| gap).chain([&self.gap])
    }

    fn is_broken(&self) -> bool {
        self.gaps().any(|gap| gap.contains('\n'))
    }

    fn fits_one_line(&self) -> bool {
        self.gaps().all(String::is_empty)
            && self.entries.iter().all(|(_, text)| !text.contains('\n'))
    }

    /// One entry a line, after `open`. An entry that starts with a line feed is set off by empty lines.
    pub fn lines(&self, open: &str) -> String {
        let mut out = open.to_owned();
        let end_line = |out: &mut String| {
            out.extend((!out.is_empty() && !out.ends_with('\n')).then_some('\n'))
        };
        let mut follows_apart = false;
        for (position, (gap, text)) in self.entries.iter().enumerate() {
            let is_apart = text.starts_with('\n');
            append_gap(&mut out, gap);
            end_line(&mut out);
            if (is_apart || follows_apart) && position > 0 && gap.matches('\n').count() < 2 {
                out.push('\n');
            }
            out.push_str(text.trim_start_matches('\n'));
            follows_apart = is_apart;
        }
        append_gap(&mut out, &self.gap);
        end_line(&mut out);
        out
    }

    /// A block. 0.12 allows one on a single line only if it holds at most one argument.
    pub fn block(&self, header: &str) -> String {
        match self.entries.as_slice() {
            [] if self.fits_one_line() => format!("{header} {{}}"),
            [(_, only)] if self.fits_one_line() && only.split(' ').nth(1) == Some("=") => {
                format!("{header} {{ {only} }}")
            }
            _ => self.lines(&format!("{header} {{")) + "}",
        }
    }

    pub fn object(&self) -> String {
        let texts: Vec<&str> = self.entries.iter().map(|(_, text)| text.as_str()).collect();
        match texts.as_slice() {
            _ if !self.fits_one_line() => self.lines("{") + "}",
            [] => "{}".to_owned(),
            _ => format!("{{ {} }}", texts.join(", ")),
        }
    }

    /// Entries between commas, with their line breaks.
    pub fn list(&self, open: &str, close: &str) -> String {
        let mut out = open.to_owned();
        // A list that takes several lines has its brackets on lines of their own.
        let is_broken = self.is_broken() && !self.entries.is_empty();
        for (position, (gap, text)) in self.entries.iter().enumerate() {
            out.extend((position > 0).then_some(','));
            append_gap(&mut out, gap);
            if position == 0 && is_broken && !gap.contains('\n') {
                out.push('\n');
            }
            if (position > 0 || !gap.is_empty()) && !out.ends_with('\n') {
                out.push(' ');
            }
            out.push_str(text);
        }
        if is_broken && !out.ends_with('\n') {
            out.push(',');
        }
        append_gap(&mut out, &self.gap);
        if is_broken && !out.ends_with('\n') {
            out.push('\n');
        }
        out + close
    }
}

fn append_gap(out: &mut String, gap: &str) {
    out.push_str(if out.ends_with('\n') {
        gap.strip_prefix('\n').unwrap_or(gap)
    } else {
        gap
    });
}
