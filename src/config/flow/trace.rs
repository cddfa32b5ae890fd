//! Follows a value that is used as a secret back to the literals that it is made of.

use std::collections::{BTreeSet, HashMap};

use super::scope::Scope;
use super::value::{Name, Value};
use crate::config::{ModuleGraph, ModuleId};
use crate::secrets::{
    generated_words, is_commonplace, is_descriptive_name, is_public, looks_generated,
};

/// In how many ways one name is traced. After that all of its value is, for all callers, which keeps the
/// work linear.
const MAX_SEARCHES: usize = 64;

/// How sure it is that a literal which is met is the secret. The weakest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// As `Possible`, but it has a name such as `host` or `region`.
    Unlikely,
    /// It is a part of a secret text, or goes to an attribute that also takes harmless values.
    Possible,
    /// It is used as a secret.
    Whole,
    /// It is written under a secret's name.
    Named,
}

/// A module's call, by the module that makes it and its name.
type Call<'a> = (ModuleId, &'a str);

/// What is wanted of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Search<'a> {
    /// Only what is under this key, at any depth. Of `a.b.c`, the last key is kept.
    key: Option<&'a str>,
    evidence: Evidence,
    /// The call whose output led into this module. Without one, the arguments of all calls count.
    call: Option<Call<'a>>,
}

pub struct Tracer<'a> {
    graph: &'a ModuleGraph,
    scopes: &'a [Scope<'a>],
    searched: HashMap<(ModuleId, Name), Vec<Search<'a>>>,
    /// A list and not recursion, as a chain of references may be of any length.
    pending: Vec<(ModuleId, &'a Value, Search<'a>)>,
    literals: BTreeSet<&'a str>,
}

impl Evidence {
    fn is_enough_for(self, text: &str) -> bool {
        !is_public(text)
            && match self {
                Self::Named => true,
                Self::Whole | Self::Possible => !is_commonplace(text),
                Self::Unlikely => looks_generated(text),
            }
    }
}

impl Search<'_> {
    /// The search in a value with this name or key. The name of a map says nothing about a single entry.
    fn under(self, name: Option<&str>) -> Self {
        let is_described = || self.key.is_none() && name.is_some_and(is_descriptive_name);
        match self.evidence {
            Evidence::Named if is_described() => self.at_most(Evidence::Whole),
            Evidence::Possible if is_described() => self.at_most(Evidence::Unlikely),
            _ => self,
        }
    }

    fn at_most(self, evidence: Evidence) -> Self {
        Self {
            evidence: self.evidence.min(evidence),
            ..self
        }
    }
}

impl<'a> Tracer<'a> {
    pub fn new(graph: &'a ModuleGraph, scopes: &'a [Scope<'a>]) -> Self {
        Self {
            graph,
            scopes,
            searched: HashMap::new(),
            pending: Vec::new(),
            literals: BTreeSet::new(),
        }
    }

    pub fn trace(&mut self, module: ModuleId, value: &'a Value, evidence: Evidence) {
        self.pending.push((
            module,
            value,
            Search {
                key: None,
                evidence,
                call: None,
            },
        ));
        while let Some((module, value, search)) = self.pending.pop() {
            self.visit(module, value, search);
        }
    }

    pub fn into_literals(self) -> BTreeSet<String> {
        self.literals.into_iter().map(str::to_owned).collect()
    }

    fn visit(&mut self, module: ModuleId, value: &'a Value, search: Search<'a>) {
        match value {
            Value::Text(text) if search.key.is_none() && search.evidence.is_enough_for(text) => {
                self.literals.insert(text);
            }
            Value::Pattern(text) if search.key.is_none() => {
                self.literals.extend(generated_words(text))
            }
            Value::Nothing | Value::Text(_) | Value::Pattern(_) => {}
            Value::Any(values) => self
                .pending
                .extend(values.iter().map(|value| (module, value, search))),
            Value::Joined(parts) => {
                self.pending.extend(
                    parts
                        .iter()
                        .map(|part| (module, part, search.at_most(Evidence::Possible))),
                );
            }
            Value::Map(entries) => {
                for (key, value) in entries {
                    let key = key.as_deref();
                    let wanted = search
                        .key
                        .filter(|wanted| key.is_some_and(|key| key != *wanted));
                    self.pending.push((
                        module,
                        value,
                        Search {
                            key: wanted,
                            ..search
                        }
                        .under(key),
                    ));
                }
            }
            Value::Entry(map, key) => {
                self.pending.push((
                    module,
                    map,
                    Search {
                        key: search.key.or(Some(key)),
                        ..search
                    },
                ));
            }
            Value::Reference(name) => {
                self.follow(
                    module,
                    name.clone(),
                    search.at_most(Evidence::Whole).under(name.given()),
                );
            }
        }
    }

    /// Goes on with every value that `name` may have.
    fn follow(&mut self, module: ModuleId, name: Name, mut search: Search<'a>) {
        let earlier = self.searched.entry((module, name.clone())).or_default();
        if earlier.len() >= MAX_SEARCHES && !earlier.contains(&search) {
            search = Search {
                key: None,
                call: None,
                ..search
            };
        }
        if earlier.contains(&search) {
            return;
        }
        earlier.push(search);
        self.pending.extend(
            self.scopes[module.0]
                .values(&name)
                .iter()
                .map(|value| (module, *value, search)),
        );
        match name {
            Name::Variable(name) => {
                let callers = self.graph[module].callers.iter();
                let all = || Vec::from_iter(callers.map(|(caller, call)| (*caller, &**call)));
                for (caller, call) in search.call.map_or_else(all, |call| vec![call]) {
                    let argument = Name::Argument {
                        call: call.to_owned(),
                        name: name.clone(),
                    };
                    self.follow(
                        caller,
                        argument,
                        Search {
                            call: None,
                            ..search
                        },
                    );
                }
            }
            Name::Call { call, output } => {
                if let Some((call, child)) = self.graph[module].children.get_key_value(&call) {
                    let name = output.map_or(Name::Outputs, Name::Output);
                    let search = Search {
                        call: Some((module, call)),
                        ..search
                    }
                    .under(name.given());
                    self.follow(*child, name, search);
                }
            }
            _ => {}
        }
    }
}
