//! The entries of a file, block, object, list or call, with the author's comments and line breaks between them.

/// What stands between two entries.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gap(pub Vec<GapPart>);

#[derive(Clone, Debug, PartialEq)]
pub enum GapPart {
    LineFeed,
    Comment(String),
}

impl Gap {
    pub fn lines(count: usize) -> Self {
        Self(vec![GapPart::LineFeed; count])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_comments(&self) -> bool {
        self.0
            .iter()
            .any(|part| matches!(part, GapPart::Comment(_)))
    }

    /// How many lines end in it, within its comments too.
    pub fn line_ends(&self) -> usize {
        let line_ends = |part: &GapPart| match part {
            GapPart::LineFeed => 1,
            GapPart::Comment(text) => text.matches('\n').count(),
        };
        self.0.iter().map(line_ends).sum()
    }

    pub fn leading_line_feeds(&self) -> usize {
        self.0
            .iter()
            .take_while(|part| **part == GapPart::LineFeed)
            .count()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry<T> {
    /// What stands before it.
    pub gap: Gap,
    /// Comments from inside it that have no other place. Each gets a line above it.
    pub comments: Vec<String>,
    /// `None` where only the comments of an item are left.
    pub node: Option<T>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sequence<T> {
    pub entries: Vec<Entry<T>>,
    /// What stands after the last entry.
    pub end: Gap,
}

impl<T> Default for Sequence<T> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            end: Gap::default(),
        }
    }
}

/// Entries with nothing between them.
impl<T> FromIterator<T> for Sequence<T> {
    fn from_iter<I: IntoIterator<Item = T>>(nodes: I) -> Self {
        let mut sequence = Self::default();
        for node in nodes {
            sequence.push(node);
        }
        sequence
    }
}

impl<T> Sequence<T> {
    pub fn one_per_line(nodes: impl IntoIterator<Item = T>) -> Self {
        let mut sequence = Self {
            entries: Vec::new(),
            end: Gap::lines(1),
        };
        for node in nodes {
            sequence.push_last(node);
        }
        sequence
    }

    /// Adds comments and line feeds. Where an entry was left out between two gaps, so is its line.
    pub fn push_gap(&mut self, gap: Gap) {
        let leading = gap.leading_line_feeds();
        if self.end.is_empty() {
            self.end = gap;
        } else if !self.end.has_comments() && leading > 0 {
            let keeps_empty_line =
                !self.entries.is_empty() && (self.end.line_ends() > 1 || leading > 1);
            self.end = Gap::lines(if keeps_empty_line { 2 } else { 1 });
            self.end.0.extend(gap.0.into_iter().skip(leading));
        } else {
            let repeats_line_feed = leading > 0 && self.end.0.last() == Some(&GapPart::LineFeed);
            self.end
                .0
                .extend(gap.0.into_iter().skip(usize::from(repeats_line_feed)));
        }
    }

    /// Adds the gap before a closing bracket, which takes the place of one before an entry that was left out.
    pub fn close(&mut self, gap: Gap) {
        if !self.end.has_comments() && gap.leading_line_feeds() > 0 {
            self.end = Gap::default();
        }
        self.push_gap(gap);
    }

    pub fn push(&mut self, node: T) {
        self.push_commented(Vec::new(), Some(node));
    }

    pub fn push_commented(&mut self, comments: Vec<String>, node: Option<T>) {
        let gap = std::mem::take(&mut self.end);
        self.entries.push(Entry {
            gap,
            comments,
            node,
        });
    }

    /// Adds an entry before all others, on a line of its own. A comment beside the opening bracket stays there.
    pub fn push_first(&mut self, node: T) {
        let next = match self.entries.first_mut() {
            Some(first) => &mut first.gap,
            None => &mut self.end,
        };
        let line_end = next.0.iter().position(|part| *part == GapPart::LineFeed);
        let mut gap = Gap(next.0.drain(..line_end.unwrap_or(0)).collect());
        gap.0.push(GapPart::LineFeed);
        self.entries.insert(
            0,
            Entry {
                gap,
                comments: Vec::new(),
                node: Some(node),
            },
        );
    }

    /// Adds an entry after all others, and ends its line if the sequence has several.
    pub fn push_last(&mut self, node: T) {
        let has_line_breaks = self.has_line_breaks();
        self.push(node);
        if has_line_breaks {
            self.end = Gap::lines(1);
        }
    }

    pub fn nodes(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().filter_map(|entry| entry.node.as_ref())
    }

    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries
            .iter_mut()
            .filter_map(|entry| entry.node.as_mut())
    }

    /// The node, if there is just one, and no comment.
    pub fn sole(&self) -> Option<&T> {
        match self.entries.as_slice() {
            [only] if !self.has_comments() => only.node.as_ref(),
            _ => None,
        }
    }

    pub fn has_comments(&self) -> bool {
        self.gaps().any(Gap::has_comments)
            || self.entries.iter().any(|entry| !entry.comments.is_empty())
    }

    pub fn has_line_breaks(&self) -> bool {
        self.gaps().any(|gap| gap.line_ends() > 0)
    }

    fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.entries
            .iter()
            .map(|entry| &entry.gap)
            .chain([&self.end])
    }
}
