//! Reads the settings of Terragrunt 0.18 and earlier.

use std::path::Path;

use serde_json::{Map, Value};

use super::builtins::Caller;
use super::files::{self, World, folder_of};
use super::form::Form;
use super::old_file::{OldFile, Piece, Role};
use super::section::{Block, Merge, Problem, Section, Setting};
use super::trail::Trail;
use super::value;
use crate::syntax::SyntaxError;
use crate::syntax::hcl1::{self, Body, Kind};

struct Reader<'a> {
    file: &'a OldFile,
    caller: Caller<'a>,
}

/// The settings in the file at `path`, merged with those that it includes.
pub fn read(path: &Path, world: &World, trail: &Trail) -> Result<Section, SyntaxError> {
    let dir = folder_of(path);
    // In the unit's own file, the functions do not know what it includes.
    let mut caller = Caller {
        world,
        form: Form::Old,
        dir: dir.to_owned(),
        unit: dir,
        includes: Vec::new(),
    };
    let own = read_file(path, caller.clone(), trail)?;
    let Some(include) = own.block("include") else {
        return Ok(own);
    };
    let Some(included) = include.section.text("path")? else {
        let location = include.location.clone();
        return Err(SyntaxError::new(location, "this include has no path"));
    };
    let included = files::join(dir, included);
    trail.include(&included);
    caller.includes.push((String::new(), included.clone()));
    let mut merged = read_file(&included, caller, trail)?;
    if let Some(second) = merged.block("include") {
        let message = "this file is included itself, and Terragrunt allows one level of includes";
        return Err(SyntaxError::new(second.location.clone(), message));
    }
    merged.settings.remove("skip");
    merged.merge(own, Merge::Old);
    Ok(merged)
}

fn read_file(path: &Path, caller: Caller, trail: &Trail) -> Result<Section, SyntaxError> {
    let file = &OldFile::parse(trail.read(path, caller.world)?)?;
    Reader { file, caller }.section("", file.settings()?)
}

impl Reader<'_> {
    fn section(&self, kind: &str, body: &Body) -> Result<Section, SyntaxError> {
        let mut section = Section::default();
        for item in &body.items {
            let (name, role) = (&item.key.name, self.file.role(kind, item)?);
            let location = self.file.source.locate(item.key.span);
            let is_repeated = section.settings.contains_key(name) || section.block(name).is_some();
            if is_repeated && role != Role::LabelledBlock {
                let message = format!("{name} is here a second time; keep one");
                return Err(SyntaxError::new(location, message));
            }
            match role {
                Role::Obsolete => {}
                Role::Setting => {
                    let value = self.value(&item.unlabelled()).map_err(Problem::from);
                    let setting = Setting { location, value };
                    section.settings.insert(name.clone(), setting);
                }
                Role::Block | Role::LabelledBlock => {
                    for block in self.file.blocks(item, role)? {
                        let label = block.labels.first().map(|label| label.name.clone());
                        section.blocks.push(Block {
                            kind: name.clone(),
                            label: label.unwrap_or_default(),
                            location: location.clone(),
                            section: self.section(name, block.body)?,
                        });
                    }
                }
            }
        }
        Ok(section)
    }

    fn value(&self, value: &hcl1::Value) -> Result<Value, SyntaxError> {
        let here = |message| self.file.error(value.span, message);
        match &value.kind {
            Kind::Bool(flag) => Ok((*flag).into()),
            Kind::Int(number) => Ok((*number).into()),
            Kind::Float(number) => value::from_number(*number).map_err(here),
            Kind::Text(_) => self.text(&self.file.pieces(value)?).map_err(here),
            Kind::List(elements) => {
                let mut list = Vec::new();
                for element in elements {
                    match self.value(element)? {
                        // 0.18 wrote a function's list into the list around the call.
                        Value::Array(inner) if element.as_text().is_some() => list.extend(inner),
                        other => list.push(other),
                    }
                }
                Ok(list.into())
            }
            Kind::Object(body) => {
                let mut map = Map::new();
                for item in &body.items {
                    map.insert(item.key.name.clone(), self.value(&item.unlabelled())?);
                }
                Ok(map.into())
            }
        }
    }

    fn text(&self, pieces: &[Piece]) -> Result<Value, String> {
        let mut joined = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => joined.push_str(text),
                Piece::Call(name, arguments) => {
                    let arguments: Vec<Value> =
                        arguments.iter().map(|a| a.as_str().into()).collect();
                    let result = self.caller.call(name, &arguments);
                    let result = result.unwrap_or_else(|| Err("this is unknown".to_owned()));
                    let result = result.map_err(|why| format!("{name}(): {why}"))?;
                    if pieces.len() == 1 {
                        return Ok(result);
                    }
                    joined.push_str(&value::text(&result)?);
                }
            }
        }
        Ok(joined.into())
    }
}
