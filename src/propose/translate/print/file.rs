//! Whole files: their final text, and the map from it to the author's.

use std::sync::Arc;

use super::printer::Printer;
use super::{expression, json, statements};
use crate::propose::source_map::{self, SourceMap};
use crate::propose::translate::document::{Document, Statement};
use crate::propose::translate::expr::TypedExpr;
use crate::syntax::{Edit, OverlapError, SourceFile, apply_edits, hcl1, layout};
use crate::version::Release;

pub struct Printed {
    pub text: String,
    pub map: SourceMap,
}

pub fn document(
    document: Document,
    source: &Arc<SourceFile>,
    target: Release,
) -> Result<Printed, OverlapError> {
    match document {
        Document::Native(body) => {
            let mut out = Printer::new(target);
            statements::body(&mut out, &body);
            // Laying out a huge file needs the memory.
            drop(body);
            Ok(laid_out(out, source))
        }
        Document::Json(edits) => {
            let edits: Vec<Edit> = edits
                .iter()
                .filter_map(|edit| json::text_edit(edit, &source.text, target))
                .collect();
            let map = SourceMap::of_edits(source.clone(), &edits);
            Ok(Printed {
                text: apply_edits(&source.text, edits)?,
                map,
            })
        }
    }
}

/// Replaces a top-level block by its text, which is laid out with the rest of its file.
pub fn top_block(block: &Statement, target: Release) -> Statement {
    let mut out = Printer::new(target);
    statements::statement(&mut out, block);
    let (mut text, mut mappings) = out.finish();
    text.shrink_to_fit();
    mappings.shrink_to_fit();
    Statement::Printed { text, mappings }
}

/// A new file with the blocks that leave `source`.
pub fn moved_blocks(blocks: &[Statement], source: &Arc<SourceFile>, target: Release) -> Printed {
    let mut out = Printer::new(target);
    statements::several(&mut out, blocks);
    out.push("\n");
    laid_out(out, source)
}

pub fn template_file(template: &TypedExpr, source: &Arc<SourceFile>, target: Release) -> Printed {
    let mut out = Printer::new(target);
    expression::unquoted(&mut out, template);
    let (text, mappings) = out.finish();
    Printed {
        text,
        map: SourceMap::new(source.clone(), mappings),
    }
}

/// Indents and aligns the text, and gives it the line ends of `source`.
fn laid_out(out: Printer, source: &Arc<SourceFile>) -> Printed {
    let (flat, mut mappings) = out.finish();
    // The line feed after the opening brace of a JSON file has no place in the native syntax.
    let trimmed = if hcl1::is_json(&source.text) {
        flat.trim_start()
    } else {
        &flat
    };
    let text = layout::with_line_ends_of(&source.text, layout::format(trimmed));
    source_map::follow_layout(&mut mappings, &flat, &text);
    Printed {
        text,
        map: SourceMap::new(source.clone(), mappings),
    }
}
