//! Checks that 0.12's parser reads a translated file.

use std::path::Path;

use rayon::prelude::*;

use crate::syntax::{SourceFile, hcl1, hcl2};

const PIECE_BYTES: usize = 1 << 16;

/// Gives the tree, where checking has made one, or else what is wrong.
pub fn parse(path: &Path, text: &str) -> Result<Option<hcl2::Body>, String> {
    if hcl1::is_json(text) {
        return match serde_json::from_str::<serde::de::IgnoredAny>(text) {
            Ok(_) => Ok(None),
            Err(error) => Err(error.to_string()),
        };
    }
    // A huge file is parsed in pieces, side by side. A cut inside a heredoc fails, and proves nothing.
    let is_valid =
        |piece: &&str| !hcl1::is_json(piece) && hcl2::parse(&SourceFile::new(path, *piece)).is_ok();
    if text.len() > PIECE_BYTES && pieces(text).par_iter().all(is_valid) {
        return Ok(None);
    }
    match hcl2::parse(&SourceFile::new(path, text)) {
        Ok(tree) => Ok(Some(tree)),
        Err(error) => Err(format!(
            "{} on line {} of the result",
            error.message,
            error.location.line()
        )),
    }
}

/// Cuts laid-out text after the closing braces of top-level blocks.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let least = text.floor_char_boundary(PIECE_BYTES);
        let brace = text[least..]
            .find("\n}")
            .map_or(text.len(), |at| least + at + 1);
        let (piece, rest) = text.split_at(
            text[brace..]
                .find('\n')
                .map_or(text.len(), |at| brace + at + 1),
        );
        pieces.push(piece);
        text = rest;
    }
    pieces
}
