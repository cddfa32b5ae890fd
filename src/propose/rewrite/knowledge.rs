//! The shapes of all variables, local values and outputs, inferred across the modules of a stack.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::sync::OnceLock;

use super::groups::Group;
use super::origin::{FileId, Need, Needs, Origin, Origins};
use super::reference::REMOTE_STATE;
use super::schema::{Evidence, Schema};
use super::shape::{Old, Scalar, Shape, Traits};
use super::value::Want;
use super::writer::{Input, Reading, Writer};
use crate::propose::{Inputs, Names};
use crate::stack::outline::Resource;
use crate::stack::reference::Symbol;
use crate::stack::{ConfigFile, Module, ModuleId, Origin as ModuleOrigin, Root, Stack, VariableFile};
use crate::state::Mode;
use crate::syntax::hcl1::{Block, Body, Item, Kind};
use crate::syntax::hil::ExprKind;

/// How often values are followed around a cycle.
const ROUNDS: usize = 3;

pub struct Knowledge<'a> {
    pub stack: &'a Stack,
    pub group: &'a Group<'a>,
    pub inputs: &'a Inputs<'a>,
    pub names: &'a Names<'a>,
    pub needs: Needs,
    pub evidence: &'a Evidence,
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

pub struct Variable<'a> {
    pub kind: VariableKind,
    origin: Origin,
    pub default: Option<Source<'a>>,
    /// The values of `--var`.
    pub given: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VariableKind {
    /// Without a type. 0.12 keeps the type of what it is given.
    Scalar,
    String,
    List,
    Map,
}

/// The items that give a slot a value.
#[derive(Clone)]
pub struct Source<'a> {
    pub input: Input<'a>,
    pub items: Vec<&'a Item>,
    reading: Reading,
}

impl VariableKind {
    pub fn want(self) -> Want<'static> {
        match self {
            Self::Scalar | Self::String => Want::Stored,
            Self::List => Want::StoredList,
            Self::Map => Want::StoredMap,
        }
    }
}

impl<'a> Knowledge<'a> {
    pub fn gather(
        stack: &'a Stack,
        group: &'a Group,
        inputs: &'a Inputs<'a>,
        names: &'a Names<'a>,
        evidence: &'a Evidence,
    ) -> Self {
        let resources = group.modules.iter().flat_map(|module| {
            module.outline.resources.iter().map(|resource| ((module.id, resource.symbol()), resource))
        });
        let mut know = Self {
            stack,
            group,
            inputs,
            names,
            needs: Needs::default(),
            evidence,
            file_ids: group.paths().zip((0..).map(FileId)).collect(),
            resources: resources.collect(),
            slot_ids: HashMap::new(),
            slots: Vec::new(),
        };
        let files: Vec<Input> = know.config_files().map(|(_, input)| input).collect();
        let mut declared_at = HashMap::new();
        for &input in &files {
            input.body.blocks("variable", 1).for_each(|block| know.declare(input, &block, &mut declared_at));
        }
        files.iter().for_each(|&input| know.add_sources(input));
        group.roots.iter().for_each(|root| know.add_root_values(root));
        know
    }

    /// Every file in 0.11's dialect.
    pub fn config_files(&self) -> impl Iterator<Item = (&'a ConfigFile, Input<'a>)> {
        self.group.modules.iter().flat_map(move |&module| {
            module.files.iter().filter_map(move |file| {
                let file_id = self.file_ids[file.real_path.as_os_str()];
                Some((file, Input { module, source: &file.source, file_id, body: file.legacy.as_deref()? }))
            })
        })
    }

    pub fn variable_file(&self, root: &Root, file: &'a VariableFile) -> Option<Input<'a>> {
        let (module, file_id) = (&self.stack[root.module], self.file_ids[file.real_path.as_os_str()]);
        Some(Input { module, source: &file.source, file_id, body: file.body.as_deref()? })
    }

    /// A declaration in a file that several modules link to has one slot, so that it gets one type.
    fn declare(&mut self, input: Input<'a>, block: &Block<'a>, declared_at: &mut HashMap<Origin, usize>) {
        let origin = Origin(input.file_id, block.labels[0].span.start);
        let key = (input.module.id, Symbol::Variable(&block.labels[0].name));
        let id = *self
            .slot_ids
            .entry(key)
            .or_insert_with(|| *declared_at.entry(origin).or_insert(self.slots.len()));
        self.slots.resize_with(self.slots.len().max(id + 1), Slot::default);
        let slot = &mut self.slots[id];
        let variable = Variable { kind: VariableKind::Scalar, origin, default: None, given: Vec::new() };
        let variable = slot.variable.get_or_insert(variable);
        let default = source(input, block.body.all("default").collect(), Reading::Literal);
        let first = default.as_ref().map(|default| default.items[0].unlabelled());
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
                self.slot(module.id, Symbol::Local(name)).sources.extend(source(
                    input,
                    items,
                    Reading::Interpolated,
                ));
            }
        }
        for block in input.body.blocks("output", 1) {
            let value = source(input, block.body.all("value").collect(), Reading::Interpolated);
            self.slot(module.id, Symbol::Output(&block.labels[0].name)).sources.extend(value);
        }
        for block in input.body.blocks("module", 1) {
            let Some(&callee) = module.children.get(&block.labels[0].name) else { continue };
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
        for (name, value) in &root.vars {
            let id = self.slot_ids.get(&(root.module, Symbol::Variable(name)));
            id.and_then(|id| self.slots[*id].variable.as_mut()).into_iter().for_each(|v| v.given.push(value));
        }
    }

    fn set_variables(&mut self, module: ModuleId, input: Input<'a>, values: ByName<'a>, reading: Reading) {
        for (name, items) in values {
            if let Some(&id) = self.slot_ids.get(&(module, Symbol::Variable(name))) {
                self.slots[id].sources.extend(source(input, items, reading));
            }
        }
    }

    fn slot(&mut self, module: ModuleId, symbol: Symbol<'a>) -> &mut Slot<'a> {
        let id = *self.slot_ids.entry((module, symbol)).or_insert(self.slots.len());
        self.slots.resize_with(self.slots.len().max(id + 1), Slot::default);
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
        self.slots.iter_mut().for_each(|slot| slot.earlier = slot.shape.take());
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
            pending.extend(outputs.filter_map(|key| Some((*self.slot_ids.get(&key)?, key.0, false))));
        }
        pending.sort_by(|a, b| b.cmp(a));
        pending.dedup();
        while let Some((id, module, is_ready)) = pending.pop() {
            let slot = &self.slots[id];
            if is_ready {
                slot.shape.get_or_init(|| self.evaluate(slot, module));
            } else if !std::mem::replace(&mut is_entered[id], true) {
                pending.push((id, module, true));
                slot.sources.iter().for_each(|source| self.dependencies(source, &mut pending));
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
                (Symbol::Module(call), output) => (*module.children.get(call)?, Symbol::Output(output)),
                (symbol, _) => (module.id, symbol),
            };
            pending.push((*self.slot_ids.get(&key)?, key.0, false));
            Some(())
        };
        for item in source.items.iter().filter(|_| source.reading != Reading::Literal) {
            item.value.each_text(&mut |text| {
                let Some(Ok(template)) = &text.template else { return };
                template.walk(&mut |expr| {
                    if let ExprKind::Name(name) = &expr.kind {
                        found(name);
                    }
                });
            });
        }
    }

    fn evaluate(&self, slot: &Slot<'a>, module: ModuleId) -> Shape {
        let want = slot.variable.as_ref().map_or(Want::Stored, |variable| variable.kind.want());
        let shapes = slot.sources.iter().map(|source| {
            let mut writer = Writer::new(self, source.input);
            writer.reading = source.reading;
            writer.argument(&source.items, want).shape
        });
        match &slot.variable {
            Some(variable) if matches!(want, Want::Stored) => {
                scalar_variable(variable, shapes, &self.stack[module])
            }
            Some(variable) => self.collection_variable(variable, shapes),
            None => Shape::join(shapes),
        }
    }

    fn collection_variable(&self, variable: &Variable, sources: impl Iterator<Item = Shape>) -> Shape {
        let is_list = variable.kind == VariableKind::List;
        let of = |element| if is_list { Shape::list(element) } else { Shape::map(BTreeMap::new(), element) };
        // 0.11 takes a list of one map for that map.
        let sources = sources.map(|shape| if !is_list && shape.is_list() { shape.element() } else { shape });
        let whole = Shape::join(sources.chain([of(Shape::Nothing)]));
        match whole.element() {
            Shape::Nothing | Shape::Unknown(_) if self.needs.of(variable.origin).is_some() => {
                of(Shape::text())
            }
            Shape::Nothing => of(Shape::Unknown(Origins::default().with(variable.origin, Need::Scalar))),
            Shape::Unknown(origins) => of(Shape::Unknown(origins.with(variable.origin, Need::Scalar))),
            element => {
                let whole = if is_list { Shape::list(element) } else { whole };
                match whole.constraint() {
                    Some(_) => whole.constrained(),
                    None => whole.with_traits(&|traits| traits | Traits::ANY_TEXT | Traits::MAYBE_NUMBER),
                }
            }
        }
    }

    pub fn shape_of(&self, module: ModuleId, symbol: Symbol) -> Shape {
        let slot = self.slot_ids.get(&(module, symbol)).map(|id| &self.slots[*id]);
        slot.and_then(|slot| slot.shape.get().or(slot.earlier.as_ref()))
            .cloned()
            .unwrap_or_else(Shape::unknown)
    }

    pub fn variable(&self, module: ModuleId, name: &str) -> Option<&Variable<'a>> {
        self.slots[*self.slot_ids.get(&(module, Symbol::Variable(name)))?].variable.as_ref()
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
        self.inputs.states_of(root).any(|state| !state.outputs().is_empty())
    }

    pub fn is_counted(&self, module: ModuleId, resource: Symbol) -> bool {
        self.resources.get(&(module, resource)).is_some_and(|resource| resource.counted)
    }

    /// The schema of a resource. A type that has changed sides has only the other mode's.
    pub fn schema(&self, module: ModuleId, resource: Symbol) -> Option<Schema<'_>> {
        let Symbol::Resource { mode, type_name, .. } = resource else { return None };
        if type_name == REMOTE_STATE {
            return Schema::built_in(Mode::Data, type_name);
        }
        let schemas = self.inputs.schemas;
        let provider = self.resources.get(&(module, resource)).map(|resource| resource.provider_name());
        let provided = |mode| {
            provider
                .and_then(|name| schemas.resource_in(name, mode, type_name))
                .or_else(|| schemas.resource(mode, type_name))
        };
        let other = if mode == Mode::Data { Mode::Managed } else { Mode::Data };
        let block = provided(mode).or_else(|| provided(other));
        block.map(Schema::Provided).or_else(|| self.evidence.of_type(mode, type_name).map(Schema::Observed))
    }
}

/// A variable is a flag, to be converted where it is used, if it defaults to a bare boolean and is set to
/// nothing else. Any other can be given text or a number by a caller that we do not see.
fn scalar_variable(variable: &Variable, sources: impl Iterator<Item = Shape>, module: &Module) -> Shape {
    let given = variable.given.iter().map(|text| Shape::scalar(Old::Text, Traits::of_text(text)));
    let scalars = sources.map(|shape| Shape::Scalar(shape.to_scalar())).chain(given);
    let Scalar { traits, origins, .. } = Shape::join(scalars).to_scalar();
    let is_flag =
        traits.held() == Traits::FLAG && variable.default.is_some() && module.origin == ModuleOrigin::Local;
    let traits = match variable.kind {
        VariableKind::String => traits.stringed() | Traits::UNBOUNDED,
        _ if is_flag => traits,
        _ => traits | Traits::ANY_TEXT | Traits::MAYBE_NUMBER,
    };
    Shape::Scalar(Scalar { old: Old::Text, traits, origins })
}

fn source<'a>(input: Input<'a>, items: Vec<&'a Item>, reading: Reading) -> Option<Source<'a>> {
    (!items.is_empty()).then_some(Source { input, items, reading })
}

pub type ByName<'a> = BTreeMap<&'a str, Vec<&'a Item>>;

pub fn by_name(body: &Body) -> ByName<'_> {
    let mut groups = ByName::new();
    body.items.iter().for_each(|item| groups.entry(&item.key.name).or_default().push(item));
    groups
}
