//! Finds the state that each `terraform_remote_state` of a deployment reads, and the cloud that its providers are set to.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::evaluate::{RootValue, Run, Scope, Written};
use super::functions::text_of;
use super::graph::{StateRead, Upstream};
use super::proposed::ProposedModules;
use crate::config::backend_settings::{WORKSPACES, in_common_spelling};
use crate::config::remote_state::REMOTE_STATE;
use crate::config::s3_settings::ENDPOINTS;
use crate::config::{Loading, Module, ModuleGraph, ModuleId, Root};
use crate::estate::EstateEntry;
use crate::migration::analysis::selection::Selection;
use crate::migration::backend::{Settings, StatePlace};
use crate::migration::id::DEFAULT_WORKSPACE;
use crate::migration::{Context, DeploymentId, Options};
use crate::state::Cloud;
use crate::syntax::hcl2::Kind;

/// Each cloud's provider, and its setting that names the account.
const CLOUD_SETTINGS: [(&str, &str); 3] = [
    ("aws", "allowed_account_ids"),
    ("google", "project"),
    ("azurerm", "subscription_id"),
];

/// The backend of every entry, chosen or not, as far as its settings can be read.
#[derive(Default)]
pub struct Backends {
    all: Vec<(Arc<EstateEntry>, Settings)>,
    /// Positions in `all`, by [`Settings::index_keys`].
    by_key: HashMap<String, Vec<usize>>,
}

/// What the reads of one stack's deployments are worked out from.
pub struct StackReads<'a> {
    pub modules: &'a ProposedModules<'a>,
    pub backends: &'a Backends,
    pub options: &'a Options,
    pub root: &'a Root,
    /// The `TF_VAR_` variables of our own environment, without that prefix.
    pub inherited: &'a [(String, String)],
}

/// By module and name, what each call of the module reads.
type Places = BTreeMap<(ModuleId, String), Vec<Option<StatePlace>>>;

fn reads_a_state(module: &Module) -> bool {
    let mut resources = module.outline.resources.iter();
    resources.any(|resource| resource.type_name == REMOTE_STATE)
}

impl Backends {
    pub fn of(
        graph: &ModuleGraph,
        selection: &Selection,
        options: &Options,
        context: &Context,
    ) -> Self {
        let mut backends = Self::default();
        if !graph.modules.iter().any(reads_a_state) {
            return backends;
        }
        for root in &graph.roots {
            let block = graph[root.module].outline.backend.as_ref();
            for entry in selection.entries_of(&root.dir) {
                if let Ok(settings) =
                    Settings::resolve(entry, block, &options.backend_config, context)
                {
                    for key in settings.index_keys() {
                        backends
                            .by_key
                            .entry(key)
                            .or_default()
                            .push(backends.all.len());
                    }
                    backends.all.push((entry.clone(), settings));
                }
            }
        }
        backends
    }

    fn upstream(&self, place: &StatePlace, reader: &EstateEntry) -> Upstream {
        let mut found = Vec::new();
        let keys = place.index_keys(&reader.stack);
        let positions: BTreeSet<&usize> = keys
            .iter()
            .filter_map(|key| self.by_key.get(key))
            .flatten()
            .collect();
        for (entry, settings) in positions.into_iter().map(|position| &self.all[*position]) {
            if let Some(workspace) = settings.workspace_at(place, &reader.stack)
                && entry.workspace.as_ref().is_none_or(|own| *own == workspace)
            {
                found.push((entry, workspace));
            }
        }
        if found.iter().any(|(entry, _)| entry.workspace.is_some()) {
            found.retain(|(entry, _)| entry.workspace.is_some());
        }
        // The same settings can lead to another server or account, through the environment.
        if found.iter().any(|(entry, _)| entry.env == reader.env) {
            found.retain(|(entry, _)| entry.env == reader.env);
        }
        match &found[..] {
            [] => Upstream::Outside,
            [(entry, workspace)] => Upstream::Known(DeploymentId::of(entry, workspace)),
            _ => Upstream::Unresolved,
        }
    }
}

impl StackReads<'_> {
    pub fn of(&self, id: &DeploymentId) -> Vec<StateRead> {
        let graph = self.modules.graph;
        let leading = self.modules_leading_to_a_read();
        if leading.is_empty() {
            return Vec::new();
        }
        let unlisted = EstateEntry::unlisted(&id.stack);
        let entry = self.listed(id).unwrap_or(&unlisted);
        let run = self.run(id, entry);
        let scope = self.root_scope(&run);
        let mut places = Places::new();
        self.visit(&graph[self.root.module], &scope, &leading, &mut places);
        let mut reads = Vec::new();
        for ((module, name), mut places) in places {
            places.dedup();
            let upstream = match &places[..] {
                [Some(place)] => self.backends.upstream(place, entry),
                _ => Upstream::Unresolved,
            };
            reads.push(StateRead {
                module: graph[module].dir.clone(),
                name,
                upstream,
            });
        }
        reads
    }

    /// The regions and accounts that the root's `provider` blocks name, as far as their values are known.
    pub fn cloud(&self, id: &DeploymentId) -> Cloud {
        let mut cloud = Cloud::default();
        let providers = &self.modules.graph[self.root.module].outline.providers;
        let is_cloud = |name: &str| CLOUD_SETTINGS.iter().any(|(own, _)| *own == name);
        if !providers.iter().any(|provider| is_cloud(&provider.name)) {
            return cloud;
        }
        let unlisted = EstateEntry::unlisted(&id.stack);
        let run = self.run(id, self.listed(id).unwrap_or(&unlisted));
        let scope = self.root_scope(&run);
        for file in scope.files {
            for block in file.body.blocks("provider") {
                let text = |name: &str| {
                    let expr = block.body.get(name)?;
                    let value = scope.value(Written { file, expr })?;
                    let text = match value.as_array().map(Vec::as_slice) {
                        Some([only]) => text_of(only),
                        _ => text_of(&value),
                    };
                    text.filter(|text| !text.is_empty())
                };
                for (provider, account) in CLOUD_SETTINGS {
                    if provider == block.label(0) {
                        cloud.regions.extend(text("region"));
                        cloud.accounts.extend(text(account));
                    }
                }
            }
        }
        cloud
    }

    fn listed(&self, id: &DeploymentId) -> Option<&EstateEntry> {
        self.options.listed().find(|entry| entry.label == id.entry)
    }

    fn run<'r>(&'r self, id: &'r DeploymentId, entry: &'r EstateEntry) -> Run<'r> {
        Run {
            stack: &self.root.dir,
            workspace: &id.workspace,
            values: self.values(id, entry),
            steps: Cell::default(),
            depth: Cell::default(),
        }
    }

    fn root_scope<'r>(&'r self, run: &'r Run) -> Scope<'r> {
        Scope {
            run,
            dir: &self.root.dir,
            files: self.modules.files(self.root.module),
            caller: None,
        }
    }

    /// The modules that read a state, and those that call them.
    fn modules_leading_to_a_read(&self) -> HashSet<ModuleId> {
        let mut leading = HashSet::new();
        // Parents come first among the instances.
        for (_, id) in self.root.instances.iter().rev() {
            let module = &self.modules.graph[*id];
            if reads_a_state(module)
                || module
                    .children
                    .values()
                    .any(|child| leading.contains(child))
            {
                leading.insert(*id);
            }
        }
        leading
    }

    fn values<'v>(&'v self, id: &DeploymentId, entry: &'v EstateEntry) -> Vec<RootValue<'v>> {
        let text = |(name, value): &'v (String, String)| RootValue::Text(name, value);
        let mut values: Vec<RootValue> = self.inherited.iter().map(text).collect();
        for (name, value) in entry.environment_vars() {
            values.push(RootValue::Text(name, value));
        }
        for file in &self.root.variable_files {
            if file.loading == Loading::Automatic || id.is_given(file) {
                values.extend(self.modules.variable_file(file).map(RootValue::File));
            }
        }
        values.extend(entry.vars.iter().chain(&self.options.vars).map(text));
        values
    }

    fn visit(
        &self,
        module: &Module,
        scope: &Scope,
        leading: &HashSet<ModuleId>,
        places: &mut Places,
    ) {
        for file in scope.files {
            for block in file
                .body
                .blocks("data")
                .filter(|block| block.label(0) == REMOTE_STATE)
            {
                let name = block.label(1);
                places
                    .entry((module.id, name.to_owned()))
                    .or_default()
                    .push(place(scope, name));
            }
        }
        for (call, id) in module
            .children
            .iter()
            .filter(|(_, id)| leading.contains(id))
        {
            let child = &self.modules.graph[*id];
            let inner = Scope {
                run: scope.run,
                dir: &child.dir,
                files: self.modules.files(*id),
                caller: Some((scope, self.modules.call_name(module, call))),
            };
            self.visit(child, &inner, leading, places);
        }
    }
}

/// The arguments of the data source `name`, if all that say where the state is have a known value.
fn place(scope: &Scope, name: &str) -> Option<StatePlace> {
    let argument = |argument: &str| scope.argument("data", &[REMOTE_STATE, name], argument);
    let workspace = match argument("workspace") {
        Some(written) => text_of(&scope.value(written)?)?,
        None => DEFAULT_WORKSPACE.to_owned(),
    };
    let mut settings: Vec<(String, Value)> = Vec::new();
    match argument("config") {
        None => {}
        // Credentials often come from somewhere that is not known, and do not matter here.
        Some(written) if matches!(written.expr.kind, Kind::Object(_)) => {
            for (key, value) in written.expr.entries() {
                let key = key.as_text()?;
                if StatePlace::depends_on(key) {
                    settings.push((key.to_owned(), scope.value(written.part(value))?));
                } else if let Some(server) = value.entry("s3").filter(|_| key == ENDPOINTS) {
                    let server = scope.value(written.part(server))?;
                    settings.push((key.to_owned(), serde_json::json!({"s3": server})));
                }
            }
        }
        Some(written) => settings.extend(scope.value(written)?.as_object()?.clone()),
    }
    let kind = text_of(&scope.value(argument("backend")?)?)?;
    let settings = in_common_spelling(&kind, &settings.into_iter().collect());
    let mut config = BTreeMap::new();
    for (key, value) in settings {
        if let Some(members) = value.as_object().filter(|_| key == WORKSPACES) {
            for (member, value) in members {
                config.extend(text_of(value).map(|text| (format!("{key}.{member}"), text)));
            }
        } else {
            config.extend(text_of(&value).map(|text| (key, text)));
        }
    }
    Some(StatePlace {
        kind: kind.as_str().into(),
        config,
        workspace,
    })
}
