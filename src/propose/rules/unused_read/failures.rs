//! Which calls and indexes fail on constants. While Terraform validates, every variable is unknown.

use std::net::IpAddr;
use std::path::Path;

use base64::Engine;

use crate::config::{ModuleGraph, Root};
use crate::propose::values::{Definitions, Place};
use crate::syntax::hcl2::{Kind, TraversalStep};

/// How many references and calls are followed in a row.
const MAX_DEPTH: usize = 8;

pub struct Constants<'a> {
    pub graph: &'a ModuleGraph,
    pub definitions: &'a Definitions<'a>,
}

impl<'a> Constants<'a> {
    /// Why the expression fails whatever the variables are, if it does.
    pub fn failure(&self, place: Place<'a>) -> Option<String> {
        let Some(function) = place.function() else {
            return self
                .is_absent_element(place)
                .then(|| "this element does not exist".to_owned());
        };
        let arguments = place.children();
        if function.starts_with("file") {
            let is_missing = self.is_missing(*arguments.first()?);
            return is_missing.then(|| format!("{function} is given a file that was not found"));
        }
        let fails = self.call_fails(function, &arguments)?;
        fails.then(|| format!("{function} fails on these arguments"))
    }

    fn call_fails(&self, function: &str, arguments: &[Place<'a>]) -> Option<bool> {
        let text = |place: &Place<'a>| self.text(*place, Path::new(""), 0);
        let number = |place: &Place<'a>| self.definitions.fixed(*place)?.number();
        let length = |place: &Place<'a>| Some(self.elements(*place)?.len());
        Some(match (function, arguments) {
            ("element", [list, _]) => length(list)? == 0,
            ("slice", [list, from, to]) => {
                number(from)? > number(to)? || number(to)? > length(list)? as f64
            }
            ("zipmap", [keys, values]) | ("matchkeys", [values, keys, _]) => {
                length(keys)? != length(values)?
            }
            ("index", [list, wanted]) => {
                let texts: Option<Vec<String>> = self.elements(*list)?.iter().map(text).collect();
                !texts?.contains(&text(wanted)?)
            }
            ("lookup", [map, key]) => lacks(self.definitions.fixed(*map)?, &text(key)?),
            ("tonumber", [value]) | ("parseint", [value, _]) => text(value)?.is_empty(),
            ("base64decode", [value]) => {
                let encoded = text(value)?.replace(['\r', '\n'], "");
                base64::prelude::BASE64_STANDARD.decode(encoded).is_err()
            }
            ("rsadecrypt", [_, key]) => !text(key)?.contains("PRIVATE KEY"),
            ("timeadd", [time, duration]) => {
                text(time)?.parse::<jiff::Timestamp>().is_err()
                    || !text(duration)?.ends_with(['h', 'm', 's', '0'])
            }
            ("cidrhost" | "cidrsubnet" | "cidrnetmask", [prefix, rest @ ..]) => {
                match (host_bits(&text(prefix)?), rest) {
                    (None, _) => true,
                    (Some(bits), [host]) => !(-bits.exp2()..bits.exp2()).contains(&number(host)?),
                    (Some(bits), [added, subnet]) => {
                        number(added)? > bits || number(subnet)? >= number(added)?.abs().exp2()
                    }
                    _ => false,
                }
            }
            _ => false,
        })
    }

    /// Whether it is `local.NAME[KEY]` for a key that the local value lacks.
    fn is_absent_element(&self, place: Place<'a>) -> bool {
        if let Some((sources, [TraversalStep::Index(key), ..])) = self.definitions.referent(place)
            && let (false, [source]) = (sources.is_open, &sources.places[..])
            && let Some(collection) = self.definitions.fixed(*source)
            && let Some(key) = self.text(place.with(key), Path::new(""), 0)
        {
            return lacks(collection, &key);
        }
        false
    }

    /// Whether a path is constant, and its file is not known to exist for some stack that calls the module.
    fn is_missing(&self, path: Place<'a>) -> bool {
        let calls_module =
            |root: &&Root| root.instances.iter().any(|(_, id)| *id == path.module.id);
        self.graph.roots.iter().filter(calls_module).any(|root| {
            let Some(text) = self.text(path, &root.dir, 0) else {
                return false;
            };
            let file = root.dir.join(&text);
            let mut modules = self.graph.modules.iter();
            !self.graph[root.module].entries.contains(&text)
                && !modules.any(|module| module.present_files.contains(&file))
        })
    }

    fn elements(&self, place: Place<'a>) -> Option<Vec<Place<'a>>> {
        let list = self.definitions.fixed(place)?;
        matches!(list.expr.kind, Kind::List(_)).then(|| list.children())
    }

    /// The value as text, if it is constant in the stack in `root`. That is empty unless the value is a path.
    fn text(&self, place: Place<'a>, root: &Path, depth: usize) -> Option<String> {
        let place = self
            .definitions
            .fixed(place)
            .filter(|_| depth < MAX_DEPTH)?;
        let parts = || -> Option<Vec<String>> {
            place
                .children()
                .into_iter()
                .map(|part| self.text(part, root, depth + 1))
                .collect()
        };
        match &place.expr.kind {
            Kind::Text(text) => Some(text.clone()),
            Kind::Scalar(value) => Some(value.to_string()),
            Kind::Template(_) => Some(parts()?.concat()),
            Kind::Call(call) => match (call.name.text.as_str(), &parts()?[..]) {
                ("abspath" | "pathexpand" | "tostring", [text]) => Some(text.clone()),
                ("format", [format, values @ ..])
                    if format.matches('%').count() == values.len() =>
                {
                    let filled = values
                        .iter()
                        .fold(format.clone(), |text, value| text.replacen("%s", value, 1));
                    (!filled.contains('%')).then_some(filled)
                }
                _ => None,
            },
            _ => match place.expr.dotted().as_str() {
                "path.module" => place.module.dir.to_str().map(str::to_owned),
                "path.root" | "path.cwd" => root.to_str().map(str::to_owned),
                // Validation knows it, and any workspace may lack its file.
                "terraform.workspace" if root.is_absolute() => Some("*".to_owned()),
                _ => None,
            },
        }
    }
}

/// Whether a literal list or object is known not to have a key.
fn lacks(collection: Place, key: &str) -> bool {
    match &collection.expr.kind {
        Kind::List(elements) => key
            .parse()
            .is_ok_and(|index: usize| index >= elements.len()),
        Kind::Object(entries) => entries
            .iter()
            .all(|(name, _)| name.as_text().is_some_and(|name| name != key)),
        _ => false,
    }
}

/// How many bits a prefix leaves for its hosts. `None` if it is no prefix.
fn host_bits(prefix: &str) -> Option<f64> {
    let (address, length) = prefix.split_once('/')?;
    // Terraform allows leading zeros, which Rust's addresses do not.
    let is_v4 = address
        .split('.')
        .map(|part| part.parse::<u8>().is_ok())
        .eq([true; 4]);
    let width: u8 = if is_v4 {
        32
    } else {
        address.parse::<IpAddr>().ok().map(|_| 128)?
    };
    Some(width.checked_sub(length.parse().ok()?)?.into())
}
