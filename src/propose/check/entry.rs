//! Arguments and blocks to add to a file, and their text in native syntax and in JSON.

/// Something to add between a pair of braces.
pub enum Entry {
    /// A name and a value, which is written the same in both forms.
    Value(String, String),
    Object(String, Vec<Entry>),
    Block(String, Vec<Entry>),
}

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The entries in native syntax, aligned.
pub fn native_lines(entries: &[Entry]) -> Vec<String> {
    let mut lines = Vec::new();
    let is_value = |entry: &Entry| matches!(entry, Entry::Value(..));
    for run in entries.chunk_by(|entry, next| is_value(entry) && is_value(next)) {
        let names = run
            .iter()
            .map(|(Entry::Value(name, _) | Entry::Object(name, _) | Entry::Block(name, _))| name);
        let width = names.map(|name| name.chars().count()).max().unwrap_or(0);
        for entry in run {
            let (opening, inner) = match entry {
                Entry::Value(name, value) => {
                    lines.push(format!("{name:width$} = {value}"));
                    continue;
                }
                Entry::Object(name, inner) => (format!("{name} = {{"), inner),
                Entry::Block(name, inner) => {
                    if !lines.is_empty() {
                        lines.push(String::new());
                    }
                    (format!("{name} {{"), inner)
                }
            };
            lines.push(opening);
            lines.extend(native_lines(inner).into_iter().map(indented));
            lines.push("}".to_owned());
        }
    }
    lines
}

/// The line one level deeper. A blank line stays blank.
pub fn indented(line: String) -> String {
    if line.is_empty() {
        line
    } else {
        format!("  {line}")
    }
}

/// The entries as members of a JSON object. `margin` starts each line.
pub fn json_members(entries: &[Entry], margin: &str) -> String {
    let member = |entry: &Entry| match entry {
        Entry::Value(name, value) => format!("{margin}{}: {value}", quoted(name)),
        Entry::Object(name, inner) | Entry::Block(name, inner) => {
            format!(
                "{margin}{}: {{{}{margin}}}",
                quoted(name),
                json_members(inner, &format!("{margin}  "))
            )
        }
    };
    entries.iter().map(member).collect::<Vec<_>>().join(",")
}
