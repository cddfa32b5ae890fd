//! Finds `# forces replacement` in the text of a 0.12 or 0.13 plan, whose JSON does not name the cause.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use regex::Regex;

use super::values::names;
use crate::secrets::pattern;

const MARK: &str = "# forces replacement";
/// The column of a resource's own attributes, and how far each level of nesting moves it.
const FIRST_COLUMN: usize = 8;
const INDENT: usize = 4;

static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?:"((?:[^"\\]|\\.)*)"|([\w-]+)) +[={]"#));

/// The [`names`] of the marked paths, by the address as Terraform spells it.
pub fn read(stdout: &str) -> HashMap<&str, BTreeSet<String>> {
    let mut marked: HashMap<&str, BTreeSet<String>> = HashMap::new();
    let mut address = None;
    let mut open: Vec<Option<&str>> = Vec::new();
    for line in stdout.lines() {
        if let Some(heading) = line.strip_prefix("  # ") {
            address = heading
                .strip_suffix(" must be replaced")
                .map(|a| a.trim_end_matches(" is tainted, so"));
            open.clear();
        }
        let Some(address) = address else { continue };
        let unindented = line.trim_start_matches(' ');
        let content = ["+ ", "- ", "~ "]
            .iter()
            .find_map(|sign| unindented.strip_prefix(sign))
            .unwrap_or(unindented);
        let Some(depth) = (line.len() - content.len())
            .checked_sub(FIRST_COLUMN)
            .map(|by| by / INDENT)
        else {
            continue;
        };
        // A closing bracket still belongs to what it closes.
        if content.starts_with(['}', ']', ')']) || content.starts_with("EOT") {
            open.truncate(depth + 1);
        } else {
            open.resize(depth, None);
            open.push(
                NAME.captures(content)
                    .and_then(|name| name.get(1).or(name.get(2)))
                    .map(|n| n.as_str()),
            );
        }
        if content.ends_with(MARK) {
            let path = open.iter().flatten().copied().collect::<Vec<_>>().join(".");
            let paths = marked.entry(address).or_default();
            if !path.is_empty() {
                paths.insert(names(&path));
            }
        }
    }
    marked
}
