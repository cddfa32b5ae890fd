//! What a group of modules declares, and which items give each variable, local value and output a value.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use super::modern_outputs::{self, OutputTypes};
use super::variables::{Assignment, ParsedFile, Variable, VariableKind, by_name};
use crate::config::outline::Resource;
use crate::config::reference::Symbol;
use crate::config::remote_state::REMOTE_STATE;
use crate::config::{ConfigFile, Module, ModuleGraph, ModuleId, Root, Usage, VariableFile, schema};
use crate::propose::translate::groups::Group;
use crate::propose::translate::types::{Evidence, FileId, Schema, StringMode, ValueSite};
use crate::propose::{Inputs, Names};
use crate::state::Mode;
use crate::syntax::SourceFile;
use crate::syntax::hcl1::{self, Block, Body, Item, Kind, Value};
use crate::syntax::hil::{Expr, ExprKind};

pub struct Declarations<'a> {
    pub graph: &'a ModuleGraph,
    pub group: &'a Group<'a>,
    pub inputs: &'a Inputs<'a>,
    pub names: &'a Names<'a>,
    pub evidence: &'a Evidence,
    /// Every configuration file in 0.11's dialect.
    pub files: Vec<(&'a ConfigFile, ParsedFile<'a>)>,
    pub slots: Vec<Slot<'a>>,
    /// Positions in `slots`.
    pub slot_ids: HashMap<(ModuleId, Symbol<'a>), usize>,
    file_ids: HashMap<&'a OsStr, FileId>,
    resources: HashMap<(ModuleId, Symbol<'a>), &'a Resource>,
    /// Of the modules that a file in 0.11's dialect calls.
    modern_outputs: HashMap<ModuleId, OutputTypes>,
    /// What some resource has for its whole `count`.
    counts: HashSet<(ModuleId, &'a str)>,
}

/// A variable, a local value or an output.
#[derive(Default)]
pub struct Slot<'a> {
    pub variable: Option<Variable<'a>>,
    pub assignments: Vec<Assignment<'a>>,
}

impl<'a> Declarations<'a> {
    pub fn gather(
        graph: &'a ModuleGraph,
        group: &'a Group,
        inputs: &'a Inputs<'a>,
        names: &'a Names<'a>,
        evidence: &'a Evidence,
    ) -> Self {
        let mut all = Self {
            graph,
            group,
            inputs,
            names,
            evidence,
            files: Vec::new(),
            slots: Vec::new(),
            slot_ids: HashMap::new(),
            file_ids: group
                .modules
                .iter()
                .flat_map(|module| graph.real_paths(module))
                .zip((0..).map(FileId))
                .collect(),
            resources: HashMap::new(),
            modern_outputs: HashMap::new(),
            counts: HashSet::new(),
        };
        for &module in &group.modules {
            for resource in &module.outline.resources {
                all.resources
                    .insert((module.id, resource.symbol()), resource);
            }
            for config in &module.files {
                if let Some(body) = config.legacy.as_deref() {
                    all.files.push((
                        config,
                        all.parsed_file(module, &config.source, &config.real_path, body),
                    ));
                }
            }
        }
        let files: Vec<ParsedFile> = all.files.iter().map(|&(_, file)| file).collect();
        let mut slots_by_site = HashMap::new();
        for &file in &files {
            for block in file.body.blocks("variable", 1) {
                all.declare_variable(file, &block, &mut slots_by_site);
            }
        }
        for &file in &files {
            all.add_assignments(file);
            all.add_counts(file);
        }
        for root in &group.roots {
            all.add_root_values(root);
        }
        all.name_locals();
        all
    }

    fn parsed_file(
        &self,
        module: &'a Module,
        source: &'a Arc<SourceFile>,
        real_path: &'a Path,
        body: &'a Body,
    ) -> ParsedFile<'a> {
        ParsedFile {
            module,
            source,
            real_path,
            id: self.file_ids[real_path.as_os_str()],
            body,
            is_json: hcl1::is_json(&source.text),
        }
    }

    pub fn variable_file(&self, root: &Root, values: &'a VariableFile) -> Option<ParsedFile<'a>> {
        Some(self.parsed_file(
            &self.graph[root.module],
            &values.source,
            &values.real_path,
            values.body.as_deref()?,
        ))
    }

    /// A declaration in a file that several modules link to has one slot, so that it gets one type.
    fn declare_variable(
        &mut self,
        file: ParsedFile<'a>,
        block: &Block<'a>,
        slots_by_site: &mut HashMap<ValueSite, usize>,
    ) {
        let label = block.labels[0];
        let elements = ValueSite(file.id, label.span.start);
        let key = (file.module.id, Symbol::Variable(&label.name));
        let id = *self
            .slot_ids
            .entry(key)
            .or_insert_with(|| *slots_by_site.entry(elements).or_insert(self.slots.len()));
        if id == self.slots.len() {
            self.slots.push(Slot::default());
        }
        let slot = &mut self.slots[id];
        let usage = self
            .graph
            .root_of(file.module.id)
            .map_or(Usage::Module, |root| root.usage);
        let variable = slot.variable.get_or_insert(Variable {
            kind: VariableKind::Scalar,
            module: file.module,
            elements,
            booleans: ValueSite(file.id, label.span.end),
            default: None,
            given: Vec::new(),
            usage,
            is_read: false,
            local_name: String::new(),
        });
        if variable.usage != usage {
            variable.usage = Usage::Either;
        }
        let default = Assignment::new(
            file,
            block.body.all("default").collect(),
            StringMode::Literal,
        );
        let first = default
            .as_ref()
            .map(|default| default.items[0].unlabelled());
        let written_type = block.body.get("type").and_then(Value::as_str);
        variable.kind = match (written_type, first.as_ref().map(|value| &value.kind)) {
            (Some("string"), _) => VariableKind::String,
            (Some("list"), _) | (None, Some(Kind::List(_))) => VariableKind::List,
            (Some("map"), _) | (None, Some(Kind::Object(_))) => VariableKind::Map,
            _ => variable.kind,
        };
        if variable.kind == VariableKind::Map {
            let reference = format!("var.{}", label.name);
            variable.is_read |=
                (file.module.files.iter()).any(|file| file.text().contains(&reference));
        }
        if let Some(default) = default {
            slot.assignments.push(default.clone());
            variable.default = Some(default);
        }
    }

    fn add_assignments(&mut self, file: ParsedFile<'a>) {
        for block in file.body.blocks("locals", 0) {
            for (name, items) in by_name(block.body) {
                self.define(file, Symbol::Local(name), items);
            }
        }
        for block in file.body.blocks("output", 1) {
            self.define(
                file,
                Symbol::Output(&block.labels[0].name),
                block.body.all("value").collect(),
            );
        }
        for block in file.body.blocks("module", 1) {
            let Some(&callee) = file.module.children.get(&block.labels[0].name) else {
                continue;
            };
            self.modern_outputs.entry(callee).or_insert_with(|| {
                modern_outputs::of(self.graph, self.inputs, &self.graph[callee])
            });
            for (name, items) in by_name(block.body) {
                if !matches!(name, "source" | "version" | "providers") {
                    self.set_variable(
                        callee,
                        name,
                        Assignment {
                            file,
                            items,
                            strings: StringMode::Interpolated,
                        },
                    );
                }
            }
        }
    }

    fn add_counts(&mut self, file: ParsedFile<'a>) {
        if file.module.files.iter().any(ConfigFile::is_override) {
            return;
        }
        for block in file
            .body
            .blocks("resource", 2)
            .chain(file.body.blocks("data", 2))
        {
            if let Some(ExprKind::Name(name)) = count_of(block.body).map(|count| &count.kind) {
                self.counts.insert((file.module.id, name));
            }
        }
    }

    /// Whether the reference `name` is the `count` of a resource. 0.11 rejects a negative one.
    pub fn is_a_count(&self, module: ModuleId, name: &str) -> bool {
        self.counts.contains(&(module, name))
    }

    /// The type of an output of a module in 0.12's dialect.
    pub fn modern_output(&self, module: ModuleId, name: &str) -> Option<&schema::Type> {
        self.modern_outputs.get(&module)?.get(name)
    }

    /// Declares a local value or an output.
    fn define(&mut self, file: ParsedFile<'a>, symbol: Symbol<'a>, items: Vec<&'a Item>) {
        let id = *self
            .slot_ids
            .entry((file.module.id, symbol))
            .or_insert(self.slots.len());
        if id == self.slots.len() {
            self.slots.push(Slot::default());
        }
        if let Some(assignment) = Assignment::new(file, items, StringMode::Interpolated) {
            self.slots[id].assignments.push(assignment);
        }
    }

    fn add_root_values(&mut self, root: &'a Root) {
        for values in &root.variable_files {
            let Some(file) = self.variable_file(root, values) else {
                continue;
            };
            for (name, items) in by_name(file.body) {
                self.set_variable(
                    root.module,
                    name,
                    Assignment {
                        file,
                        items,
                        strings: StringMode::Literal,
                    },
                );
            }
        }
        for (name, value) in root.environment_vars.iter().chain(&root.vars) {
            if let Some(id) = self.slot_id(root.module, Symbol::Variable(name))
                && let Some(variable) = &mut self.slots[id].variable
            {
                variable.given.push(value);
            }
        }
    }

    fn set_variable(&mut self, module: ModuleId, name: &str, assignment: Assignment<'a>) {
        if let Some(id) = self.slot_id(module, Symbol::Variable(name)) {
            self.slots[id].assignments.push(assignment);
        }
    }

    /// Gives each variable a name for its local value that is free in every module that declares it.
    fn name_locals(&mut self) {
        let mut taken: HashSet<(ModuleId, String)> = HashSet::new();
        let mut variables: BTreeMap<usize, Vec<(ModuleId, Symbol)>> = BTreeMap::new();
        for (&(module, symbol), &id) in &self.slot_ids {
            match symbol {
                Symbol::Variable(_) => variables.entry(id).or_default().push((module, symbol)),
                Symbol::Local(_) => {
                    taken.insert((module, self.names.of(module, symbol).to_owned()));
                }
                _ => {}
            }
        }
        for (id, declared) in variables {
            let Some(&(module, symbol)) = declared.iter().min() else {
                continue;
            };
            let mut name = self.names.of(module, symbol).to_owned();
            while declared
                .iter()
                .any(|(module, _)| taken.contains(&(*module, name.clone())))
            {
                name += "_value";
            }
            for (module, _) in declared {
                taken.insert((module, name.clone()));
            }
            if let Some(variable) = &mut self.slots[id].variable {
                variable.local_name = name;
            }
        }
    }

    pub fn slot_id(&self, module: ModuleId, symbol: Symbol) -> Option<usize> {
        self.slot_ids.get(&(module, symbol)).copied()
    }

    pub fn variable(&self, module: ModuleId, name: &str) -> Option<&Variable<'a>> {
        self.slots[self.slot_id(module, Symbol::Variable(name))?]
            .variable
            .as_ref()
    }

    /// Whether `module` declares `symbol`, or may do so in a file that we have not read.
    pub fn declares(&self, module: &Module, symbol: Symbol) -> bool {
        let key = (module.id, symbol);
        matches!(symbol, Symbol::Module(_))
            || self.slot_ids.contains_key(&key)
            || self.resources.contains_key(&key)
            || !module.complete
            || module.files.iter().any(|file| file.legacy.is_none())
    }

    pub fn is_root(&self, module: ModuleId) -> bool {
        self.graph.root_of(module).is_some()
    }

    pub fn has_state(&self, root: &'a Module) -> bool {
        self.inputs
            .states_of(root)
            .any(|state| !state.outputs().is_empty())
    }

    pub fn is_counted(&self, module: ModuleId, resource: Symbol) -> bool {
        self.resources
            .get(&(module, resource))
            .is_some_and(|resource| resource.counted)
    }

    /// The schema of a resource. A type that is a resource in one release and a data source in the other gets the schema that exists.
    pub fn schema(&self, module: ModuleId, resource: Symbol) -> Option<Schema<'a>> {
        let Symbol::Resource {
            mode, type_name, ..
        } = resource
        else {
            return None;
        };
        if type_name == REMOTE_STATE {
            return Schema::built_in(Mode::Data, type_name);
        }
        let schemas = self.inputs.schemas_for(&self.graph[module]);
        let provider = self
            .resources
            .get(&(module, resource))
            .map(|resource| resource.provider_name());
        let provided = |mode| {
            provider
                .and_then(|name| schemas.resource_in(name, mode, type_name))
                .or_else(|| schemas.resource(mode, type_name))
        };
        let other = if mode == Mode::Data {
            Mode::Managed
        } else {
            Mode::Data
        };
        let block = provided(mode).or_else(|| provided(other));
        block
            .map(Schema::Provided)
            .or_else(|| self.evidence.of_type(mode, type_name).map(Schema::Observed))
    }

    /// The schema of a `provider` block.
    pub fn provider_schema(&self, module: &Module, name: &str) -> Option<&'a schema::Block> {
        self.inputs.schemas_for(module).provider(name)
    }
}

/// The expression of a resource's `count`, if that is one interpolation.
pub fn count_of(resource: &Body) -> Option<&Expr> {
    resource
        .get("count")?
        .as_text()?
        .template
        .as_ref()?
        .as_ref()
        .ok()?
        .sole()
}
