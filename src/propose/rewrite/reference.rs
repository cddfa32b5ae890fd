//! References: variables, resources and their attributes, modules, `count`, `path` and `terraform`.

use super::code::{Code, attribute_step};
use super::shape::{Old, Shape, Traits};
use super::writer::{Reading, Writer};
use crate::config::reference::Symbol;
use crate::config::remote_state::REMOTE_STATE;
use crate::propose::{Resolution, rules};
use crate::state::Mode;
use crate::syntax::is_identifier;

impl Writer<'_> {
    /// A dotted name, and the key in brackets after it.
    pub fn reference(&mut self, name: &str, key: Option<Code>) -> Code {
        let symbol = Symbol::starting(name).filter(|_| self.reading != Reading::TemplateFile);
        if let Some((symbol, _)) =
            symbol.filter(|(symbol, _)| !self.know.declares(self.module, *symbol))
        {
            let message = format!("{symbol} is not declared in this module");
            self.report(
                &rules::UNSUPPORTED,
                Resolution::Manual,
                message,
                "Declare it, or correct the reference.",
            );
        }
        let code = match (name.split_once('.'), symbol) {
            _ if self.reading == Reading::TemplateFile => Code::term(name, Shape::text()),
            (_, Some((symbol @ Symbol::Resource { .. }, rest))) => {
                return self.resource_reference(symbol, rest, key);
            }
            (_, Some((symbol, rest))) => self.named_value(symbol, rest),
            (Some(("self", rest)), _) => {
                self.attributes(Code::term("self", Shape::unknown()), self.owner(), rest)
            }
            (Some(("count", _)), _) => self.count_index(),
            (Some(("terraform", "env")), _) => {
                self.changed(
                    &rules::REFERENCE_FORM,
                    "terraform.env is now terraform.workspace",
                );
                Code::term("terraform.workspace", Shape::text())
            }
            (Some(("path", "module" | "root")), _) if !self.opens_file => self.absolute_path(name),
            (Some(_), _) => Code::term(name, Shape::text()),
            (None, _) => {
                let message = format!("{name} refers to nothing");
                self.report(
                    &rules::UNSUPPORTED,
                    Resolution::Manual,
                    message,
                    "Write var. before it, or $${ for plain text.",
                );
                Code::term(name, Shape::unknown())
            }
        };
        self.indexed(code, key)
    }

    fn indexed(&mut self, code: Code, key: Option<Code>) -> Code {
        let Some(key) = key else { return code };
        let code = self.as_list(code);
        let is_list = code.shape.is_list() || code.shape.is_undecided() && key.old() != Old::Text;
        let key = if is_list {
            self.as_number(key, Old::Int)
        } else {
            self.as_text(key)
        };
        code.then(
            &format!("[{}]", key.text),
            code.shape.field(key.constant.as_deref()),
        )
    }

    fn named_value(&mut self, symbol: Symbol, rest: &str) -> Code {
        let renamed = self.renamed(symbol);
        let Symbol::Module(call) = symbol else {
            let shape = self.know.shape_of(self.module.id, symbol);
            return self.steps(
                Code::term(self.local_in_place_of(symbol).unwrap_or(renamed), shape),
                rest,
            );
        };
        let Some(callee) = self.module.children.get(call).copied() else {
            return Code::term(renamed + &attribute_step(rest), Shape::unknown());
        };
        let output = Symbol::Output(rest);
        Code::term(
            renamed + &attribute_step(self.know.names.of(callee, output)),
            self.know.shape_of(callee, output),
        )
    }

    fn local_in_place_of(&self, symbol: Symbol) -> Option<String> {
        let Symbol::Variable(name) = symbol else {
            return None;
        };
        let variable = self
            .know
            .variable(self.module.id, name)
            .filter(|variable| self.know.has_local(variable))?;
        Some(Symbol::Local(&variable.local_name).to_string())
    }

    /// How 0.12 spells a symbol of this module.
    pub fn renamed(&self, symbol: Symbol) -> String {
        symbol
            .named(self.know.names.of(self.module.id, symbol))
            .to_string()
    }

    fn count_index(&mut self) -> Code {
        if self
            .owner()
            .is_none_or(|owner| self.know.is_counted(self.module.id, owner))
        {
            return Code::term("count.index", Shape::scalar(Old::Int, Traits::NUMBER));
        }
        self.changed(
            &rules::INSTANCE_INDEX,
            "0.12 allows count.index only where count is set",
        );
        Code::int(0)
    }

    fn absolute_path(&mut self, name: &str) -> Code {
        self.changed(
            &rules::ABSOLUTE_PATH,
            &format!("{name} was an absolute path in 0.11"),
        );
        if name == "path.module" && !self.know.is_root(self.module.id) {
            self.doubt(
                &rules::ABSOLUTE_PATH,
                "0.11 reached this module through a link in .terraform, and 0.12 does not",
            );
        }
        Code::term(format!("abspath({name})"), Shape::text())
    }

    fn resource_reference(&mut self, symbol: Symbol, rest: &str, mut key: Option<Code>) -> Code {
        let resource = Code::term(self.renamed(symbol), Shape::unknown());
        let is_counted = self.know.is_counted(self.module.id, symbol);
        let (index, path) = match rest.split_once('.') {
            Some((first, path)) if first == "*" || is_digits(first) => (Some(first), path),
            _ => (None, rest),
        };
        if path == "count" && index != Some("*") {
            return self.instance_count(&resource, is_counted);
        }
        let step = match (index, key.take_if(|_| index == Some("*") && is_counted)) {
            (_, Some(key)) => format!("[{}]", self.as_number(key, Old::Int).text),
            (Some("*"), _) => {
                let each =
                    self.attributes(resource.then("[*]", Shape::unknown()), Some(symbol), path);
                let all = Code::term(each.text, Shape::list(each.shape));
                // An index after `[*]` would apply to each element.
                return match key {
                    Some(_) => self.indexed(Code::term(format!("({})", all.text), all.shape), key),
                    None => all,
                };
            }
            (Some(index), _) if is_counted || index != "0" => format!("[{index}]"),
            (None, _) if is_counted => "[0]".to_owned(),
            _ => String::new(),
        };
        if index.is_some() != is_counted {
            self.changed(
                &rules::INSTANCE_INDEX,
                "0.12 wants an index where count is set, and only there",
            );
        }
        let code = self.attributes(resource.then(&step, Shape::unknown()), Some(symbol), path);
        self.indexed(code, key)
    }

    fn instance_count(&mut self, resource: &Code, is_counted: bool) -> Code {
        self.changed(
            &rules::REFERENCE_FORM,
            "a resource has no attribute count in 0.12",
        );
        if is_counted {
            Code::call(
                "length",
                [resource],
                Shape::scalar(Old::Int, Traits::NUMBER),
            )
        } else {
            Code::int(1)
        }
    }

    /// Follows a flat attribute path such as `disk.0.size` from one instance of a resource.
    fn attributes(&mut self, instance: Code, symbol: Option<Symbol>, path: &str) -> Code {
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        let Some(Symbol::Resource {
            mode,
            type_name,
            name,
        }) = symbol
        else {
            return self.steps(instance, path);
        };
        if type_name == REMOTE_STATE
            && !matches!(first, "backend" | "config" | "defaults" | "workspace")
        {
            self.tally(
                &rules::REMOTE_STATE_OUTPUTS,
                "references to another state's outputs",
            );
            let outputs = self.know.evidence.remote_outputs(name);
            let shape = outputs
                .and_then(|outputs| Shape::of_member(outputs, first))
                .unwrap_or_else(Shape::unknown);
            // The other stack's strings may be numbers and booleans once it runs 0.12 too.
            let shape = shape.with_traits(&|_| Traits::ANY_TEXT | Traits::UNSEEN);
            return self.steps(
                instance.then(&format!(".outputs{}", attribute_step(first)), shape),
                rest,
            );
        }
        let schema = self.know.schema(
            self.module.id,
            Symbol::Resource {
                mode,
                type_name,
                name,
            },
        );
        let shape = match schema.and_then(|schema| schema.shape_of(first)) {
            Some(shape) => shape,
            None if first == "id" || mode == Mode::Data && first == "rendered" => Shape::text(),
            None => Shape::unknown(),
        };
        self.steps(instance.then(&attribute_step(first), shape), rest)
    }

    /// Follows the rest of a flat path, in which a number is an index and a map's key may have dots.
    fn steps(&mut self, mut code: Code, mut path: &str) -> Code {
        while !path.is_empty() {
            let (mut step, mut rest) = path.split_once('.').unwrap_or((path, ""));
            let is_splat = code.text.contains("[*]");
            match &code.shape {
                Shape::Map(fields) => {
                    if !fields.named.contains_key(step) && matches!(fields.others, Shape::Scalar(_))
                    {
                        (step, rest) = (path, "");
                    }
                    // Blocks that 0.11 held in a list of one may stand alone now.
                    if step != "0" || fields.named.is_empty() {
                        code = code.then(&attribute_step(step), code.shape.field(Some(step)));
                    }
                }
                Shape::Set(_) if is_splat || step.len() > 3 && is_digits(step) => {
                    let message = "0.12 cannot pick an element of a set by its position or hash";
                    self.report(
                        &rules::UNSUPPORTED,
                        Resolution::Manual,
                        message,
                        "Refer to the value in another way.",
                    );
                    code = code.then("[0]", code.shape.element());
                }
                Shape::List(_) | Shape::Set(_) => {
                    if !is_digits(step) && step != "*" {
                        (step, rest) = ("0", path);
                    }
                    let list = self.as_list(code);
                    code = list.then(&format!("[{step}]"), list.shape.element());
                }
                _ if is_digits(step) || step == "*" => {
                    code = code.then(&format!("[{step}]"), code.shape.element())
                }
                _ if is_identifier(step) => {
                    code = code.then(&attribute_step(step), code.shape.element())
                }
                _ => return code.then(&attribute_step(path), code.shape.element()),
            }
            path = rest;
        }
        code
    }
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
