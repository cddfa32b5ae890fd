//! Those of Terraform's functions that settings commonly use, and that need no file.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::{Captures, Regex};
use serde_json::{Map, Value};

use super::value::{flag, from_number, index, list, map, number, text, texts};
use super::{files, yaml};

/// `Ok(None)` if tfuplift does not have the function, or not for such arguments.
pub fn call(name: &str, arguments: &[Value]) -> Result<Option<Value>, String> {
    for family in [of_text, of_collections, of_types] {
        if let Some(value) = family(name, arguments)? {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

fn of_text(name: &str, arguments: &[Value]) -> Result<Option<Value>, String> {
    Ok(Some(match (name, arguments) {
        ("lower", [a]) => text(a)?.to_lowercase().into(),
        ("upper", [a]) => text(a)?.to_uppercase().into(),
        ("trimspace", [a]) => text(a)?.trim().into(),
        ("chomp", [a]) => text(a)?.trim_end_matches(['\r', '\n']).into(),
        ("trim", [a, cut]) => {
            let cut = text(cut)?;
            text(a)?.trim_matches(|c| cut.contains(c)).into()
        }
        ("trimprefix", [a, b]) => text(a)?.trim_prefix(&text(b)?).into(),
        ("trimsuffix", [a, b]) => text(a)?.trim_suffix(&text(b)?).into(),
        ("startswith", [a, b]) => text(a)?.starts_with(&text(b)?).into(),
        ("endswith", [a, b]) => text(a)?.ends_with(&text(b)?).into(),
        ("strcontains", [a, b]) => text(a)?.contains(&text(b)?).into(),
        ("split", [at, a]) if at != "" => text(a)?.split(&text(at)?).collect(),
        ("join", [between, a]) => texts(a)?.join(&text(between)?).into(),
        ("basename", [a]) => match Path::new(&text(a)?).components().next_back() {
            Some(last) => files::text(last.as_ref()).into(),
            None => ".".into(),
        },
        ("dirname", [a]) => return Ok(dirname(&text(a)?).map(Value::from)),
        ("substr", [a, start, length]) if text(a)?.is_ascii() => {
            let (whole, start, length) = (text(a)?, number(start)?, number(length)?);
            let start = if start < 0.0 {
                start + whole.len() as f64
            } else {
                start
            };
            let length = if length < 0.0 {
                whole.len()
            } else {
                length as usize
            };
            String::from_iter(whole.chars().skip(start as usize).take(length)).into()
        }
        ("replace", [a, old, new]) => {
            let (whole, old, new) = (text(a)?, text(old)?, text(new)?);
            match old.strip_circumfix('/', '/').map(Regex::new) {
                Some(Ok(pattern)) => pattern.replace_all(&whole, &new).into(),
                Some(Err(_)) => return Ok(None),
                None => whole.replace(&old, &new).into(),
            }
        }
        ("regex" | "regexall", [pattern, a]) => {
            let (Ok(pattern), whole) = (Regex::new(&text(pattern)?), text(a)?) else {
                return Ok(None);
            };
            let mut all = pattern
                .captures_iter(&whole)
                .map(|found| groups(&pattern, &found));
            match name {
                "regex" => all.next().ok_or("the pattern does not match")?,
                _ => all.collect(),
            }
        }
        ("format", [layout, values @ ..]) => return format(&text(layout)?, values),
        ("base64encode", [a]) => STANDARD.encode(text(a)?).into(),
        ("base64decode", [a]) => {
            let bytes = STANDARD.decode(text(a)?).ok();
            let decoded = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
            decoded.ok_or("this is not text in base 64")?.into()
        }
        ("jsonencode", [a]) => json(a).into(),
        ("yamldecode", [a]) => return Ok(yaml::decode(&text(a)?)),
        ("jsondecode", [a]) => text(a)?.parse().map_err(|_| "this is not JSON")?,
        _ => return Ok(None),
    }))
}

fn of_collections(name: &str, arguments: &[Value]) -> Result<Option<Value>, String> {
    Ok(Some(match (name, arguments) {
        ("merge", maps) => {
            let mut merged = Map::new();
            for one in maps.iter().filter(|one| !one.is_null()) {
                merged.extend(map(one)?.clone());
            }
            merged.into()
        }
        ("concat", lists) => {
            let mut joined = Vec::new();
            for one in lists {
                joined.extend(list(one)?.iter().cloned());
            }
            joined.into()
        }
        ("lookup", [a, key, default @ ..]) => {
            let found = map(a)?.get(&text(key)?).or(default.first());
            found.ok_or("the map has no such key")?.clone()
        }
        ("element", [a, position]) => {
            let position = index(position)?.checked_rem(list(a)?.len());
            a[position.ok_or("the list is empty")?].clone()
        }
        ("slice", [a, start, end]) => {
            let part = list(a)?.get(index(start)?..index(end)?);
            part.ok_or("the list is too short")?.into()
        }
        ("length", [Value::String(a)]) if a.is_ascii() => a.len().into(),
        ("length", [Value::Object(a)]) => a.len().into(),
        ("length", [Value::Array(a)]) => a.len().into(),
        ("keys", [a]) => map(a)?.keys().cloned().collect(),
        ("values", [a]) => map(a)?.values().cloned().collect(),
        ("zipmap", [keys, values]) if list(keys)?.len() == list(values)?.len() => {
            Map::from_iter(texts(keys)?.into_iter().zip(list(values)?.clone())).into()
        }
        ("contains", [a, wanted]) => list(a)?.contains(wanted).into(),
        ("reverse", [a]) => list(a)?.iter().rev().cloned().collect(),
        ("flatten", [a]) => flattened(list(a)?).into(),
        ("compact", [a]) => list(a)?
            .iter()
            .filter(|one| is_given(one))
            .cloned()
            .collect(),
        ("coalesce", all) => all
            .iter()
            .find(|one| is_given(one))
            .ok_or("all are empty")?
            .clone(),
        ("distinct", [a]) => {
            let mut seen = Vec::new();
            for one in list(a)? {
                if !seen.contains(one) {
                    seen.push(one.clone());
                }
            }
            seen.into()
        }
        ("sort" | "toset", [Value::Array(a)]) if a.iter().all(Value::is_string) => {
            let mut sorted = texts(&arguments[0])?;
            sorted.sort();
            if name == "toset" {
                sorted.dedup();
            }
            sorted.into()
        }
        _ => return Ok(None),
    }))
}

fn of_types(name: &str, arguments: &[Value]) -> Result<Option<Value>, String> {
    Ok(Some(match (name, arguments) {
        ("tostring" | "tonumber" | "tobool", [Value::Null]) => Value::Null,
        ("tostring", [a]) => text(a)?.into(),
        ("tonumber", [a]) => from_number(number(a)?)?,
        ("tobool", [a]) => flag(a)?.into(),
        ("tolist", [a @ Value::Array(_)]) | ("tomap", [a @ Value::Object(_)]) => a.clone(),
        ("min" | "max", all) => {
            let numbers: Vec<f64> = all.iter().map(number).collect::<Result<_, _>>()?;
            let pick = if name == "min" { f64::min } else { f64::max };
            from_number(
                numbers
                    .into_iter()
                    .reduce(pick)
                    .ok_or("there is no number")?,
            )?
        }
        _ => return Ok(None),
    }))
}

/// JSON as Go writes it.
pub fn json(value: &Value) -> String {
    let mut written = value.to_string();
    for sign in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
        written = written.replace(sign, &format!("\\u{:04x}", u32::from(sign)));
    }
    written
}

fn is_given(value: &Value) -> bool {
    !value.is_null() && value != ""
}

fn flattened(list: &[Value]) -> Vec<Value> {
    let mut flat = Vec::new();
    for element in list {
        match element {
            Value::Array(inner) => flat.extend(flattened(inner)),
            other => flat.push(other.clone()),
        }
    }
    flat
}

fn dirname(path: &str) -> Option<String> {
    let Some((folder, _)) = path.rsplit_once('/') else {
        return Some(".".to_owned());
    };
    if path.starts_with('/') {
        return Some(files::text(&files::join(Path::new("/"), folder)));
    }
    let is_clean = folder
        .split('/')
        .all(|step| !matches!(step, "" | "." | ".."));
    is_clean.then(|| folder.to_owned())
}

/// A match as `regex` gives it: its text, or its groups by name or position.
fn groups(pattern: &Regex, found: &Captures) -> Value {
    let value = |group: Option<regex::Match>| Value::from(group.map(|group| group.as_str()));
    let named = pattern.capture_names().flatten();
    let named = Map::from_iter(named.map(|name| (name.to_owned(), value(found.name(name)))));
    match found.len() {
        1 => value(found.get(0)),
        _ if named.is_empty() => found.iter().skip(1).map(value).collect(),
        _ => named.into(),
    }
}

/// Knows only the plain verbs.
fn format(layout: &str, values: &[Value]) -> Result<Option<Value>, String> {
    let (mut written, mut values, mut signs) = (String::new(), values.iter(), layout.chars());
    while let Some(sign) = signs.next() {
        if sign != '%' {
            written.push(sign);
            continue;
        }
        match signs.next() {
            Some('%') => written.push('%'),
            Some('s' | 'd' | 'v') => match values.next().map(text) {
                Some(Ok(value)) => written += &value,
                _ => return Ok(None),
            },
            _ => return Ok(None),
        }
    }
    Ok(Some(written.into()))
}
