//! Reads `show -json` of 0.12 and later, and of OpenTofu.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::model::{PlannedOutput, Summary};
use super::pending::{Pending, PendingChange, PendingOutput};
use super::references::References;
use super::values::{Objects, Tree, canonical, names};
use super::{Action, Change, Plan, PlanContext, PlanError, Shown, diff, forcing, sensitive};
use crate::state::{Address, Key, Mode, ModulePath, Object, ProviderRef, State};

/// Only the fields that are needed; the values of a no-op are never parsed.
#[derive(Deserialize)]
struct Document<'a> {
    format_version: String,
    #[serde(default)]
    errored: bool,
    complete: Option<bool>,
    deferred_changes: Option<Vec<IgnoredAny>>,
    /// A state has no such field, so it is not mistaken for an empty plan.
    planned_values: Option<PlannedValues>,
    #[serde(borrow)]
    resource_changes: Option<Vec<Resource<'a>>>,
    #[serde(borrow)]
    output_changes: Option<BTreeMap<String, Delta<'a>>>,
    configuration: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct PlannedValues {
    outputs: Option<BTreeMap<String, Sensitivity>>,
}

#[derive(Deserialize)]
struct Sensitivity {
    #[serde(default)]
    sensitive: bool,
    /// Older releases do not give it.
    #[serde(rename = "type")]
    ty: Option<Json>,
}

#[derive(Deserialize)]
struct Resource<'a> {
    address: String,
    previous_address: Option<Address>,
    module_address: Option<ModulePath>,
    mode: Mode,
    #[serde(rename = "type")]
    type_name: String,
    name: String,
    index: Option<Key>,
    deposed: Option<String>,
    action_reason: Option<String>,
    #[serde(borrow)]
    change: Delta<'a>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    actions: Vec<String>,
    #[serde(borrow)]
    before: Option<&'a RawValue>,
    after: Option<&'a RawValue>,
    after_unknown: Option<&'a RawValue>,
    before_sensitive: Option<&'a RawValue>,
    after_sensitive: Option<&'a RawValue>,
    replace_paths: Option<Vec<Vec<Json>>>,
}

/// A change whose secrets are learnt but whose values are not yet masked.
struct Unmasked {
    change: Change,
    before: Tree,
    after: Tree,
    causes: BTreeSet<String>,
}

impl From<serde_json::Error> for PlanError {
    fn from(error: serde_json::Error) -> Self {
        Self::NotJson {
            line: error.line(),
            column: error.column(),
        }
    }
}

impl Plan {
    /// The plan that changes nothing, not even an output.
    pub fn unchanged(context: &PlanContext) -> Self {
        let mut plan = Self::default();
        for (name, stored) in context.state.outputs() {
            let (value, types) = (
                Tree::new(&stored.value, &Json::Null),
                Tree::of_types(&stored.value, &Json::Null),
            );
            sensitive::learn_output(name, stored.sensitive, &value, context.secrets);
            plan.outputs.insert(
                name.clone(),
                PlannedOutput {
                    sensitive: stored.sensitive,
                    value,
                    types,
                },
            );
        }
        plan
    }

    /// Reads `show -json PLANFILE`. `stdout` is what `plan -no-color` printed when it wrote that file:
    /// before 0.15, only that text says which attribute forces a replacement.
    pub fn from_json(json: &[u8], stdout: &str, context: &PlanContext) -> Result<Self, PlanError> {
        let document: Document = serde_json::from_slice(json)?;
        if !matches!(document.format_version.split('.').next(), Some("0" | "1")) {
            return Err(PlanError::UnknownFormat(document.format_version));
        }
        let deferred = document
            .deferred_changes
            .is_some_and(|changes| !changes.is_empty());
        if document.errored || document.complete == Some(false) || deferred {
            return Err(PlanError::Errored);
        }
        let flags = document
            .planned_values
            .ok_or(PlanError::Incomplete)?
            .outputs
            .unwrap_or_default();
        let mut outputs = BTreeMap::new();
        for (name, delta) in document.output_changes.unwrap_or_default() {
            if delta.actions != ["delete"] {
                let marked =
                    !sensitive::marked([&Json::Null, &parse(delta.after_sensitive)?]).is_empty();
                let sensitive = marked || flags.get(&name).is_some_and(|flag| flag.sensitive);
                let value = delta.planned()?;
                sensitive::learn_output(&name, sensitive, &value, context.secrets);
                let types = Tree::of_types(&parse(delta.after)?, &parse(delta.after_unknown)?);
                outputs.insert(
                    name,
                    PlannedOutput {
                        sensitive,
                        value,
                        types,
                    },
                );
            }
        }
        let marks = forcing::read(stdout);
        let mut unmasked = Vec::new();
        let resources = document.resource_changes.unwrap_or_default();
        let unlisted = unlisted(&resources, context.state);
        for resource in resources {
            if let Some(action) = resource.action() {
                let causes = marks.get(resource.address.as_str());
                unmasked.push(resource.learn(action, causes, context)?);
            }
        }
        let read = Summary::of(unmasked.iter().map(|item| item.change.action));
        if let Some(summary) = Summary::find(stdout).filter(|summary| !read.covers(summary)) {
            return Err(summary.against(read));
        }
        let mut changes = Vec::new();
        if !unmasked.is_empty() {
            let objects = Objects::new(context.state);
            changes.extend(unmasked.into_iter().map(|item| item.shown(&objects)));
        }
        // Only pairing needs the configuration.
        if changes.iter().any(Change::is_plain_destroy)
            && changes.iter().any(|c| c.action == Action::Create)
        {
            let configuration = document.configuration.ok_or(PlanError::Incomplete)?;
            References::annotate(configuration, &mut changes)?;
        }
        Ok(Self {
            changes,
            outputs,
            unlisted,
        })
    }
}

impl Pending {
    /// Reads `show -json PLANFILE`.
    pub fn from_json(json: &[u8]) -> Result<Self, PlanError> {
        let document: Document = serde_json::from_slice(json)?;
        let mut pending = Self::default();
        for resource in document.resource_changes.unwrap_or_default() {
            if let Some(action) = resource.action().filter(|_| resource.mode == Mode::Managed) {
                let delta = &resource.change;
                pending.changes.push(PendingChange {
                    address: resource.instance(),
                    action,
                    before: parse(delta.before)?,
                    after: parse(delta.after)?,
                    unknown: parse(delta.after_unknown)?,
                    old_marks: parse(delta.before_sensitive)?,
                    new_marks: parse(delta.after_sensitive)?,
                    previous_address: resource.previous_address,
                });
            }
        }
        let mut declared = document
            .planned_values
            .and_then(|values| values.outputs)
            .unwrap_or_default();
        for (name, delta) in document.output_changes.unwrap_or_default() {
            if delta.actions == ["update"]
                && let Some(Sensitivity {
                    sensitive,
                    ty: Some(ty),
                }) = declared.remove(&name)
            {
                pending.outputs.push(PendingOutput {
                    name,
                    value: parse(delta.after)?,
                    ty,
                    sensitive,
                });
            }
        }
        Ok(pending)
    }
}

fn unlisted(resources: &[Resource], state: &State) -> BTreeMap<String, Address> {
    let creates = resources
        .iter()
        .filter(|resource| resource.action() == Some(Action::Create));
    let types: HashSet<&String> = creates.map(|resource| &resource.type_name).collect();
    let of_types = resources
        .iter()
        .filter(|resource| types.contains(&resource.type_name));
    let listed: HashSet<Address> = of_types
        .map(|r| canonical(&r.previous_address.clone().unwrap_or_else(|| r.instance())))
        .collect();
    let stored = state.addresses().map(|(address, _)| address);
    let unlisted = stored.filter(|a| {
        a.mode == Mode::Managed && types.contains(&a.type_name) && !listed.contains(&canonical(a))
    });
    unlisted
        .map(|address| (address.type_name.clone(), address.clone()))
        .collect()
}

fn parse(raw: Option<&RawValue>) -> serde_json::Result<Json> {
    raw.map_or(Ok(Json::Null), |raw| serde_json::from_str(raw.get()))
}

impl Delta<'_> {
    fn planned(&self) -> serde_json::Result<Tree> {
        Ok(Tree::new(&parse(self.after)?, &parse(self.after_unknown)?))
    }
}

impl Resource<'_> {
    /// Built from the parts, since `address` quotes keys in Go's or HCL's way.
    fn instance(&self) -> Address {
        Address {
            module: self.module_address.clone().unwrap_or_default(),
            mode: self.mode,
            type_name: self.type_name.clone(),
            name: self.name.clone(),
            key: self.index.clone(),
        }
    }

    /// `None` when nothing happens to any infrastructure or address.
    fn action(&self) -> Option<Action> {
        let actions: Vec<&str> = self.change.actions.iter().map(String::as_str).collect();
        Some(match (self.mode, actions.as_slice()) {
            (_, ["no-op"]) => self.previous_address.as_ref().map(|_| Action::Move)?,
            (Mode::Data, ["delete"]) => return None,
            (Mode::Data, ["read" | "create" | "update"]) => Action::Read,
            (_, ["create"]) => Action::Create,
            (_, ["update"]) => Action::Update,
            (_, ["delete"]) => Action::Destroy,
            (_, ["delete", "create"] | ["create", "delete"]) => Action::Replace,
            (_, ["forget"]) => Action::Forget,
            _ => Action::Unknown,
        })
    }

    fn learn(
        self,
        action: Action,
        marked_in_text: Option<&BTreeSet<String>>,
        context: &PlanContext,
    ) -> Result<Unmasked, PlanError> {
        let (address, delta) = (self.instance(), self.change);
        let (before, after) = match action {
            Action::Move => (Tree::NULL, Tree::NULL),
            _ => (
                Tree::new(&parse(delta.before)?, &Json::Null),
                delta.planned()?,
            ),
        };
        let (old_marks, new_marks) = (
            parse(delta.before_sensitive)?,
            parse(delta.after_sensitive)?,
        );
        let only_marks = action == Action::Update && before == after && old_marks != new_marks;
        let marked = sensitive::marked([&old_marks, &new_marks]);
        let raw = sensitive::raw(
            &address,
            before.flatten(""),
            after.flatten(""),
            &marked,
            context,
        );
        let causes = match delta.replace_paths {
            Some(paths) => paths.iter().map(|steps| path_names(steps)).collect(),
            None if action == Action::Replace => marked_in_text.cloned().unwrap_or_default(),
            None => Default::default(),
        };
        let change = Change {
            previous_address: self.previous_address,
            deposed: self.deposed.is_some_and(|key| !key.is_empty()),
            reason: self.action_reason,
            only_marks,
            ..Change::new(address, action, raw)
        };
        Ok(Unmasked {
            change,
            before,
            after,
            causes,
        })
    }
}

fn path_names(steps: &[Json]) -> String {
    names(
        &steps
            .iter()
            .filter_map(Json::as_str)
            .collect::<Vec<_>>()
            .join("."),
    )
}

impl Unmasked {
    fn shown(self, objects: &Objects) -> Change {
        let Self {
            mut change,
            before,
            after,
            causes,
        } = self;
        if !matches!(change.action, Action::Destroy | Action::Forget) {
            diff::trees("", &before, &after, &change.raw, &mut change.attributes);
        }
        let object = objects.get(
            change.previous_address.as_ref().unwrap_or(&change.address),
            change.deposed,
        );
        change.tainted = object.is_some_and(|object| object.tainted);
        change.raw.provider_alias = object.and_then(|object| root_alias(object));
        diff::mark_forcing(&mut change.attributes, &causes);
        if change.action == Action::Replace
            && causes.is_empty()
            && !change.tainted
            && change.reason.is_none()
        {
            // 0.12 leaves the mark off a sensitive attribute, so one that changes must be the cause.
            let secret = change.attributes.iter().filter(|attribute| {
                attribute.after != Shown::Unknown
                    && change.raw.sensitive.contains(&names(&attribute.path))
            });
            let causes = secret.map(|attribute| names(&attribute.path)).collect();
            diff::mark_forcing(&mut change.attributes, &causes);
        }
        change.identify(objects);
        change
    }
}

fn root_alias(object: &Object) -> Option<String> {
    let provider = ProviderRef::parse(object.provider, &object.address.type_name);
    provider
        .module
        .is_root()
        .then(|| provider.alias.unwrap_or_default())
}
