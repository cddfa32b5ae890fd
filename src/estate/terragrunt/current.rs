//! Reads `terragrunt.hcl`, with its includes, locals and dependencies.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl::edit::Span as _;
use hcl::edit::expr::Expression;
use hcl::edit::structure::{self, Body};
use hcl::edit::template::Strip;
use serde_json::{Map, Value};

use super::builtins::Caller;
use super::dependency;
use super::eval::{Evaluator, Failure, Scope};
use super::files::{self, World, folder_of};
use super::form::{Form, UNIT_FILE};
use super::functions;
use super::section::{Block, Merge, Problem, Section, Setting};
use super::trail::Trail;
use crate::syntax::{Location, SourceFile, Span, SyntaxError};

/// How many files may read each other in a chain.
const MAX_DEPTH: usize = 8;

/// One file, as one unit sees it.
struct Reader<'a> {
    source: Arc<SourceFile>,
    body: Body,
    caller: Caller<'a>,
    trail: &'a Trail,
    depth: usize,
    /// `None` while a local is being worked out.
    locals: RefCell<BTreeMap<String, Option<Result<Value, Problem>>>>,
    includes: Vec<Include<'a>>,
}

struct Include<'a> {
    label: String,
    /// `None` for `no_merge`.
    merge: Option<Merge>,
    reader: Reader<'a>,
}

/// What an expression of one file can refer to.
struct FileScope<'a> {
    reader: &'a Reader<'a>,
    /// The `dependency` and `feature` blocks of the unit and of what it includes. `None` within those blocks.
    declared: Option<&'a Section>,
}

/// The settings in the file at `path`, merged with those that it includes.
pub fn read(path: &Path, world: &World, trail: &Trail) -> Result<Section, SyntaxError> {
    let dir = folder_of(path);
    let caller = Caller {
        world,
        form: Form::Current,
        dir: dir.to_owned(),
        unit: dir,
        includes: Vec::new(),
    };
    Ok(Reader::open(path, caller, trail, 0)?
        .with_includes()?
        .merged())
}

fn parse<T>(
    source: &Arc<SourceFile>,
    parser: fn(&str) -> Result<T, hcl::edit::parser::Error>,
) -> Result<T, SyntaxError> {
    parser(&source.text).map_err(|error| {
        let offset = source.text.floor_char_boundary(error.location().offset());
        SyntaxError::new(source.locate(Span::at(offset)), error.message())
    })
}

impl<'a> Reader<'a> {
    fn open(
        path: &Path,
        caller: Caller<'a>,
        trail: &'a Trail,
        depth: usize,
    ) -> Result<Self, SyntaxError> {
        let mut source = trail.read(path, caller.world)?;
        if let Some(text) = source.text.strip_prefix('\u{feff}') {
            source = SourceFile::new(path, text);
        }
        Ok(Self {
            body: parse(&source, hcl::edit::parser::parse_body)?,
            source,
            caller,
            trail,
            depth,
            locals: RefCell::default(),
            includes: Vec::new(),
        })
    }

    fn with_includes(mut self) -> Result<Self, SyntaxError> {
        let blocks = self.body.get_blocks("include");
        let blocks: Vec<Block> = blocks.map(|block| self.block(block, None)).collect();
        for block in blocks {
            let invalid = |message| SyntaxError::new(block.location.clone(), message);
            let path = block.section.text("path")?;
            let path = path.ok_or_else(|| invalid("this include has no path"))?;
            let path = files::join(&self.caller.dir, path);
            self.trail.include(&path);
            let merge = match block.section.text("merge_strategy")?.as_deref() {
                None | Some("shallow") => Some(Merge::Shallow),
                Some("deep") => Some(Merge::Deep),
                Some("no_merge") => None,
                Some(_) => return Err(invalid("tfuplift does not know this merge_strategy")),
            };
            let caller = Caller {
                includes: vec![(block.label.clone(), path.clone())],
                ..self.caller.clone()
            };
            let reader = Reader::open(&path, caller, self.trail, self.depth)?;
            if reader.body.has_blocks("include") {
                return Err(invalid(
                    "the included file has an include itself, and Terragrunt allows one level",
                ));
            }
            self.caller.includes.push((block.label.clone(), path));
            let label = block.label;
            self.includes.push(Include {
                label,
                merge,
                reader,
            });
        }
        self.locals.get_mut().clear();
        Ok(self)
    }

    /// Merges the sections that `read` gives for this file and each included one. Later files win.
    fn merge_all(&self, read: impl Fn(&Self) -> Section) -> Section {
        let mut merged = read(self);
        for include in self.includes.iter().rev() {
            if let Some(merge) = include.merge {
                let own = std::mem::replace(&mut merged, read(&include.reader));
                merged.merge(own, merge);
            }
        }
        merged
    }

    fn declarations(&self) -> Section {
        let blocks = ["dependency", "feature"].map(|kind| self.body.get_blocks(kind));
        let blocks = blocks.into_iter().flatten();
        Section {
            blocks: blocks.map(|block| self.block(block, None)).collect(),
            ..Section::default()
        }
    }

    fn merged(&self) -> Section {
        let declared = self.merge_all(Self::declarations);
        self.merge_all(|reader| {
            let mut section = reader.section(&reader.body, Some(&declared));
            section.turn_into_blocks();
            section
        })
    }

    /// The file as another one reads it.
    fn exported(&self) -> Value {
        let unknowns = &self.trail.unknowns;
        let mut exported = self.merged().to_value(&|value| unknowns.or_stand_in(value));
        exported["locals"] = self.all_locals();
        let mut dependencies = Map::new();
        for block in self.merge_all(Self::declarations).blocks("dependency") {
            let mut one = block.section.to_value(&|value| unknowns.or_stand_in(value));
            one["outputs"] = unknowns.or_stand_in(dependency::outputs(block, &self.caller));
            dependencies.insert(block.label.clone(), one);
        }
        exported["dependency"] = dependencies.into();
        exported
    }

    fn evaluate(&self, expr: &Expression, declared: Option<&Section>) -> Result<Value, Problem> {
        let value = self.evaluate_partly(expr, declared)?;
        self.trail.unknowns.refuse(&value)?;
        Ok(value)
    }

    fn evaluate_partly(
        &self,
        expr: &Expression,
        declared: Option<&Section>,
    ) -> Result<Value, Problem> {
        let scope = FileScope {
            reader: self,
            declared,
        };
        Ok(Evaluator::new(&self.source, &scope).partial_value(expr)?)
    }

    fn section(&self, body: &Body, declared: Option<&Section>) -> Section {
        let mut section = Section::default();
        for attribute in body.attributes() {
            let setting = Setting {
                location: self.source.locate(attribute.key.span().unwrap_or_default()),
                value: self.evaluate(&attribute.value, declared),
            };
            let name = attribute.key.as_str().to_owned();
            section.settings.insert(name, setting);
        }
        for block in body.blocks() {
            // These say nothing about a plan, or have been read before.
            if !["locals", "include", "errors", "catalog"].contains(&block.ident.as_str()) {
                section.blocks.push(self.block(block, declared));
            }
        }
        section
    }

    fn block(&self, block: &structure::Block, declared: Option<&Section>) -> Block {
        Block {
            kind: block.ident.as_str().to_owned(),
            label: block.labels.first().map_or("", |l| l.as_str()).to_owned(),
            location: self.source.locate(block.ident.span().unwrap_or_default()),
            section: self.section(&block.body, declared),
        }
    }

    fn local_attributes(&self) -> impl Iterator<Item = &structure::Attribute> {
        let blocks = self.body.get_blocks("locals");
        blocks.flat_map(|block| block.body.attributes())
    }

    fn local(&self, name: &str, at: &Location) -> Result<Value, Problem> {
        if let Some(known) = self.locals.borrow().get(name) {
            let circle = || Err(Problem::at(at, format!("local.{name} depends on itself")));
            return known.clone().unwrap_or_else(circle);
        }
        let Some(attribute) = self.local_attributes().find(|one| one.has_key(name)) else {
            return Err(Problem::at(at, format!("this file has no local {name}")));
        };
        self.locals.borrow_mut().insert(name.to_owned(), None);
        let value = self.evaluate_partly(&attribute.value, None);
        let mut locals = self.locals.borrow_mut();
        locals.insert(name.to_owned(), Some(value.clone()));
        value
    }

    fn all_locals(&self) -> Value {
        let mut all = Map::new();
        for attribute in self.local_attributes() {
            let at = self.source.locate(attribute.key.span().unwrap_or_default());
            let name = attribute.key.as_str();
            let value = self.trail.unknowns.or_stand_in(self.local(name, &at));
            all.insert(name.to_owned(), value);
        }
        all.into()
    }

    /// Opens a file that a function names. It sees its own folder as Terragrunt's.
    fn open_other(&self, path: &Path, at: &Location) -> Result<Self, Problem> {
        if self.depth == MAX_DEPTH {
            return Err(Problem::at(at, "these files read each other in a circle"));
        }
        let caller = Caller {
            dir: folder_of(path).to_owned(),
            includes: Vec::new(),
            ..self.caller.clone()
        };
        Ok(Reader::open(path, caller, self.trail, self.depth + 1)?.with_includes()?)
    }

    /// Terraform's functions take a relative path from the folder of the file that calls them.
    fn path(&self, function: &str, path: &str) -> PathBuf {
        if !function.starts_with("read_") {
            return files::join(folder_of(&self.source.path), path);
        }
        let path = files::join(&self.caller.dir, path);
        if path.is_dir() {
            path.join(UNIT_FILE)
        } else {
            path
        }
    }

    /// The functions whose first argument is a path. `Ok(None)` for any other.
    fn call_with_file(
        &self,
        name: &str,
        arguments: &[Value],
        at: &Location,
    ) -> Result<Option<Value>, Failure> {
        let [Value::String(given), rest @ ..] = arguments else {
            return Ok(None);
        };
        let (path, world) = (self.path(name, given), self.caller.world);
        let read = || Ok(self.trail.read(&path, world)?);
        let result: Result<Value, Problem> = match (name, rest) {
            ("abspath", []) => Ok(files::text(&files::join(self.caller.unit, given)).into()),
            ("fileexists", []) => Ok(world.exists(&path).into()),
            ("read_terragrunt_config", [default]) if !world.exists(&path) => Ok(default.clone()),
            ("file" | "templatefile" | "read_tfvars_file" | "read_terragrunt_config", _)
                if !world.exists(&path) =>
            {
                let message = format!("{} does not exist", path.display());
                return Err(Failure::Wrong(Problem::at(at, message)));
            }
            ("file", []) => read().map(|file| file.text.as_str().into()),
            ("templatefile", [Value::Object(variables)]) => {
                read().and_then(|file| render(&file, variables))
            }
            ("read_terragrunt_config", _) => self.open_other(&path, at).map(|r| r.exported()),
            ("read_tfvars_file", []) => self.open_other(&path, at).and_then(|reader| {
                let mut values = Map::new();
                for (name, setting) in reader.section(&reader.body, None).settings {
                    values.insert(name, setting.value?);
                }
                Ok(functions::json(&values.into()).into())
            }),
            _ => return Ok(None),
        };
        result.map(Some).map_err(Failure::Unknown)
    }
}

impl Scope for FileScope<'_> {
    fn variable(&self, root: &str, name: Option<&str>, at: &Location) -> Result<Value, Problem> {
        let reader = self.reader;
        let declared = |kind| {
            let mut blocks = self.declared.iter().flat_map(move |all| all.blocks(kind));
            let block = blocks.find(|block| Some(block.label.as_str()) == name);
            block.ok_or_else(|| Problem::at(at, format!("no such {kind} is known here")))
        };
        match (root, name, reader.includes.as_slice()) {
            ("local", Some(name), _) => reader.local(name, at),
            ("local", None, _) => Ok(reader.all_locals()),
            ("dependency", ..) => {
                let outputs = dependency::outputs(declared("dependency")?, &reader.caller)?;
                Ok(serde_json::json!({ "outputs": outputs }))
            }
            ("feature", ..) => {
                let default = declared("feature")?.section.get("default");
                let default = default.map(|setting| setting.value.clone()).transpose()?;
                Ok(serde_json::json!({ "value": default }))
            }
            ("include", Some(name), [only]) if only.label.is_empty() => {
                Ok(only.reader.exported()[name].take())
            }
            ("include", Some(name), all) => match all.iter().find(|one| one.label == name) {
                Some(include) => Ok(include.reader.exported()),
                None => Err(Problem::at(at, format!("this file has no include {name}"))),
            },
            _ => Err(Problem::at(
                at,
                format!("tfuplift does not know {root} here"),
            )),
        }
    }

    fn call(&self, name: &str, arguments: &[Value], at: &Location) -> Result<Value, Failure> {
        if let Some(result) = self.reader.caller.call(name, arguments) {
            return result.map_err(|why| {
                let problem = Problem::at(at, format!("{name}(): {why}"));
                match name {
                    "find_in_parent_folders" | "get_env" => Failure::Wrong(problem),
                    _ => Failure::Unknown(problem),
                }
            });
        }
        match self.reader.call_with_file(name, arguments, at)? {
            Some(value) => Ok(value),
            None => call_function(name, arguments, at),
        }
    }

    fn refuse_unknown(&self, value: &Value) -> Result<(), Problem> {
        self.reader.trail.unknowns.refuse(value)
    }
}

fn call_function(name: &str, arguments: &[Value], at: &Location) -> Result<Value, Failure> {
    match functions::call(name, arguments) {
        Ok(Some(value)) => Ok(value),
        Ok(None) => Err(Failure::Unknown(Problem::at(
            at,
            format!(
                "tfuplift cannot work out this call of {name}(); write its result here, or read \
                 it from an environment variable with get_env"
            ),
        ))),
        Err(why) => Err(Failure::Wrong(Problem::at(at, format!("{name}(): {why}")))),
    }
}

/// What a file that `templatefile` renders can refer to.
struct TemplateScope<'a>(&'a Map<String, Value>);

impl Scope for TemplateScope<'_> {
    fn variable(&self, root: &str, name: Option<&str>, at: &Location) -> Result<Value, Problem> {
        let whole = self.0.get(root);
        let value = name.map_or(whole, |name| whole?.get(name));
        let missing = || Problem::at(at, "the template is not given this value");
        value.cloned().ok_or_else(missing)
    }

    fn call(&self, name: &str, arguments: &[Value], at: &Location) -> Result<Value, Failure> {
        call_function(name, arguments, at)
    }
}

fn render(file: &Arc<SourceFile>, variables: &Map<String, Value>) -> Result<Value, Problem> {
    let template = parse(file, hcl::edit::parser::parse_template)?;
    let scope = TemplateScope(variables);
    let text = Evaluator::new(file, &scope).template(template.iter(), Strip::None, Strip::None);
    Ok(text?.into())
}
