//! What each item of a block is, whether the file is native or JSON. HCL 1 draws no line between arguments and blocks.

use super::assertions::{self, Assertion};
use super::overrides;
use super::scope::{Scope, TopBlock};
use crate::config::outline::Takes;
use crate::config::reference::Symbol;
use crate::config::remote_state::REMOTE_STATE;
use crate::config::schema::Type;
use crate::config::{ModuleId, ModuleSource, legacy};
use crate::propose::translate::infer::variables::{VariableKind, maps};
use crate::propose::translate::types::{ExpectedType, Member, Schema, StringMode};
use crate::propose::{Rule, rules};
use crate::state::Mode;
use crate::syntax::hcl1::{Block, Item, Kind};
use crate::syntax::is_identifier;

/// The kind of block whose body holds an item.
#[derive(Clone, Copy)]
pub enum BlockKind<'a> {
    Variable(&'a str),
    /// The top of a variable file.
    Values,
    Output,
    Locals,
    /// With the module that it calls, if that was loaded.
    Module(Option<ModuleId>),
    Terraform,
    Backend,
    Provider(&'a str),
    Resource(Option<Schema<'a>>),
    Lifecycle,
    Provisioner {
        schema: Option<Schema<'a>>,
        is_remote: bool,
    },
    Connection {
        needs_host: bool,
    },
    Nested(Option<Schema<'a>>),
}

impl<'a> BlockKind<'a> {
    pub fn of_top_block(scope: Scope<'a>, top: &TopBlock<'a>) -> Self {
        match (top.symbol, top.kind()) {
            (Some(resource @ Symbol::Resource { .. }), _) => {
                Self::Resource(scope.declarations().schema(scope.module(), resource))
            }
            (Some(Symbol::Variable(name)), _) => Self::Variable(name),
            (Some(Symbol::Output(_)), _) => Self::Output,
            (Some(Symbol::Module(call)), _) => {
                Self::Module(scope.file.module.children.get(call).copied())
            }
            (_, "provider") => Self::Provider(legacy::provider_label(top.first_label()).0),
            (_, "locals") => Self::Locals,
            _ => Self::Terraform,
        }
    }

    pub fn provisioner(block: &Block) -> Self {
        let kind = block.labels.first().map_or("", |label| &label.name);
        let is_remote = matches!(
            kind,
            "chef" | "file" | "habitat" | "remote-exec" | "salt-masterless"
        );
        Self::Provisioner {
            schema: Schema::built_in(Mode::Managed, kind),
            is_remote,
        }
    }
}

pub enum Role<'a> {
    Argument(ExpectedType<'a>, StringMode),
    Meta(MetaArgument<'a>),
    Blocks {
        labels: usize,
        kind: BlockKind<'a>,
    },
    /// Blocks whose label decides their kind.
    Provisioners,
    /// Something that had no effect in 0.11, and would fail or have one in 0.12.
    Inert,
}

/// An argument that names things, or for another reason is no expression in 0.11.
pub enum MetaArgument<'a> {
    /// The `type` of this variable.
    VariableType(&'a str),
    /// A default whose entries have moved to a local value.
    MovedDefault,
    DependsOn,
    IgnoreChanges,
    ModuleSource,
    /// The `alias` of this provider.
    Alias(&'a str),
    Provider,
    /// The `providers` that are passed to this module.
    Providers(Option<ModuleId>),
    Keyword,
    /// An argument that no provider has.
    Assertion,
}

fn interpolated(expected: ExpectedType) -> Role {
    Role::Argument(expected, StringMode::Interpolated)
}

fn literal(expected: ExpectedType) -> Role {
    Role::Argument(expected, StringMode::Literal)
}

fn blocks(kind: BlockKind) -> Role {
    Role::Blocks { labels: 0, kind }
}

fn inert(scope: Scope, rule: &'static Rule, why: &str) -> Role<'static> {
    scope.findings.changed(rule, why);
    Role::Inert
}

/// The role of `item`, one of the `group` that share its name.
pub fn of<'a>(scope: Scope<'a>, kind: BlockKind<'a>, item: &Item, group: &[&Item]) -> Role<'a> {
    let name = item.key.name.as_str();
    if scope.overrides() && is_ignored_override(scope, kind, item) {
        return inert(
            scope,
            &rules::OVERRIDE,
            &format!("0.11 ignored this {name} in an override file"),
        );
    }
    match (kind, name) {
        (BlockKind::Variable(_) | BlockKind::Output, "description") => {
            Role::Argument(ExpectedType::Unchecked, StringMode::Prose)
        }
        (BlockKind::Variable(variable), _) => in_variable(scope, variable, name),
        (BlockKind::Values, _) if !is_identifier(scope.new_name(Symbol::Variable(name))) => inert(
            scope,
            &rules::KEY_FORM,
            "no variable has this name, which 0.12 cannot read",
        ),
        (BlockKind::Values, _) => literal(expected_by_variable(scope, scope.module(), name)),
        (BlockKind::Output | BlockKind::Resource(_), "depends_on") => {
            Role::Meta(MetaArgument::DependsOn)
        }
        (BlockKind::Output, "value") if scope.declarations().is_root(scope.module()) => {
            interpolated(ExpectedType::Published)
        }
        (BlockKind::Output, "value") | (BlockKind::Locals, _) => interpolated(ExpectedType::Stored),
        (BlockKind::Lifecycle, "ignore_changes") => Role::Meta(MetaArgument::IgnoreChanges),
        (BlockKind::Output | BlockKind::Lifecycle, _) => {
            interpolated(ExpectedType::Typed(&Type::Bool))
        }
        (BlockKind::Module(callee), _) => in_module_call(scope, callee, name),
        (BlockKind::Terraform, "backend") => Role::Blocks {
            labels: 1,
            kind: BlockKind::Backend,
        },
        (BlockKind::Backend, "workspaces") => blocks(BlockKind::Backend),
        (BlockKind::Terraform | BlockKind::Backend, _) | (BlockKind::Provider(_), "version") => {
            literal(ExpectedType::Unchecked)
        }
        (BlockKind::Provider(_), "alias") | (BlockKind::Resource(_), "provider")
            if item.value.as_str() == Some("") =>
        {
            inert(
                scope,
                &rules::QUOTED_KEYWORD,
                "0.11 ignored an empty provider or alias",
            )
        }
        (BlockKind::Provider(provider), "alias") => Role::Meta(MetaArgument::Alias(provider)),
        (BlockKind::Provider(provider), _) => {
            let schema = scope
                .declarations()
                .provider_schema(scope.file.module, provider);
            by_schema(scope, schema.map(Schema::Provided), item, group)
        }
        (BlockKind::Resource(schema), _) => in_resource(scope, schema, item, group),
        (BlockKind::Provisioner { .. }, "when" | "on_failure") => Role::Meta(MetaArgument::Keyword),
        (BlockKind::Provisioner { .. }, "connection") => blocks(BlockKind::Connection {
            needs_host: !scope.top_block.is_some_and(TopBlock::has_connection),
        }),
        (BlockKind::Connection { .. }, _) => match Schema::built_in(Mode::Managed, "connection")
            .and_then(|schema| schema.member(name))
        {
            Some(Member::Argument(ty)) => interpolated(ExpectedType::Typed(ty)),
            _ => interpolated(ExpectedType::Typed(&Type::String)),
        },
        (BlockKind::Nested(schema) | BlockKind::Provisioner { schema, .. }, _) => {
            by_schema(scope, schema, item, group)
        }
    }
}

fn is_ignored_override(scope: Scope, kind: BlockKind, item: &Item) -> bool {
    match (kind, item.key.name.as_str()) {
        (BlockKind::Resource(_), "lifecycle" | "depends_on" | "provider")
        | (BlockKind::Module(_), "version" | "providers") => true,
        (BlockKind::Resource(_), "count") => {
            scope.written(item.value.span).trim_matches('"') == "1"
                && overrides::is_set_earlier(scope, "count")
        }
        _ => false,
    }
}

fn in_variable<'a>(scope: Scope<'a>, name: &'a str, argument: &str) -> Role<'a> {
    match (argument, scope.variable(name)) {
        // The type would turn a bare true into "true" before the local value sees it.
        ("type", Some(variable))
            if variable.kind == VariableKind::String
                && scope.inference.spells_booleans(variable) =>
        {
            Role::Inert
        }
        ("type", _) => Role::Meta(MetaArgument::VariableType(name)),
        ("default", Some(variable)) if variable.moves_default(scope.file) => {
            Role::Meta(MetaArgument::MovedDefault)
        }
        _ => literal(expected_by_variable(scope, scope.module(), name)),
    }
}

fn in_module_call<'a>(scope: Scope<'a>, callee: Option<ModuleId>, name: &str) -> Role<'a> {
    match name {
        "source" => Role::Meta(MetaArgument::ModuleSource),
        "version" if calls_registry(scope) => literal(ExpectedType::Unchecked),
        "version" => inert(
            scope,
            &rules::MODULE_SOURCE,
            "0.11 ignored the version of a module that is not from a registry",
        ),
        "providers" => Role::Meta(MetaArgument::Providers(callee)),
        _ => interpolated(callee.map_or(ExpectedType::Unchecked, |id| {
            expected_by_variable(scope, id, name)
        })),
    }
}

fn calls_registry(scope: Scope) -> bool {
    let source = scope
        .top_block
        .and_then(|call| call.block.body.get("source")?.as_str());
    source.and_then(|source| scope.file.module.sources.get(source)) == Some(&ModuleSource::Registry)
}

fn in_resource<'a>(
    scope: Scope<'a>,
    schema: Option<Schema<'a>>,
    item: &Item,
    group: &[&Item],
) -> Role<'a> {
    if let Some(assertion) = assertions::of(scope, item) {
        assertion.report(scope);
        return match assertion {
            Assertion::MovedTo(_) => Role::Meta(MetaArgument::Assertion),
            _ => Role::Inert,
        };
    }
    let is_template_file = matches!(
        scope.resource(),
        Some(Symbol::Resource {
            type_name: "template_file",
            ..
        })
    );
    match item.key.name.as_str() {
        "count" => interpolated(ExpectedType::Count),
        "provider" => Role::Meta(MetaArgument::Provider),
        "lifecycle" => blocks(BlockKind::Lifecycle),
        "provisioner" => Role::Provisioners,
        "connection" => {
            let lacks_host = |provisioner: Block| {
                provisioner
                    .body
                    .blocks("connection", 0)
                    .all(|connection| connection.body.get("host").is_none())
            };
            blocks(BlockKind::Connection {
                needs_host: scope
                    .top_block
                    .is_some_and(|top| top.provisioners().any(lacks_host)),
            })
        }
        "template" if is_template_file && scope.upgrades_templates() => {
            match by_schema(scope, schema, item, group) {
                Role::Argument(expected, _) => Role::Argument(expected, StringMode::YieldsTemplate),
                other => other,
            }
        }
        _ => by_schema(scope, schema, item, group),
    }
}

/// An argument or nested block, by its schema or else by its author's form.
fn by_schema<'a>(
    scope: Scope,
    schema: Option<Schema<'a>>,
    item: &Item,
    group: &[&Item],
) -> Role<'a> {
    let is_empty_list = matches!(&item.value.kind, Kind::List(values) if values.is_empty());
    let is_provided = matches!(schema, Some(Schema::Provided(_) | Schema::Object(_)));
    match schema.and_then(|schema| schema.member(&item.key.name)) {
        // An argument of objects is emptied by an empty list, and left alone by no blocks.
        Some(Member::Blocks {
            schema: Schema::Object(_),
            ..
        }) if is_empty_list && group.len() == 1 => return interpolated(ExpectedType::Unchecked),
        Some(Member::Blocks { schema, labels }) => {
            return Role::Blocks {
                labels,
                kind: BlockKind::Nested(Some(schema)),
            };
        }
        // The state does not show what an empty list would hold.
        Some(Member::Argument(Type::List(element)))
            if !is_provided && **element == Type::Dynamic => {}
        Some(Member::Argument(ty)) => return interpolated(ExpectedType::Typed(ty)),
        None => {}
    }
    let objects = maps(&[item]);
    if !is_provided && (!objects.is_empty() || matches!(item.value.kind, Kind::Bool(_))) {
        scope.findings.tally(
            &rules::NO_SCHEMA,
            "blocks, maps and booleans that only the provider's schema can tell apart",
        );
    }
    let has_map_keys = objects
        .iter()
        .flat_map(|body| &body.items)
        .any(|inner| !is_identifier(&inner.key.name));
    if item.value.as_object().is_some() && (!item.assigned || group.len() > 1) && !has_map_keys {
        Role::Blocks {
            labels: item.labels.len(),
            kind: BlockKind::Nested(None),
        }
    } else {
        interpolated(ExpectedType::Unchecked)
    }
}

fn expected_by_variable<'a>(scope: Scope<'a>, module: ModuleId, name: &str) -> ExpectedType<'a> {
    if let Some(variable) = scope.declarations().variable(module, name) {
        return variable.kind.expected_type();
    }
    if module == scope.module() {
        return ExpectedType::Unchecked;
    }
    // A module that is in 0.12's dialect already gets the text that it got in 0.11, where it takes text.
    let declared = scope.declarations().graph[module]
        .outline
        .variables
        .iter()
        .find(|variable| variable.name == name);
    match declared.and_then(|variable| variable.takes.as_ref()) {
        Some(Takes::Type(Type::Dynamic)) | None => ExpectedType::Unchecked,
        Some(Takes::Type(ty)) => ExpectedType::Typed(ty),
        Some(Takes::Boolean) => ExpectedType::UntypedBoolean,
        Some(Takes::Anything) => ExpectedType::Untyped,
    }
}

/// The name that an argument has in 0.12.
pub fn argument_name(scope: Scope, kind: BlockKind, item: &Item) -> String {
    scope.findings.point_at(item.key.span);
    let is_remote_state = matches!(
        scope.resource(),
        Some(Symbol::Resource {
            type_name: REMOTE_STATE,
            ..
        })
    );
    let name = match (kind, item.key.name.as_str()) {
        (BlockKind::Locals, old) => scope.new_name(Symbol::Local(old)),
        (BlockKind::Values, old) => scope.new_name(Symbol::Variable(old)),
        (BlockKind::Module(_), old @ ("source" | "version" | "providers")) => old,
        (BlockKind::Module(Some(callee)), old) => {
            scope.declarations().names.of(callee, Symbol::Variable(old))
        }
        (BlockKind::Resource(_), "environment") if is_remote_state => {
            scope
                .findings
                .changed(&rules::REFERENCE_FORM, "environment is now workspace");
            "workspace"
        }
        (BlockKind::Resource(_), _)
            if let Some(Assertion::MovedTo(map)) = assertions::of(scope, item) =>
        {
            map
        }
        (_, old) => old,
    };
    let is_reserved = matches!(kind, BlockKind::Module(_))
        && matches!(
            name,
            "count" | "depends_on" | "for_each" | "lifecycle" | "locals" | "provider"
        );
    if is_reserved || !is_identifier(name) {
        let remedy = match kind {
            BlockKind::Module(_) => {
                "If a remote module declares it, download that with `terraform get` and use --vendor."
            }
            _ => "Remove it. No provider has an argument of this name.",
        };
        scope
            .findings
            .unsupported(&format!("0.12 allows no argument called {name}"), remedy);
    } else if item.key.quoted && !scope.file.is_json {
        scope.findings.tally(&rules::KEY_FORM, "names in quotes");
    }
    name.to_owned()
}
