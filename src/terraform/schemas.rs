//! Provider schemas from the real binary, kept in the cache for each provider version.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::binary::Binary;
use super::cache::CacheEntry;
use super::environment::Environment;
use super::invocation::Invocation;
use super::layout::lay_out_providers;
use super::process::in_parallel;
use super::providers::{FIRST_VERSION, Provider};
use super::runner::{RunError, Runner};
use crate::config::schema::{SchemaError, Schemas};
use crate::version::Release;

/// The provider that is part of Terraform, and has `terraform_remote_state`.
const BUILT_IN: &str = "terraform";

#[derive(Debug, Default)]
pub struct LoadedSchemas {
    pub schemas: Schemas,
    /// The providers that gave no schema, for example because they are too old for the binary.
    pub failures: Vec<SchemaFailure>,
}

#[derive(Debug, thiserror::Error)]
#[error("provider {provider} gave no schema: {cause}")]
pub struct SchemaFailure {
    pub provider: String,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Schema(#[from] SchemaError),
    #[error("`providers schema` does not list it")]
    Unlisted,
}

/// The schemas of `providers` (one version of each) and of the built-in provider. `binary` must be 0.12
/// or later, and is run only for those that are not in the cache. The only error is `Interrupted`.
pub fn schemas<'a>(
    runner: &Runner,
    binary: &Binary,
    providers: impl IntoIterator<Item = &'a Provider>,
) -> Result<LoadedSchemas, RunError> {
    let mut loaded = LoadedSchemas::default();
    let mut missing = requests(runner.environment(), binary.release, providers);
    missing.retain(|request| !request.add_from_cache(&mut loaded.schemas));
    if missing.is_empty() {
        return Ok(loaded);
    }
    // Each has a run of its own, so that one old provider does not fail the run for the others.
    let answers = in_parallel(&missing, |request| request.ask(runner, binary));
    for (request, answer) in missing.iter().zip(answers) {
        let added = answer.and_then(|json| {
            loaded.schemas.add(request.name(), &json)?;
            Ok(json)
        });
        match added {
            Ok(json) => request.entry.write(&json),
            Err(Cause::Run(RunError::Interrupted)) => return Err(RunError::Interrupted),
            Err(cause) => loaded.failures.push(SchemaFailure {
                provider: request.name().to_owned(),
                cause,
            }),
        }
    }
    Ok(loaded)
}

/// Those of the schemas that are in the cache, for when there is no binary to ask.
pub fn cached_schemas<'a>(
    environment: &Environment,
    providers: impl IntoIterator<Item = &'a Provider>,
) -> Schemas {
    let mut schemas = Schemas::default();
    for request in requests(environment, Release::V0_12, providers) {
        request.add_from_cache(&mut schemas);
    }
    schemas
}

/// A provider whose schema is needed, and that schema's place in the cache.
struct SchemaRequest<'a> {
    /// `None` for the built-in provider.
    plugin: Option<&'a Provider>,
    entry: CacheEntry,
}

fn requests<'a>(
    environment: &Environment,
    release: Release,
    providers: impl IntoIterator<Item = &'a Provider>,
) -> Vec<SchemaRequest<'a>> {
    let entry = |name: String| CacheEntry::named(environment, "schemas", &name);
    let mut requests = Vec::new();
    for provider in providers {
        if provider.name == BUILT_IN {
            continue;
        }
        // The size tells apart forks and unversioned builds that share a name and a version.
        let size = provider.path.metadata().map_or(0, |stat| stat.len());
        requests.push(SchemaRequest {
            plugin: Some(provider),
            entry: entry(format!(
                "{}-{}-{size}.json",
                provider.name, provider.version
            )),
        });
    }
    requests.push(SchemaRequest {
        plugin: None,
        entry: entry(format!("{BUILT_IN}-{release}.json")),
    });
    requests
}

impl SchemaRequest<'_> {
    fn name(&self) -> &str {
        self.plugin.map_or(BUILT_IN, |provider| &provider.name)
    }

    fn add_from_cache(&self, schemas: &mut Schemas) -> bool {
        self.entry
            .read()
            .is_some_and(|json| schemas.add(self.name(), &json).is_ok())
    }

    fn ask(&self, runner: &Runner, binary: &Binary) -> Result<String, Cause> {
        #[derive(Deserialize)]
        struct Answer {
            #[serde(default)]
            provider_schemas: BTreeMap<String, Box<RawValue>>,
        }
        let scratch = tempfile::Builder::new()
            .prefix("tfuplift-schema-")
            .tempdir()?;
        let dir = scratch.path();
        let plugins = dir.join("plugins");
        // Its version makes no difference here, as long as it has one.
        let plugin = self.plugin.map(|provider| Provider {
            version: provider.version.clone().max(FIRST_VERSION),
            ..provider.clone()
        });
        lay_out_providers(&plugins, binary.release, &plugin, &BTreeMap::new())?;
        fs_err::write(
            dir.join("main.tf"),
            format!("provider \"{}\" {{}}\n", self.name()),
        )?;
        runner.run_ok(binary, Invocation::init_from(dir, &plugins)?.quiet())?;
        let output = runner.run_ok(binary, Invocation::providers_schema(dir))?;
        let answer: Answer = serde_json::from_slice(&output.stdout)?;
        let mut listed = answer.provider_schemas.into_iter();
        let (_, schema) = listed
            .find(|(address, _)| address.rsplit('/').next() == Some(self.name()))
            .ok_or(Cause::Unlisted)?;
        Ok(Box::<str>::from(schema).into())
    }
}
