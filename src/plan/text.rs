//! Reads the output of 0.11's `plan -no-color`. A line that is not understood fails the whole plan.

use std::sync::LazyLock;

use regex::Regex;

use super::model::Summary;
use super::values::{Flat, Objects, Value, is_count, stored};
use super::{Action, AttributeChange, Change, Plan, PlanContext, PlanError, sensitive};
use crate::secrets::pattern;
use crate::state::Address;

const START: &str = "Terraform will perform the following actions:";
const NO_CHANGES: &str = "No changes. Infrastructure is up-to-date.";
const INTERRUPTED: &str = "Interrupt received.";

static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^ {0,2}(-/\+|<=|[-+~]) (\S+)( \(tainted\))?( \(deposed\))?(?: \(new resource required\))?$",
    )
});
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    let value = r#""(?:[^"\\]|\\.)*"|<computed>|<sensitive>"#;
    pattern(&format!(
        r"^ {{6}}(.+?): +(?:({value}) => )?({value})(?:( \(forces new resource\))| \(attribute changed\))?$"
    ))
});

struct Entry {
    address: Address,
    action: Action,
    tainted: bool,
    deposed: bool,
    lines: Vec<Line>,
}

struct Line {
    path: String,
    old: Option<Value>,
    new: Value,
    forces: bool,
}

impl Plan {
    /// Reads what 0.11's `plan -no-color` printed. It lists nothing for a destroy, so the state fills in.
    pub fn from_text(stdout: &str, context: &PlanContext) -> Result<Self, PlanError> {
        let entries = entries(stdout)?;
        if entries.is_empty() {
            return Ok(Self::default());
        }
        let objects = Objects::new(context.state);
        let mut changes = Vec::new();
        for entry in entries {
            // One header stands for both the deposed objects and the replacement of the current one.
            if entry.deposed && entry.action != Action::Destroy {
                let address = entry.address.clone();
                changes.push(Entry {
                    address,
                    action: Action::Destroy,
                    lines: Vec::new(),
                    ..entry
                });
                changes.push(Entry {
                    deposed: false,
                    ..entry
                });
            } else {
                changes.push(entry);
            }
        }
        // Every secret is learnt before the first value is masked.
        let learnt: Vec<_> = changes
            .into_iter()
            .map(|entry| entry.learn(&objects, context))
            .collect();
        let changes = learnt
            .into_iter()
            .map(|(change, lines)| shown(change, &lines, &objects))
            .collect();
        Ok(Self {
            changes,
            ..Self::default()
        })
    }
}

fn entries(stdout: &str) -> Result<Vec<Entry>, PlanError> {
    let lines: Vec<&str> = stdout.lines().collect();
    if lines.contains(&INTERRUPTED) {
        return Err(PlanError::Incomplete);
    }
    let Some(start) = lines.iter().position(|line| *line == START) else {
        let is_empty = lines.contains(&NO_CHANGES) && Summary::find(stdout).is_none();
        return is_empty.then(Vec::new).ok_or(PlanError::Incomplete);
    };
    let mut entries: Vec<Entry> = Vec::new();
    for (at, line) in lines
        .iter()
        .enumerate()
        .skip(start + 1)
        .filter(|(_, line)| !line.is_empty())
    {
        if let Some(summary) = Summary::find(line) {
            let read = Summary::of(entries.iter().map(|entry| entry.action));
            return if read == summary && !entries.is_empty() {
                Ok(entries)
            } else {
                Err(summary.against(read))
            };
        }
        if let Some(entry) = header(line) {
            entries.push(entry);
        } else {
            let (entry, line) = entries
                .last_mut()
                .zip(attribute(line))
                .ok_or(PlanError::UnreadableLine(at + 1))?;
            entry.lines.push(line);
        }
    }
    Err(PlanError::Incomplete)
}

fn header(line: &str) -> Option<Entry> {
    let found = HEADER.captures(line)?;
    let action = match &found[1] {
        "-/+" => Action::Replace,
        "-" => Action::Destroy,
        "+" => Action::Create,
        "~" => Action::Update,
        _ => Action::Read,
    };
    let (tainted, deposed) = (found.get(3).is_some(), found.get(4).is_some());
    Some(Entry {
        address: found[2].parse().ok()?,
        action,
        tainted,
        deposed,
        lines: Vec::new(),
    })
}

fn attribute(line: &str) -> Option<Line> {
    let found = ATTRIBUTE.captures(line)?;
    let old = match found.get(2) {
        Some(old) => Some(value(old.as_str())?),
        None => None,
    };
    let path = found[1].to_owned();
    // The id carries the mark on every replacement without being its cause.
    Some(Line {
        forces: found.get(4).is_some() && path != "id",
        path,
        old,
        new: value(&found[3])?,
    })
}

fn value(text: &str) -> Option<Value> {
    match text {
        "<computed>" => Some(Value::Unknown),
        "<sensitive>" => Some(Value::Withheld),
        quoted => unquote(quoted.strip_circumfix('"', '"')?).map(Value::Known),
    }
}

/// Undoes Go's `%q`. A byte that is no character becomes U+FFFD, as it does in a state.
fn unquote(mut quoted: &str) -> Option<String> {
    let mut text = String::new();
    while let Some((plain, escape)) = quoted.split_once('\\') {
        let (letter, rest) = escape.split_at_checked(1)?;
        let width = [("x", 2), ("u", 4), ("U", 8)]
            .iter()
            .find(|(name, _)| *name == letter)
            .map_or(0, |e| e.1);
        let (digits, rest) = rest.split_at_checked(width)?;
        let character = match u32::from_str_radix(digits, 16) {
            Ok(0x80..) if letter == "x" => char::REPLACEMENT_CHARACTER,
            Ok(code) => char::from_u32(code)?,
            Err(_) => "\x07\x08\x0c\n\r\t\x0b\\\""
                .chars()
                .nth("abfnrtv\\\"".find(letter)?)?,
        };
        text.push_str(plain);
        text.push(character);
        quoted = rest;
    }
    Some(text + quoted)
}

impl Entry {
    fn learn(self, objects: &Objects, context: &PlanContext) -> (Change, Vec<Line>) {
        let (mut before, mut after) = (Flat::new(), Flat::new());
        if self.action == Action::Destroy {
            before = objects
                .get(&self.address, self.deposed)
                .map(stored)
                .unwrap_or_default();
        }
        for line in &self.lines {
            if !is_count(&line.path) {
                before.extend(line.old.clone().map(|old| (line.path.clone(), old)));
                after.insert(line.path.clone(), line.new.clone());
            } else if line.new == Value::Unknown {
                after.insert(
                    line.path
                        .trim_end_matches(['#', '%'])
                        .trim_end_matches('.')
                        .to_owned(),
                    Value::Unknown,
                );
            }
        }
        let raw = sensitive::raw(&self.address, before, after, &[], context);
        let action = if self.tainted && self.action == Action::Update {
            Action::Replace
        } else {
            self.action
        };
        let change = Change::new(self.address, action, raw);
        (
            Change {
                tainted: self.tainted,
                deposed: self.deposed,
                ..change
            },
            self.lines,
        )
    }
}

fn shown(mut change: Change, lines: &[Line], objects: &Objects) -> Change {
    let differs = |line: &&Line| {
        line.forces || line.new == Value::Withheld || line.old.as_ref() != Some(&line.new)
    };
    let telling = |line: &&Line| !is_count(&line.path) || line.forces || line.new == Value::Unknown;
    let show = |line: &Line, value: Option<&Value>| {
        change
            .raw
            .show(&line.path, value.filter(|v| v.text() != Some("")))
    };
    let attributes = lines
        .iter()
        .filter(differs)
        .filter(telling)
        .map(|line| AttributeChange {
            path: line.path.clone(),
            before: show(line, line.old.as_ref()),
            after: show(line, Some(&line.new)),
            forces_replacement: line.forces,
        });
    change.attributes = attributes.collect();
    change
        .attributes
        .sort_by_key(|attribute| !attribute.forces_replacement);
    change.identify(objects);
    change
}
