//! What each item of a block is, whether the file is native or JSON.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::schema::{Member, Schema};
use super::shape::Shape;
use super::value::Want;
use super::variables::VariableKind;
use super::writer::Writer;
use crate::config::ModuleId;
use crate::config::ModuleSource;
use crate::config::outline::Takes;
use crate::config::reference::Symbol;
use crate::config::remote_state::REMOTE_STATE;
use crate::config::schema::Type;
use crate::propose::{Resolution, rules};
use crate::state::Mode;
use crate::syntax::hcl1::{Block, Body, Item, Kind};
use crate::syntax::is_identifier;

static HOSTS: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../assets/connection-hosts.toml"))
        .expect("the embedded hosts are valid")
});

/// The kind of block whose body is being written.
#[derive(Clone, Copy)]
pub enum Context<'a> {
    Variable(&'a str),
    /// The top of a variable file.
    Values,
    Output,
    Locals,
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

impl Context<'_> {
    pub fn provisioner(kind: &str) -> Self {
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
    Argument(Want<'a>),
    /// An argument whose strings are not interpolated.
    Literal(Want<'a>),
    Description,
    /// This string, in place of the one written.
    Text(String),
    /// A keyword, type or reference that 0.11 wrote in quotes.
    Word(String),
    /// A default whose entries have moved to a local value.
    EmptyMap,
    /// A list of words, with what each element becomes.
    Words(Vec<Vec<String>>),
    /// A map of words.
    WordMap(Vec<(String, String)>),
    Blocks {
        labels: usize,
        context: Context<'a>,
    },
    Provisioners,
    /// Something that had no effect in 0.11, and would fail or have one in 0.12.
    Inert,
}

/// What 0.12 needs in a block, and 0.11 did not.
pub enum Addition {
    Type(String),
    Host(String),
    Connection {
        host: String,
    },
    /// Required arguments that only an override file sets.
    Overridden(Vec<String>),
}

impl<'a> Writer<'a> {
    /// Enters a top-level block. Gives its context and what it declares.
    pub fn enter(&mut self, block: &Block<'a>) -> (Context<'a>, Option<Symbol<'a>>) {
        let label = |position: usize| {
            block
                .labels
                .get(position)
                .map_or("", |key| key.name.as_str())
        };
        self.resource = None;
        self.declaration = Some(block.clone());
        match block.item.key.name.as_str() {
            kind @ ("resource" | "data") => {
                let mode = if kind == "data" {
                    Mode::Data
                } else {
                    Mode::Managed
                };
                let symbol = Symbol::Resource {
                    mode,
                    type_name: label(0),
                    name: label(1),
                };
                self.resource = Some((symbol, block.body));
                (
                    Context::Resource(self.know.schema(self.module.id, symbol)),
                    Some(symbol),
                )
            }
            "variable" => (
                Context::Variable(label(0)),
                Some(Symbol::Variable(label(0))),
            ),
            "output" => (Context::Output, Some(Symbol::Output(label(0)))),
            "module" => (
                Context::Module(self.module.children.get(label(0)).copied()),
                Some(Symbol::Module(label(0))),
            ),
            "provider" => (Context::Provider(label(0)), None),
            "locals" => (Context::Locals, None),
            _ => (Context::Terraform, None),
        }
    }

    /// The name that an item has in 0.12.
    pub fn item_name(&mut self, context: Context, item: &Item) -> String {
        let (old, names) = (item.key.name.as_str(), self.know.names);
        let name = match (context, self.owner()) {
            (Context::Locals, _) => names.of(self.module.id, Symbol::Local(old)),
            (Context::Values, _) => names.of(self.module.id, Symbol::Variable(old)),
            (Context::Module(_), _) if matches!(old, "source" | "version" | "providers") => old,
            (Context::Module(Some(callee)), _) => names.of(callee, Symbol::Variable(old)),
            (
                Context::Resource(_),
                Some(Symbol::Resource {
                    type_name: REMOTE_STATE,
                    ..
                }),
            ) if old == "environment" => {
                self.changed(&rules::REFERENCE_FORM, "environment is now workspace");
                "workspace"
            }
            _ => old,
        };
        let is_reserved = matches!(context, Context::Module(_))
            && matches!(
                name,
                "count" | "depends_on" | "for_each" | "lifecycle" | "locals" | "provider"
            );
        if is_reserved || !is_identifier(name) {
            let remedy = "If a remote module declares it, download that with `terraform get` and use --vendor.";
            self.report(
                &rules::UNSUPPORTED,
                Resolution::Manual,
                format!("0.12 allows no argument called {name}"),
                remedy,
            );
        } else if item.key.quoted && !self.is_json {
            self.tally(&rules::KEY_FORM, "names in quotes");
        }
        name.to_owned()
    }

    /// The role of `item`, one of the `group` that share its name.
    pub fn role(&mut self, context: Context<'a>, item: &Item, group: &[&Item]) -> Role<'a> {
        let (name, text) = (
            item.key.name.as_str(),
            item.value.as_str().unwrap_or_default(),
        );
        if self.overrides && self.is_ignored_override(context, item) {
            self.changed(
                &rules::OVERRIDE,
                &format!("0.11 ignored this {name} in an override file"),
            );
            return Role::Inert;
        }
        match (context, name) {
            (Context::Variable(_) | Context::Output, "description") => Role::Description,
            (Context::Variable(variable), _) => self.variable_role(variable, name),
            (Context::Values, _)
                if !is_identifier(self.know.names.of(self.module.id, Symbol::Variable(name))) =>
            {
                self.changed(
                    &rules::KEY_FORM,
                    "no variable has this name, which 0.12 cannot read",
                );
                Role::Inert
            }
            (Context::Values, _) => Role::Literal(self.variable_want(self.module.id, name)),
            (Context::Output | Context::Resource(_), "depends_on") => self.depends_on(item),
            (Context::Output, "value") if self.know.is_root(self.module.id) => {
                Role::Argument(Want::Published)
            }
            (Context::Output, "value") | (Context::Locals, _) => Role::Argument(Want::Stored),
            (Context::Output, _) => Role::Argument(Want::Typed(&Type::Bool)),
            (Context::Module(_), "source") => Role::Text(self.module_source(text)),
            (Context::Module(_), "version") if !self.calls_registry() => {
                self.changed(
                    &rules::MODULE_SOURCE,
                    "0.11 ignored the version of a module that is not from a registry",
                );
                Role::Inert
            }
            (Context::Module(_) | Context::Provider(_), "version") => {
                Role::Literal(Want::Unchecked)
            }
            (Context::Module(callee), "providers") => self.passed_providers(callee, group),
            (Context::Module(callee), _) => {
                Role::Argument(callee.map_or(Want::Unchecked, |id| self.variable_want(id, name)))
            }
            (Context::Terraform, "backend") => Role::Blocks {
                labels: 1,
                context: Context::Backend,
            },
            (Context::Backend, "workspaces") => Role::Blocks {
                labels: 0,
                context: Context::Backend,
            },
            (Context::Terraform | Context::Backend, _) => Role::Literal(Want::Unchecked),
            (Context::Provider(_), "alias") | (Context::Resource(_), "provider")
                if item.value.as_str() == Some("") =>
            {
                self.changed(
                    &rules::QUOTED_KEYWORD,
                    "0.11 ignored an empty provider or alias",
                );
                Role::Inert
            }
            (Context::Provider(provider), "alias") => {
                let alias = item
                    .value
                    .as_str()
                    .unwrap_or_else(|| item.value.span.of(&self.source.text));
                Role::Text(
                    self.know
                        .names
                        .of(self.module.id, Symbol::ProviderAlias { provider, alias })
                        .to_owned(),
                )
            }
            (Context::Provider(provider), _) => self.member(
                self.know
                    .inputs
                    .schemas
                    .provider(provider)
                    .map(Schema::Provided),
                item,
                group,
            ),
            (Context::Resource(_), "count") => Role::Argument(Want::Count),
            (Context::Resource(_), "provider") => {
                Role::Word(self.provider_word(Some(self.module.id), text))
            }
            (Context::Resource(_), "lifecycle") => Role::Blocks {
                labels: 0,
                context: Context::Lifecycle,
            },
            (Context::Resource(_), "provisioner") => Role::Provisioners,
            (Context::Resource(_), "connection") => {
                let needs_host = self
                    .provisioners()
                    .any(|provisioner| !names_host(provisioner.body));
                Role::Blocks {
                    labels: 0,
                    context: Context::Connection { needs_host },
                }
            }
            (Context::Resource(schema), _) => {
                self.holds_template = name == "template"
                    && self
                        .owner()
                        .is_some_and(|owner| self.know.is_old_template(owner));
                self.member(schema, item, group)
            }
            (Context::Lifecycle, "ignore_changes") => self.ignore_changes(item),
            (Context::Lifecycle, _) => Role::Argument(Want::Typed(&Type::Bool)),
            (Context::Provisioner { .. }, "when" | "on_failure") => Role::Word(text.to_owned()),
            (Context::Provisioner { .. }, "connection") => Role::Blocks {
                labels: 0,
                context: Context::Connection {
                    needs_host: !self.shares_connection(),
                },
            },

            (Context::Connection { .. }, _) => {
                match Schema::built_in(Mode::Managed, "connection").and_then(|s| s.member(name)) {
                    Some(Member::Argument(ty)) => Role::Argument(Want::Typed(ty)),
                    _ => Role::Argument(Want::Typed(&Type::String)),
                }
            }
            (Context::Nested(schema) | Context::Provisioner { schema, .. }, _) => {
                self.member(schema, item, group)
            }
        }
    }

    fn variable_role(&mut self, name: &str, argument: &str) -> Role<'a> {
        let variable = self.know.variable(self.module.id, name);
        match (argument, variable) {
            // The type would turn a bare true into "true" before the local value sees it.
            ("type", Some(variable))
                if variable.kind == VariableKind::String && self.know.spells_booleans(variable) =>
            {
                Role::Inert
            }
            ("type", _) => Role::Word(self.constraint(name)),
            ("default", Some(variable)) if self.moves_default(variable) => Role::EmptyMap,
            _ => Role::Literal(self.variable_want(self.module.id, name)),
        }
    }

    /// An argument or nested block, by its schema or else by its author's form.
    fn member(&mut self, schema: Option<Schema<'a>>, item: &Item, group: &[&Item]) -> Role<'a> {
        let objects = item
            .value
            .elements()
            .iter()
            .filter_map(|element| element.as_object());
        let is_empty_list = matches!(&item.value.kind, Kind::List(values) if values.is_empty());
        let is_provided = matches!(schema, Some(Schema::Provided(_) | Schema::Object(_)));
        match schema.and_then(|schema| schema.member(&item.key.name)) {
            // An argument of objects is emptied by an empty list, and left alone by no blocks.
            Some(Member::Blocks {
                schema: Schema::Object(_),
                ..
            }) if is_empty_list && group.len() == 1 => {
                return Role::Argument(Want::Unchecked);
            }
            Some(Member::Blocks { schema, labels }) => {
                return Role::Blocks {
                    labels,
                    context: Context::Nested(Some(schema)),
                };
            }
            Some(Member::Argument(Type::List(element)))
                if !is_provided && **element == Type::Dynamic => {}
            Some(Member::Argument(ty)) => return Role::Argument(Want::Typed(ty)),
            None => {}
        }
        if !is_provided
            && (objects.clone().next().is_some() || matches!(item.value.kind, Kind::Bool(_)))
        {
            self.tally(
                &rules::NO_SCHEMA,
                "blocks, maps and booleans that only the provider's schema can tell apart",
            );
        }
        let has_map_keys = objects
            .flat_map(|body| &body.items)
            .any(|inner| !is_identifier(&inner.key.name));
        let is_block = item.value.as_object().is_some()
            && (!item.assigned || group.len() > 1)
            && !has_map_keys;
        if is_block {
            Role::Blocks {
                labels: item.labels.len(),
                context: Context::Nested(None),
            }
        } else {
            Role::Argument(Want::Unchecked)
        }
    }

    pub fn additions(&mut self, context: Context, body: &Body) -> Option<Addition> {
        match context {
            Context::Variable(name) if body.get("type").is_none() && !self.overrides => {
                let kind = self.know.variable(self.module.id, name)?.kind;
                matches!(kind, VariableKind::List | VariableKind::Map)
                    .then(|| Addition::Type(self.constraint(name)))
            }
            Context::Resource(Some(Schema::Provided(schema))) => self.overridden(schema, body),
            Context::Provider(name) => {
                self.overridden(self.know.inputs.schemas.provider(name)?, body)
            }
            Context::Connection { needs_host: true } if body.get("host").is_none() => {
                self.host().map(Addition::Host)
            }
            Context::Provisioner {
                is_remote: true, ..
            } => {
                let is_connected = body.get("connection").is_some() || self.shares_connection();
                (!is_connected)
                    .then(|| self.host())
                    .flatten()
                    .map(|host| Addition::Connection { host })
            }
            _ => None,
        }
    }

    fn host(&mut self) -> Option<String> {
        let Symbol::Resource { type_name, .. } = self.owner()? else {
            return None;
        };
        if self
            .provisioners()
            .all(|provisioner| provisioner.labels[0].name == "local-exec")
        {
            self.changed(
                &rules::CONNECTION_HOST,
                "0.12 wants a host even in a connection that nothing uses",
            );
            return Some("\"localhost\"".to_owned());
        }
        let message = "0.11 took the host from the provider, and 0.12 needs it in the connection";
        match HOSTS.get(type_name) {
            Some(_) => self.changed(&rules::CONNECTION_HOST, message),
            None => self.report(
                &rules::CONNECTION_HOST,
                Resolution::Manual,
                message,
                "Set host in a connection block.",
            ),
        }
        HOSTS.get(type_name).cloned()
    }

    fn provisioners(&self) -> impl Iterator<Item = Block<'a>> + use<'a> {
        self.resource
            .into_iter()
            .flat_map(|(_, body)| body.blocks("provisioner", 1))
    }

    fn shares_connection(&self) -> bool {
        self.resource
            .is_some_and(|(_, body)| body.get("connection").is_some())
    }

    fn variable_want(&self, module: ModuleId, name: &str) -> Want<'a> {
        if let Some(variable) = self.know.variable(module, name) {
            return variable.kind.want();
        }
        // A module that is in 0.12's dialect already gets the text that it got in 0.11, where it takes text.
        let mut declared = self.know.stack[module]
            .outline
            .variables
            .iter()
            .filter(|_| module != self.module.id);
        match declared
            .find(|variable| variable.name == name)
            .and_then(|variable| variable.takes.as_ref())
        {
            Some(Takes::Type(Type::Dynamic)) | None => Want::Unchecked,
            Some(Takes::Type(ty)) => Want::Typed(ty),
            Some(Takes::Boolean) => Want::UntypedBoolean,
            Some(Takes::Anything) => Want::Untyped,
        }
    }

    /// The narrowest type that admits all that the variable is known to hold.
    fn constraint(&mut self, name: &str) -> String {
        self.tally(&rules::VARIABLE_TYPE, "types of variables");
        let shape = self.know.shape_of(self.module.id, Symbol::Variable(name));
        if self
            .know
            .variable(self.module.id, name)
            .is_some_and(|variable| self.know.spells_booleans(variable))
        {
            return "any".to_owned();
        }
        shape
            .constraint()
            .unwrap_or_else(|| match (&shape, shape.innermost()) {
                (Shape::List(_), Shape::Nothing | Shape::Unknown(_)) => "list(any)".to_owned(),
                (Shape::Map(_), Shape::Nothing | Shape::Unknown(_)) => "map(any)".to_owned(),
                _ => "any".to_owned(),
            })
    }

    /// Whether the module block's source reads `[HOST/]NAMESPACE/NAME/PROVIDER[//FOLDER]`.
    fn calls_registry(&self) -> bool {
        let source = self
            .declaration
            .as_ref()
            .and_then(|call| call.body.get("source")?.as_str());
        source.and_then(|source| self.module.sources.get(source)) == Some(&ModuleSource::Registry)
    }

    fn module_source(&mut self, source: &str) -> String {
        if self.module.sources.get(source) != Some(&ModuleSource::BareLocal) {
            return source.to_owned();
        }
        self.changed(
            &rules::MODULE_SOURCE,
            "0.12 takes only a source that starts with ./ or ../ for a folder",
        );
        if matches!(source, "." | "..") {
            format!("{source}/")
        } else {
            format!("./{source}")
        }
    }
}

fn names_host(provisioner: &Body) -> bool {
    provisioner
        .blocks("connection", 0)
        .any(|connection| connection.body.get("host").is_some())
}
