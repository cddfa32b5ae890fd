//! What one module declares, with its override files applied.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value as Json;

use super::model::{Entry, Expression};
use super::{legacy, modern};
use crate::config::{Dialect, is_override};
use crate::syntax::{Location, SourceFile};

/// By name or, where blocks and objects are taken apart, by a path such as `disk[1].size`.
pub type Arguments = BTreeMap<String, Expression>;

/// What Terraform itself reads in a resource, and gives to no provider.
const META_ARGUMENTS: [&str; 7] = [
    "count",
    "for_each",
    "depends_on",
    "provider",
    "lifecycle",
    "provisioner",
    "connection",
];

#[derive(Default)]
pub struct Declarations {
    pub dir: PathBuf,
    pub variables: BTreeMap<String, Arguments>,
    pub locals: Arguments,
    pub outputs: BTreeMap<String, Arguments>,
    pub calls: BTreeMap<String, Arguments>,
    /// By [`resource_name`](super::model::resource_name).
    pub resources: BTreeMap<String, Resource>,
    /// Each local value and each other top-level block, with all the expressions in it.
    pub blocks: Vec<(Location, Vec<Expression>)>,
}

#[derive(Default)]
pub struct Resource {
    /// Its block, and any that overrides it.
    pub locations: Vec<Location>,
    pub has_count: bool,
    pub for_each: Option<Expression>,
    /// By path.
    pub arguments: Arguments,
    pub connection: Arguments,
    pub provisioners: Vec<Provisioner>,
}

pub struct Provisioner {
    pub kind: String,
    pub is_for_destroy: bool,
    /// By path.
    pub arguments: Arguments,
    /// What it sets itself. The rest comes from the resource's.
    pub connection: Arguments,
}

impl Declarations {
    /// `None` if a file does not parse.
    pub fn read(dir: PathBuf, mut files: Vec<(Arc<SourceFile>, Dialect)>) -> Option<Self> {
        files.sort_by_cached_key(|(file, _)| (is_override(file.name()), file.name().to_owned()));
        let mut found = Self {
            dir,
            ..Self::default()
        };
        for (file, dialect) in files {
            let entries = match dialect {
                Dialect::Legacy => legacy::read(&file)?,
                Dialect::Modern => modern::read(&file)?,
            };
            for entry in &entries {
                for body in &entry.bodies {
                    found.add(entry, body, dialect);
                }
            }
        }
        Some(found)
    }

    fn add(&mut self, block: &Entry, body: &[Entry], dialect: Dialect) {
        let name = block.labels.join(".");
        match block.name.as_str() {
            "variable" => self.variables.entry(name).or_default().extend(whole(body)),
            "output" => self.outputs.entry(name).or_default().extend(whole(body)),
            "module" => self.calls.entry(name).or_default().extend(whole(body)),
            "resource" => self
                .resources
                .entry(name)
                .or_default()
                .add(block, body, dialect),
            "data" => self
                .resources
                .entry(format!("data.{name}"))
                .or_default()
                .add(block, body, dialect),
            "locals" => {
                self.locals.extend(whole(body));
                for local in body {
                    self.blocks
                        .push((local.location.clone(), Vec::from_iter(local.value.clone())));
                }
                return;
            }
            _ => {}
        }
        self.blocks.push((
            block.location.clone(),
            by_path(body).into_values().collect(),
        ));
    }
}

impl Resource {
    fn add(&mut self, block: &Entry, body: &[Entry], dialect: Dialect) {
        self.locations.push(block.location.clone());
        self.has_count |= body.iter().any(|entry| entry.name == "count");
        if let Some(entry) = body.iter().find(|entry| entry.name == "for_each") {
            self.for_each = entry.value.clone();
        }
        let is_argument = |entry: &&Entry| !META_ARGUMENTS.contains(&entry.name.as_str());
        let given: HashSet<&str> = body.iter().map(|entry| entry.name.as_str()).collect();
        self.arguments
            .retain(|path, _| !given.contains(Self::argument_of(path)));
        self.arguments
            .extend(by_path(body.iter().filter(is_argument)));

        let has_provisioners = given.contains("provisioner");
        if has_provisioners {
            let blocks = body.iter().filter(|entry| entry.name == "provisioner");
            self.provisioners = blocks.map(Provisioner::new).collect();
        }
        // In 0.11 a connection holds only for the provisioners of its own block.
        let sets_connection = match dialect {
            Dialect::Legacy => has_provisioners,
            Dialect::Modern => given.contains("connection"),
        };
        if sets_connection {
            self.connection = connection(body);
        }
    }

    /// The name of the argument or block that a path starts with.
    pub fn argument_of(path: &str) -> &str {
        path.split(['.', '[']).next().unwrap_or(path)
    }
}

impl Provisioner {
    fn new(block: &Entry) -> Self {
        let body = block.bodies.first().map_or(&[][..], Vec::as_slice);
        let is_argument =
            |entry: &&Entry| !["when", "on_failure", "connection"].contains(&entry.name.as_str());
        let when = body
            .iter()
            .find(|entry| entry.name == "when")
            .and_then(|entry| entry.value.as_ref());
        Self {
            kind: block.labels.join("."),
            is_for_destroy: when.is_some_and(|when| when.location.text().contains("destroy")),
            arguments: by_path(body.iter().filter(is_argument)),
            connection: connection(body),
        }
    }
}

/// The text that an argument is set to, if that is written out.
pub fn text_of<'a>(arguments: &'a Arguments, name: &str) -> Option<&'a str> {
    arguments.get(name)?.literal.as_ref().and_then(Json::as_str)
}

fn connection(body: &[Entry]) -> Arguments {
    let block = body.iter().find(|entry| entry.name == "connection");
    by_path(
        block
            .and_then(|block| block.bodies.first())
            .into_iter()
            .flatten(),
    )
}

fn whole(body: &[Entry]) -> Arguments {
    let mut found = Arguments::new();
    for entry in body {
        insert(&mut found, entry.name.clone(), entry);
    }
    found
}

/// Takes blocks and objects apart, since a block of 0.11 may be an object later, and the reverse.
fn by_path<'a>(body: impl IntoIterator<Item = &'a Entry>) -> Arguments {
    let (mut found, mut seen) = (Arguments::new(), HashMap::new());
    for entry in body {
        if entry.bodies.is_empty() {
            insert(&mut found, entry.name.clone(), entry);
        }
        for inner in &entry.bodies {
            let count = seen.entry(&entry.name).or_insert(0);
            let name = numbered(&entry.name, *count);
            *count += 1;
            for (path, expression) in by_path(inner) {
                found.insert(format!("{name}.{path}"), expression);
            }
        }
    }
    found
}

/// The name of a block that has `earlier` namesakes before it.
pub fn numbered(name: &str, earlier: usize) -> String {
    match earlier {
        0 => name.to_owned(),
        _ => format!("{name}[{earlier}]"),
    }
}

fn insert(found: &mut Arguments, name: String, entry: &Entry) {
    if let Some(mut expression) = entry.value.clone() {
        expression.is_unclear |= found.contains_key(&name);
        found.insert(name, expression);
    }
}
