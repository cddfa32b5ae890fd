//! Arguments and blocks to add to a file, and their text in native syntax and in JSON.

/// Something to add between a pair of braces.
pub enum BodyEntry {
    /// A name and a value, which is written the same in both forms.
    Value(String, String),
    Object(String, Vec<BodyEntry>),
    Block(String, Vec<BodyEntry>),
}

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The entries in native syntax, aligned.
pub fn native_lines(entries: &[BodyEntry]) -> Vec<String> {
    let mut lines = Vec::new();
    let is_value = |entry: &BodyEntry| matches!(entry, BodyEntry::Value(..));
    for run in entries.chunk_by(|entry, next| is_value(entry) && is_value(next)) {
        let names = run.iter().map(
            |(BodyEntry::Value(name, _)
             | BodyEntry::Object(name, _)
             | BodyEntry::Block(name, _))| name,
        );
        let width = names.map(|name| name.chars().count()).max().unwrap_or(0);
        for entry in run {
            let (opening, inner) = match entry {
                BodyEntry::Value(name, value) => {
                    lines.push(format!("{name:width$} = {value}"));
                    continue;
                }
                BodyEntry::Object(name, inner) => (format!("{name} = {{"), inner),
                BodyEntry::Block(name, inner) => {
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
pub fn json_members(entries: &[BodyEntry], margin: &str) -> String {
    let member = |entry: &BodyEntry| match entry {
        BodyEntry::Value(name, value) => format!("{margin}{}: {value}", quoted(name)),
        BodyEntry::Object(name, inner) | BodyEntry::Block(name, inner) => {
            format!(
                "{margin}{}: {{{}{margin}}}",
                quoted(name),
                json_members(inner, &format!("{margin}  "))
            )
        }
    };
    entries.iter().map(member).collect::<Vec<_>>().join(",")
}
