//! Closes the gap that Terragrunt's settings leave in a translated variable file.

use crate::syntax::{SourceFile, hcl2};

/// The translation has a blank line for each line of the settings that it left out.
pub fn without_gaps(text: &str) -> String {
    let source = SourceFile::new("", text);
    let (values, blank_line) = (
        hcl2::parse(&source).unwrap_or_default().attributes,
        source.line_end().repeat(2),
    );
    let (mut kept, mut offset) = (String::new(), 0);
    for line in text.split_inclusive('\n') {
        let is_in_value = values
            .iter()
            .any(|one| one.span().start < offset && offset < one.span().end);
        if is_in_value
            || !line.trim().is_empty()
            || !kept.is_empty() && !kept.ends_with(&blank_line)
        {
            kept += line;
        }
        offset += line.len();
    }
    kept.strip_suffix(&blank_line)
        .map_or(kept.clone(), |rest| rest.to_owned() + source.line_end())
}
