//! Adds settings to the text of a `terragrunt.hcl`, and leaves the rest as it is.

use crate::syntax::{Edit, Location, SourceFile, Span, SyntaxError, apply_edits, hcl2, layout};

#[derive(Default)]
pub struct Additions {
    pub in_terraform: Vec<Attribute>,
    /// Whole blocks for the end of the file.
    pub blocks: Vec<String>,
}

/// Replaces the value of the attribute, if the file has one of that name.
pub struct Attribute {
    pub name: &'static str,
    pub value: String,
    /// The comment above a new one.
    pub why: &'static str,
}

impl Additions {
    pub fn is_empty(&self) -> bool {
        self.in_terraform.is_empty() && self.blocks.is_empty()
    }

    pub fn add_to(self, file: &SourceFile) -> Result<String, SyntaxError> {
        let source = SourceFile::new(&file.path, file.text.trim_start_matches('\u{feff}'));
        let laid_out = |text: &str| {
            let text = layout::format(&text.replace("\r\n", "\n"));
            text.trim_end().replace('\n', source.line_end())
        };
        let edited = |text: &str, edits| {
            apply_edits(text, edits)
                .map_err(|error| SyntaxError::new(Location::whole(&file.path), error.to_string()))
        };
        let body = hcl2::parse(&source)?;
        let terraform = body.blocks("terraform").next();
        let (mut edits, mut new_lines) = (Vec::new(), String::new());
        for Attribute { name, value, why } in self.in_terraform {
            match terraform.and_then(|block| block.body.get(name)) {
                Some(old) => edits.push(Edit::replace(old.span, value)),
                None => new_lines += &format!("\n# {why}\n{name} = {value}\n"),
            }
        }
        let (mut text, mut blocks) = (edited(&source.text, edits)?, self.blocks);
        if !new_lines.is_empty() {
            let body = hcl2::parse(&SourceFile::new(&file.path, &text))?;
            match body.blocks("terraform").next() {
                // The block is laid out anew, since it may stand on one line.
                Some(block) => {
                    let inside = Span::new(block.braces.start + 1, block.braces.end - 1);
                    let lines = format!("{}\n{new_lines}", inside.of(&text).trim());
                    let new = laid_out(&terraform_block(&lines));
                    text = edited(&text, vec![Edit::replace(block.span(), new)])?;
                }
                None => blocks.insert(0, terraform_block(&new_lines)),
            }
        }
        let end = source.line_end();
        for block in blocks {
            let gap = if text.trim().is_empty() { 0 } else { 2 };
            text = format!(
                "{}{}{}{end}",
                text.trim_end(),
                end.repeat(gap),
                laid_out(&block)
            );
        }
        Ok(text)
    }
}

fn terraform_block(lines: &str) -> String {
    format!("terraform {{\n{}\n}}\n", lines.trim())
}
