//! Whether two values give an argument the same value.

use std::cmp::Reverse;

use regex::Regex;
use serde_json::Value as Json;

use crate::config::Dialect;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    /// The argument takes text, in this order.
    Text,
    /// It may be a boolean, a number or a set, to which the value is converted.
    Converted,
}

/// The spellings of the folders of the modules, which differ between the copies and between the releases.
#[derive(Default)]
pub struct Folders {
    pub old: Vec<String>,
    pub new: Vec<String>,
}

impl Comparison {
    /// `dialect` is that of the old side.
    pub fn agrees(self, dialect: Dialect, old: &Json, new: &Json) -> bool {
        self.agrees_despite(&Folders::default(), dialect, old, new)
    }

    pub fn agrees_despite(
        self,
        folders: &Folders,
        dialect: Dialect,
        old: &Json,
        new: &Json,
    ) -> bool {
        let [mut old, mut new] = [scalars(old, dialect), scalars(new, Dialect::Modern)];
        if self == Self::Converted {
            for scalars in [&mut old, &mut new] {
                for (_, text) in scalars.iter_mut() {
                    *text = converted(text);
                }
                scalars.sort();
            }
        }
        let is_same = |((old_key, old), (new_key, new)): (&(String, String), &(String, String))| {
            old_key == new_key && (old == new || folders.explain(old, new))
        };
        old.len() == new.len() && old.iter().zip(&new).all(is_same)
    }
}

impl Folders {
    /// Whether the new text is the old one with each folder spelled otherwise.
    fn explain(&self, old: &str, new: &str) -> bool {
        let any_of = |folders: &[String]| {
            let mut escaped: Vec<String> =
                folders.iter().map(|folder| regex::escape(folder)).collect();
            escaped.sort_by_key(|folder| Reverse(folder.len()));
            format!("(?:{})", escaped.join("|"))
        };
        if self.old.is_empty() {
            return false;
        }
        let Ok(folder) = Regex::new(&any_of(&self.old)) else {
            return false;
        };
        let between: Vec<String> = folder.split(old).map(regex::escape).collect();
        Regex::new(&format!("^{}$", between.join(&any_of(&self.new))))
            .is_ok_and(|pattern| pattern.is_match(new))
    }
}

/// The scalars as text, each with the keys that lead to it. 0.11 flattens lists and has no null, so neither the
/// nesting of lists nor an empty value counts.
pub fn scalars(value: &Json, dialect: Dialect) -> Vec<(String, String)> {
    let text = match value {
        Json::Array(values) => {
            return values
                .iter()
                .flat_map(|value| scalars(value, dialect))
                .collect();
        }
        Json::Object(entries) => {
            let mut found = Vec::new();
            for (key, value) in entries {
                found.extend(
                    scalars(value, dialect)
                        .into_iter()
                        .map(|(inner, text)| (format!(".{key}{inner}"), text)),
                );
            }
            return found;
        }
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        Json::Bool(truth) if dialect == Dialect::Legacy => u8::from(*truth).to_string(),
        Json::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    };
    Vec::from_iter((!text.is_empty()).then(|| (String::new(), text)))
}

fn converted(text: &str) -> String {
    match text {
        "true" => "1".to_owned(),
        "false" => "0".to_owned(),
        _ => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_conversion_counts_only_where_the_argument_takes_text() {
        let agrees =
            |comparison: Comparison, old, new| comparison.agrees(Dialect::Legacy, &old, &new);
        assert!(agrees(Comparison::Converted, json!("1"), json!(true)));
        assert!(agrees(
            Comparison::Converted,
            json!(["b", "22"]),
            json!([[22], "b", null])
        ));
        assert!(!agrees(Comparison::Converted, json!("3"), json!(3.5)));
        assert!(!agrees(
            Comparison::Converted,
            json!({"a": "x"}),
            json!({"b": "x"})
        ));
        assert!(agrees(Comparison::Text, json!(true), json!("1")));
        assert!(!agrees(Comparison::Text, json!(true), json!(true)));
        assert!(!agrees(
            Comparison::Text,
            json!(["a", "b"]),
            json!(["b", "a"])
        ));
    }

    #[test]
    fn only_the_spelling_of_a_folder_may_differ() {
        let folders = Folders {
            old: vec!["/copy".into(), "/copy/my module".into()],
            new: vec![".".into(), "my module".into()],
        };
        assert!(folders.explain("sh /copy/a.sh /copy/my module/b", "sh ./a.sh my module/b"));
        assert!(!folders.explain("sh /copy/a.sh", "sh ./b.sh"));
        assert!(!folders.explain("sh /copy/a.sh", "sh x/a.sh"));
    }
}
