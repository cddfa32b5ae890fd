//! Writes a discovery as `tfuplift.toml`.

use std::collections::BTreeMap;

use super::model::{Discovery, FoundEntry, Remark};
use crate::secrets::printable;

const HEADER: &str = "\
# The deployments that `tfuplift discover` found. Check each against how you run Terraform.
# Save this as tfuplift.toml in the folder that was searched.
";

impl Discovery {
    /// The estate file, with the evidence and all that was not paired as comments.
    pub fn to_toml(&self) -> String {
        let mut out = HEADER.to_owned();
        for entry in &self.entries {
            write_entry(&mut out, entry);
        }
        if !self.terragrunt_units.is_empty() {
            out += "\n# Terragrunt units need no entry, since they are read from Terragrunt's own files:\n";
            for unit in &self.terragrunt_units {
                comment(&mut out, &format!("  {unit}"));
            }
        }
        write_remarks(&mut out, "Not paired", &self.unpaired);
        write_remarks(&mut out, "Left out", &self.left_out);
        out
    }
}

fn write_entry(out: &mut String, entry: &FoundEntry) {
    out.push('\n');
    for sentence in &entry.evidence {
        comment(out, sentence);
    }
    for sentence in &entry.gaps {
        comment(out, &format!("TODO: {sentence}"));
    }
    *out += "[[deployment]]\n";
    let fields = [
        ("stack", Some(quoted(&entry.stack))),
        ("name", entry.name.as_deref().map(quoted)),
        ("backend-config", list(&entry.backend_config)),
        ("var-file", list(&entry.var_files)),
        ("var", table(&entry.vars)),
        ("env", table(&entry.env)),
        ("workspace", entry.workspace.as_deref().map(quoted)),
        ("state", entry.state.as_deref().map(quoted)),
    ];
    for (key, value) in fields {
        if let Some(value) = value {
            *out += &format!("{key} = {value}\n");
        }
    }
}

/// Each reason once, above its paths.
fn write_remarks(out: &mut String, title: &str, remarks: &[Remark]) {
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for remark in remarks {
        let paths = by_reason.entry(&remark.reason).or_default();
        paths.push(&remark.path);
    }
    for (reason, paths) in by_reason {
        out.push('\n');
        comment(out, &format!("{title}, since {reason}:"));
        for path in paths {
            comment(out, &format!("  {path}"));
        }
    }
}

fn comment(out: &mut String, text: &str) {
    *out += &format!("# {}\n", printable(text));
}

fn list(items: &[String]) -> Option<String> {
    let items: Vec<String> = items.iter().map(|item| quoted(item)).collect();
    (!items.is_empty()).then(|| format!("[{}]", items.join(", ")))
}

fn table(pairs: &BTreeMap<String, String>) -> Option<String> {
    let pair = |(name, value): (&String, &String)| format!("{} = {}", quoted(name), quoted(value));
    let pairs: Vec<String> = pairs.iter().map(pair).collect();
    (!pairs.is_empty()).then(|| format!("{{ {} }}", pairs.join(", ")))
}

/// A TOML string. It also escapes what TOML would allow but a terminal would act on.
fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for character in text.chars() {
        let mut buffer = [0; 4];
        let plain = &*character.encode_utf8(&mut buffer);
        if matches!(character, '"' | '\\') {
            out.extend(['\\', character]);
        } else if printable(plain) == plain {
            out.push(character);
        } else {
            out += &format!("\\u{:04X}", u32::from(character));
        }
    }
    out + "\""
}
