//! What 0.12 needs in a block, and 0.11 did not.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::roles::BlockKind;
use super::scope::Scope;
use super::{meta_arguments, overrides};
use crate::config::reference::Symbol;
use crate::config::{legacy, schema};
use crate::propose::translate::expr::{Node, TypedExpr};
use crate::propose::translate::infer::variables::VariableKind;
use crate::propose::translate::types::{Schema, Shape};
use crate::propose::{Resolution, rules};
use crate::syntax::hcl1::Body;

static HOSTS: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../../assets/connection-hosts.toml"))
        .expect("the embedded hosts are valid")
});

pub enum Addition {
    Type(TypedExpr),
    Host(TypedExpr),
    Connection {
        host: TypedExpr,
    },
    /// Required arguments that only an override file sets.
    Overridden(Vec<String>),
}

pub fn of(scope: Scope, kind: BlockKind, body: &Body) -> Option<Addition> {
    match kind {
        BlockKind::Variable(name) if body.get("type").is_none() && !scope.overrides() => {
            let is_collection = matches!(
                scope.variable(name)?.kind,
                VariableKind::List | VariableKind::Map
            );
            is_collection.then(|| Addition::Type(meta_arguments::variable_type(scope, name)))
        }
        BlockKind::Resource(Some(Schema::Provided(schema))) => overridden(scope, schema, body),
        BlockKind::Provider(name) => overridden(
            scope,
            scope
                .declarations()
                .provider_schema(scope.file.module, name)?,
            body,
        ),
        BlockKind::Connection { needs_host: true } if body.get("host").is_none() => {
            Some(Addition::Host(host(scope)?))
        }
        BlockKind::Provisioner {
            is_remote: true, ..
        } if body.get("connection").is_none() && !scope.top_block?.has_connection() => {
            Some(Addition::Connection { host: host(scope)? })
        }
        _ => None,
    }
}

/// The alias of a `provider` block that has it in its label alone.
pub fn alias(scope: Scope, kind: BlockKind, body: &Body) -> Option<String> {
    let BlockKind::Provider(provider) = kind else {
        return None;
    };
    legacy::provider_label(scope.top_block?.first_label()).1?;
    scope.findings.changed(
        &rules::ALIAS_IN_LABEL,
        "0.12 does not read an alias from a provider's label",
    );
    let has_own = body
        .get("alias")
        .is_some_and(|alias| alias.as_str() != Some(""));
    (!has_own).then(|| meta_arguments::new_alias(scope, provider, ""))
}

fn host(scope: Scope) -> Option<TypedExpr> {
    let Symbol::Resource { type_name, .. } = scope.resource()? else {
        return None;
    };
    if scope
        .top_block?
        .provisioners()
        .all(|provisioner| provisioner.labels[0].name == "local-exec")
    {
        scope.findings.changed(
            &rules::CONNECTION_HOST,
            "0.12 wants a host even in a connection that nothing uses",
        );
        return Some(TypedExpr::string("localhost"));
    }
    let message = "0.11 took the host from the provider, and 0.12 needs it in the connection";
    let Some(host) = HOSTS.get(type_name) else {
        scope.findings.report(
            &rules::CONNECTION_HOST,
            Resolution::Manual,
            message,
            "Set host in a connection block.",
        );
        return None;
    };
    scope.findings.changed(&rules::CONNECTION_HOST, message);
    Some(TypedExpr::new(Node::Verbatim(host.clone()), Shape::text()))
}

/// 0.12 wants a required argument in the first block, even if an override file sets it.
fn overridden(scope: Scope, schema: &schema::Block, body: &Body) -> Option<Addition> {
    // Override files come last.
    if scope.overrides() || !scope.file.module.files.last()?.is_override() {
        return None;
    }
    let mut names = Vec::new();
    for (name, attribute) in &schema.attributes {
        if attribute.required
            && body.get(name).is_none()
            && overrides::is_set_by_override(scope, name)
        {
            names.push(name.clone());
        }
    }
    let message = format!(
        "0.12 wants {} here, though an override file sets it",
        names.first()?
    );
    scope.findings.changed(&rules::OVERRIDE, &message);
    Some(Addition::Overridden(names))
}
