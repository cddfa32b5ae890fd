//! The shapes of all variables, local values and outputs, inferred across the modules of a stack.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::sync::OnceLock;

use super::groups::Group;
use super::origin::{FileId, Needs, ValueSite};
use super::schema::{Evidence, Schema};
use super::shape::{Extent, Shape};
use super::value::Want;
use super::variables::{Setting, Variable, VariableKind};
use super::writer::{Input, Reading, Writer};
use crate::config::outline::Resource;
use crate::config::reference::Symbol;
use crate::config::remote_state::REMOTE_STATE;
use crate::config::{ConfigFile, Module, ModuleGraph, ModuleId, Root, Usage, VariableFile};
use crate::propose::{Inputs, Names};
use crate::state::Mode;
use crate::syntax::hcl1::{Block, Body, Item, Kind};
use crate::syntax::hil::ExprKind;
use crate::syntax::{Location, MAX_NESTING};

/// How often values are followed around a cycle.
const ROUNDS: usize = 3;
/// How many more entries a value may have than its files have bytes. Only a value that repeats others has any more.
const MOST_REPEATED_PARTS: usize = 100_000;

pub struct Knowledge<'a> {
    pub stack: &'a ModuleGraph,
    pub group: &'a Group<'a>,
    pub inputs: &'a Inputs<'a>,
    pub names: &'a Names<'a>,
    pub needs: Needs,
    pub evidence: &'a Evidence,
    /// The first value that is past the limits. Nothing is inferred after it.
    pub too_large: OnceLock<Location>,
    most_parts: usize,
    file_ids: HashMap<&'a OsStr, FileId>,
    resources: HashMap<(ModuleId, Symbol<'a>), &'a Resource>,
    slot_ids: HashMap<(ModuleId, Symbol<'a>), usize>,
    slots: Vec<Slot<'a>>,
}

/// A variable, a local value or an output.
#[derive(Default)]
struct Slot<'a> {
    variable: Option<Variable<'a>>,
    sources: Vec<Source<'a>>,
    shape: OnceLock<Shape>,
    /// What stands in for the shape in a cycle: that of the round before.
    earlier: Option<Shape>,
}

/// The items that give a slot a value.
#[derive(Clone)]
pub struct Source<'a> {
    pub input: Input<'a>,
    pub items: Vec<&'a Item>,
    pub reading: Reading,
}

impl Source<'_> {
    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.items[0], other.items[0])
    }

    /// The value, if it is one string.
    pub fn text(&self) -> Option<&str> {
        self.items.last()?.value.as_str()
    }
}

impl<'a> Knowledge<'a> {
    pub fn gather(
        stack: &'a ModuleGraph,
        group: &'a Group,
        inputs: &'a Inputs<'a>,
        names: &'a Names<'a>,
        evidence: &'a Evidence,
    ) -> Self {
        let resources = group.modules.iter().flat_map(|module| {
            module
                .outline
                .resources
                .iter()
                .map(|resource| ((module.id, resource.symbol()), resource))
        });
        let mut know = Self {
            stack,
            group,
            inputs,
            names,
            needs: Needs::default(),
            evidence,
            too_large: OnceLock::new(),
            most_parts: MOST_REPEATED_PARTS + group.bytes(),
            file_ids: group.paths().zip((0..).map(FileId)).collect(),
            resources: resources.collect(),
            slot_ids: HashMap::new(),
            slots: Vec::new(),
        };
        let files: Vec<Input> = know.config_files().map(|(_, input)| input).collect();
        let mut declared_at = HashMap::new();
        for &input in &files {
            input
                .body
                .blocks("variable", 1)
                .for_each(|block| know.declare(input, &block, &mut declared_at));
        }
        for &input in files.iter() {
            know.add_sources(input);
        }
        group
            .roots
            .iter()
            .for_each(|root| know.add_root_values(root));
        know.name_locals();
        know
    }

    /// Gives each variable a name for its local value that is free in every module that declares it.
    fn name_locals(&mut self) {
        let mut locals: HashSet<(ModuleId, String)> = HashSet::new();
        let mut variables: BTreeMap<usize, Vec<(ModuleId, Symbol)>> = BTreeMap::new();
        for (&(module, symbol), &id) in &self.slot_ids {
            match symbol {
                Symbol::Variable(_) => variables.entry(id).or_default().push((module, symbol)),
                Symbol::Local(_) => {
                    _ = locals.insert((module, self.names.of(module, symbol).to_owned()))
                }
                _ => {}
            }
        }
        for (id, declarations) in variables {
            let Some(&(module, symbol)) = declarations.iter().min() else {
                continue;
            };
            let mut name = self.names.of(module, symbol).to_owned();
            while declarations
                .iter()
                .any(|(module, _)| locals.contains(&(*module, name.clone())))
            {
                name += "_value";
            }
            locals.extend(
                declarations
                    .iter()
                    .map(|(module, _)| (*module, name.clone())),
            );
            if let Some(variable) = &mut self.slots[id].variable {
                variable.local_name = name;
            }
        }
    }

    /// Every file in 0.11's dialect.
    pub fn config_files(&self) -> impl Iterator<Item = (&'a ConfigFile, Input<'a>)> {
        self.group.modules.iter().flat_map(move |&module| {
            module.files.iter().filter_map(move |file| {
                let file_id = self.file_ids[file.real_path.as_os_str()];
                Some((
                    file,
                    Input {
                        module,
                        source: &file.source,
                        file_id,
                        body: file.legacy.as_deref()?,
                    },
                ))
            })
        })
    }

    pub fn variable_file(&self, root: &Root, file: &'a VariableFile) -> Option<Input<'a>> {
        let (module, file_id) = (
            &self.stack[root.module],
            self.file_ids[file.real_path.as_os_str()],
        );
        Some(Input {
            module,
            source: &file.source,
            file_id,
            body: file.body.as_deref()?,
        })
    }

    /// A declaration in a file that several modules link to has one slot, so that it gets one type.
    fn declare(
        &mut self,
        input: Input<'a>,
        block: &Block<'a>,
        declared_at: &mut HashMap<ValueSite, usize>,
    ) {
        let origin = ValueSite(input.file_id, block.labels[0].span.start);
        let key = (input.module.id, Symbol::Variable(&block.labels[0].name));
        let id = *self
            .slot_ids
            .entry(key)
            .or_insert_with(|| *declared_at.entry(origin).or_insert(self.slots.len()));
        self.slots
            .resize_with(self.slots.len().max(id + 1), Slot::default);
        let slot = &mut self.slots[id];
        let usage = self
            .stack
            .root_of(input.module.id)
            .map_or(Usage::Module, |root| root.usage);
        let variable = slot.variable.get_or_insert(Variable {
            kind: VariableKind::Scalar,
            origin,
            booleans: ValueSite(input.file_id, block.labels[0].span.end),
            default: None,
            given: Vec::new(),
            usage,
            local_name: String::new(),
        });
        if variable.usage != usage {
            variable.usage = Usage::Either;
        }
        let default = source(input, block.body.all("default").collect(), Reading::Literal);
        let first = default
            .as_ref()
            .map(|default| default.items[0].unlabelled());
        variable.kind = match (
            block.body.get("type").and_then(|ty| ty.as_str()),
            first.as_ref().map(|value| &value.kind),
        ) {
            (Some("string"), _) => VariableKind::String,
            (Some("list"), _) | (None, Some(Kind::List(_))) => VariableKind::List,
            (Some("map"), _) | (None, Some(Kind::Object(_))) => VariableKind::Map,
            _ => variable.kind,
        };
        slot.sources.extend(default.clone());
        variable.default = default.or(variable.default.take());
    }

    fn add_sources(&mut self, input: Input<'a>) {
        let module = input.module;
        for block in input.body.blocks("locals", 0) {
            for (name, items) in by_name(block.body) {
                self.slot(module.id, Symbol::Local(name))
                    .sources
                    .extend(source(input, items, Reading::Interpolated));
            }
        }
        for block in input.body.blocks("output", 1) {
            let value = source(
                input,
                block.body.all("value").collect(),
                Reading::Interpolated,
            );
            self.slot(module.id, Symbol::Output(&block.labels[0].name))
                .sources
                .extend(value);
        }
        for block in input.body.blocks("module", 1) {
            let Some(&callee) = module.children.get(&block.labels[0].name) else {
                continue;
            };
            let mut arguments = by_name(block.body);
            arguments.retain(|name, _| !matches!(*name, "source" | "version" | "providers"));
            self.set_variables(callee, input, arguments, Reading::Interpolated);
        }
    }

    fn add_root_values(&mut self, root: &'a Root) {
        for file in &root.variable_files {
            if let Some(input) = self.variable_file(root, file) {
                self.set_variables(root.module, input, by_name(input.body), Reading::Literal);
            }
        }
        for (name, value) in root.environment_vars.iter().chain(&root.vars) {
            let id = self.slot_ids.get(&(root.module, Symbol::Variable(name)));
            id.and_then(|id| self.slots[*id].variable.as_mut())
                .into_iter()
                .for_each(|v| v.given.push(value));
        }
    }

    fn set_variables(
        &mut self,
        module: ModuleId,
        input: Input<'a>,
        values: ByName<'a>,
        reading: Reading,
    ) {
        for (name, items) in values {
            if let Some(&id) = self.slot_ids.get(&(module, Symbol::Variable(name))) {
                self.slots[id].sources.extend(source(input, items, reading));
            }
        }
    }

    fn slot(&mut self, module: ModuleId, symbol: Symbol<'a>) -> &mut Slot<'a> {
        let id = *self
            .slot_ids
            .entry((module, symbol))
            .or_insert(self.slots.len());
        self.slots
            .resize_with(self.slots.len().max(id + 1), Slot::default);
        &mut self.slots[id]
    }

    /// Works out every shape afresh. A module that is given its own output forms a cycle, and takes more rounds.
    pub fn infer(&mut self) {
        for _ in 0..ROUNDS {
            if !self.infer_once() {
                break;
            }
        }
    }

    /// Works out each shape after those that it refers to. Says whether it met a cycle.
    fn infer_once(&mut self) -> bool {
        self.slots
            .iter_mut()
            .for_each(|slot| slot.earlier = slot.shape.take());
        let mut has_cycle = false;
        let mut is_entered = vec![false; self.slots.len()];
        let mut pending = Vec::new();
        for (&(module, symbol), &id) in &self.slot_ids {
            // Outputs matter only where they are referred to.
            pending.extend((!matches!(symbol, Symbol::Output(_))).then_some((id, module, false)));
        }
        for module in &self.group.modules {
            let outputs = module.children.values().flat_map(|&child| {
                let outputs = self.stack[child].outline.outputs.iter();
                outputs.map(move |output| (child, Symbol::Output(&output.name)))
            });
            pending
                .extend(outputs.filter_map(|key| Some((*self.slot_ids.get(&key)?, key.0, false))));
        }
        pending.sort_by(|a, b| b.cmp(a));
        pending.dedup();
        while let Some((id, module, is_ready)) = pending.pop() {
            let slot = &self.slots[id];
            if is_ready {
                slot.shape.get_or_init(|| self.evaluate(slot, module));
            } else if !std::mem::replace(&mut is_entered[id], true) {
                pending.push((id, module, true));
                slot.sources
                    .iter()
                    .for_each(|source| self.dependencies(source, &mut pending));
            } else {
                has_cycle |= slot.shape.get().is_none();
            }
        }
        has_cycle
    }

    fn dependencies(&self, source: &Source<'a>, pending: &mut Vec<(usize, ModuleId, bool)>) {
        let module = source.input.module;
        let mut found = |name: &str| {
            let key = match Symbol::starting(name)? {
                (Symbol::Module(call), output) => {
                    (*module.children.get(call)?, Symbol::Output(output))
                }
                (symbol, _) => (module.id, symbol),
            };
            pending.push((*self.slot_ids.get(&key)?, key.0, false));
            Some(())
        };
        for item in source
            .items
            .iter()
            .filter(|_| source.reading != Reading::Literal)
        {
            item.value.each_text(&mut |text| {
                let Some(Ok(template)) = &text.template else {
                    return;
                };
                template.walk(&mut |expr| {
                    if let ExprKind::Name(name) = &expr.kind {
                        found(name);
                    }
                });
            });
        }
    }

    fn evaluate(&self, slot: &Slot<'a>, module: ModuleId) -> Shape {
        if self.too_large.get().is_some() {
            return Shape::unknown();
        }
        let want = slot
            .variable
            .as_ref()
            .map_or(Want::Stored, |variable| variable.kind.want());
        let mut settings = Vec::new();
        for source in &slot.sources {
            let mut writer = Writer::new(self, source.input);
            writer.reading = source.reading;
            let shape = writer.argument(&source.items, want).shape;
            let Extent { parts, depth } = shape.extent();
            if parts > self.most_parts || depth > 2 * MAX_NESTING {
                self.too_large
                    .get_or_init(|| source.input.source.locate(source.items[0].key.span));
                return Shape::unknown();
            }
            settings.push(Setting { source, shape });
        }
        match &slot.variable {
            Some(variable) => self.variable_shape(variable, &settings, &self.stack[module]),
            None => Shape::join(settings.into_iter().map(|setting| setting.shape)),
        }
    }

    pub fn shape_of(&self, module: ModuleId, symbol: Symbol) -> Shape {
        let slot = self
            .slot_ids
            .get(&(module, symbol))
            .map(|id| &self.slots[*id]);
        slot.and_then(|slot| slot.shape.get().or(slot.earlier.as_ref()))
            .cloned()
            .unwrap_or_else(Shape::unknown)
    }

    pub fn variable(&self, module: ModuleId, name: &str) -> Option<&Variable<'a>> {
        self.slots[*self.slot_ids.get(&(module, Symbol::Variable(name)))?]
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
        self.stack.root_of(module).is_some()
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

    /// The schema of a resource. A type that has changed sides has only the other mode's.
    pub fn schema(&self, module: ModuleId, resource: Symbol) -> Option<Schema<'_>> {
        let Symbol::Resource {
            mode, type_name, ..
        } = resource
        else {
            return None;
        };
        if type_name == REMOTE_STATE {
            return Schema::built_in(Mode::Data, type_name);
        }
        let schemas = self.inputs.schemas;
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
}

fn source<'a>(input: Input<'a>, items: Vec<&'a Item>, reading: Reading) -> Option<Source<'a>> {
    (!items.is_empty()).then_some(Source {
        input,
        items,
        reading,
    })
}

pub type ByName<'a> = BTreeMap<&'a str, Vec<&'a Item>>;

pub fn by_name(body: &Body) -> ByName<'_> {
    let mut groups = ByName::new();
    body.items
        .iter()
        .for_each(|item| groups.entry(&item.key.name).or_default().push(item));
    groups
}
