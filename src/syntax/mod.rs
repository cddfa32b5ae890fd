//! Parsers for the 0.11 and 0.12 languages, and edits of their text.
