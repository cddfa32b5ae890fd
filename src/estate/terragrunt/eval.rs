//! Works out the value of an HCL 2 expression.
//!
//! hcl-rs has an evaluator, but its functions cannot see the unit that calls them, and its errors have no place.

use std::sync::Arc;

use hcl::edit::Span as _;
use hcl::edit::expr::{
    BinaryOp, BinaryOperator, Expression, ForExpr, FuncCall, ObjectKey, Traversal,
    TraversalOperator, UnaryOperator,
};
use hcl::edit::template::{Directive, Element, Strip};
use hcl::edit::{Decorated, Ident};
use serde_json::{Map, Value};

use super::section::Problem;
use super::{unknown, value};
use crate::syntax::{Location, SourceFile};

/// The names and functions that expressions can use.
pub trait Scope {
    /// The value of `root.name`, or of all of `root`.
    fn variable(&self, root: &str, name: Option<&str>, at: &Location) -> Result<Value, Problem>;
    fn call(&self, name: &str, arguments: &[Value], at: &Location) -> Result<Value, Failure>;
    /// Fails if a part of the value could not be worked out.
    fn refuse_unknown(&self, _: &Value) -> Result<(), Problem> {
        Ok(())
    }
}

/// Why an expression has no value.
#[derive(Clone)]
pub enum Failure {
    /// It has none for Terragrunt either, so `try` and `can` go on.
    Wrong(Problem),
    /// Terragrunt may know its value, but tfuplift does not.
    Unknown(Problem),
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        let (Failure::Wrong(problem) | Failure::Unknown(problem)) = failure;
        problem
    }
}

#[derive(Clone)]
pub struct Evaluator<'a> {
    file: &'a Arc<SourceFile>,
    scope: &'a dyn Scope,
    /// The variables of the enclosing `for`s, the innermost last.
    bound: Vec<(String, Value)>,
    /// The heredoc that is being worked out, whose parts have no place of their own.
    heredoc: Option<Location>,
}

impl<'a> Evaluator<'a> {
    pub fn new(file: &'a Arc<SourceFile>, scope: &'a dyn Scope) -> Self {
        Self {
            file,
            scope,
            bound: Vec::new(),
            heredoc: None,
        }
    }

    pub fn value(&self, expr: &Expression) -> Result<Value, Failure> {
        let value = self.partial_value(expr)?;
        self.scope
            .refuse_unknown(&value)
            .map_err(Failure::Unknown)?;
        Ok(value)
    }

    /// May hold stand-ins for parts that are not known.
    pub fn partial_value(&self, expr: &Expression) -> Result<Value, Failure> {
        match expr {
            Expression::Null(_) => Ok(Value::Null),
            Expression::Bool(flag) => Ok((**flag).into()),
            Expression::Number(number) => match number.as_i64() {
                Some(whole) => Ok(whole.into()),
                None => self.at(
                    expr,
                    value::from_number(number.as_f64().unwrap_or(f64::NAN)),
                ),
            },
            Expression::String(text) => Ok(text.as_str().into()),
            Expression::Array(elements) => elements.iter().map(|e| self.value(e)).collect(),
            Expression::Object(entries) => {
                let mut map = Map::new();
                for (key, entry) in entries.iter() {
                    let key = match key {
                        ObjectKey::Ident(name) => name.as_str().to_owned(),
                        ObjectKey::Expression(key) => self.read(key, value::text)?,
                    };
                    map.insert(key, self.value(entry.expr())?);
                }
                Ok(map.into())
            }
            Expression::StringTemplate(template) => match template.as_single_element() {
                Some(Element::Interpolation(only)) => self.value(&only.expr),
                _ => self
                    .template(template.iter(), Strip::None, Strip::None)
                    .map(Value::from),
            },
            Expression::HeredocTemplate(_) => self.heredoc(expr).map(Value::from),
            Expression::Parenthesis(inner) => self.value(inner.inner()),
            Expression::Variable(root) => self.variable(root.as_str(), None, expr),
            Expression::Conditional(choice) => self.conditional(choice),
            Expression::FuncCall(call) => self.call(call, expr),
            Expression::Traversal(traversal) => self.traversal(traversal, expr),
            Expression::UnaryOp(operation) => match operation.operator.value() {
                UnaryOperator::Not => Ok((!self.read(&operation.expr, value::flag)?).into()),
                UnaryOperator::Neg => {
                    self.read(&operation.expr, |v| value::from_number(-value::number(v)?))
                }
            },
            Expression::BinaryOp(operation) => self.binary(operation, expr),
            Expression::ForExpr(each) => self.for_expr(each),
        }
    }

    fn locate(&self, expr: &Expression) -> Location {
        let own = || self.file.locate(expr.span().unwrap_or_default());
        self.heredoc.clone().unwrap_or_else(own)
    }

    /// hcl-edit removes the indentation of `<<-` by other rules than HCL, so the text is read again.
    fn heredoc(&self, expr: &Expression) -> Result<String, Failure> {
        let place = self.locate(expr);
        let unknown = |message| Failure::Unknown(Problem::at(&place, message));
        if self.heredoc.is_some() {
            return Err(unknown(
                "tfuplift cannot work out a heredoc inside a heredoc",
            ));
        }
        let template = hcl::edit::parser::parse_template(&heredoc_text(place.text()));
        let template = template.map_err(|_| unknown("tfuplift cannot read this heredoc"))?;
        let inner = Self {
            heredoc: Some(place.clone()),
            ..self.clone()
        };
        inner.template(template.iter(), Strip::None, Strip::None)
    }

    fn at<T>(&self, expr: &Expression, result: Result<T, String>) -> Result<T, Failure> {
        result.map_err(|message| Failure::Wrong(Problem::at(&self.locate(expr), message)))
    }

    fn read<T>(
        &self,
        expr: &Expression,
        read: impl Fn(&Value) -> Result<T, String>,
    ) -> Result<T, Failure> {
        self.at(expr, read(&self.value(expr)?))
    }

    fn bound(&self, name: &str) -> Option<&Value> {
        let found = self.bound.iter().rfind(|(bound, _)| bound == name);
        found.map(|(_, value)| value)
    }

    fn variable(&self, root: &str, name: Option<&str>, at: &Expression) -> Result<Value, Failure> {
        match self.bound(root) {
            Some(value) => Ok(value.clone()),
            None => (self.scope.variable(root, name, &self.locate(at))).map_err(Failure::Unknown),
        }
    }

    /// HCL gives both results one type, so a number or a flag beside a string becomes a string.
    fn conditional(&self, choice: &hcl::edit::expr::Conditional) -> Result<Value, Failure> {
        let (mut taken, mut other) = (&choice.true_expr, &choice.false_expr);
        let condition = self.value(&choice.cond_expr)?;
        if value::is_varied(&condition) {
            return Ok(condition);
        }
        if !self.at(&choice.cond_expr, value::flag(&condition))? {
            std::mem::swap(&mut taken, &mut other);
        }
        let result = self.value(taken)?;
        if (result.is_number() || result.is_boolean())
            && self.value(other).is_ok_and(|other| other.is_string())
        {
            return Ok(result.to_string().into());
        }
        Ok(result)
    }

    fn call(&self, call: &FuncCall, expr: &Expression) -> Result<Value, Failure> {
        let name = call.name.name.as_str();
        if name == "try" || name == "can" {
            for argument in call.args.iter() {
                match self.value(argument) {
                    Err(Failure::Wrong(_)) => {}
                    Ok(_) if name == "can" => return Ok(true.into()),
                    result => return result,
                }
            }
            let nothing = "none of the arguments of try() has a value".to_owned();
            return self.at(expr, (name == "can").then_some(false.into()).ok_or(nothing));
        }
        let arguments = call.args.iter().map(|argument| self.value(argument));
        let mut arguments: Vec<Value> = arguments.collect::<Result<_, _>>()?;
        if call.args.expand_final()
            && let Some(last) = arguments.pop()
        {
            arguments.extend(self.at(expr, value::list(&last).cloned())?);
        }
        if arguments.iter().any(value::is_varied) {
            return Ok(value::VARIED.into());
        }
        self.scope.call(name, &arguments, &self.locate(expr))
    }

    fn traversal(&self, traversal: &Traversal, expr: &Expression) -> Result<Value, Failure> {
        let steps: Vec<_> = traversal.operators.iter().map(|s| s.value()).collect();
        // `local.a` must not depend on the other locals.
        if let Expression::Variable(root) = &traversal.expr
            && self.bound(root.as_str()).is_none()
            && let [TraversalOperator::GetAttr(name), rest @ ..] = steps.as_slice()
        {
            let start = self.variable(root.as_str(), Some(name.as_str()), expr)?;
            return self.follow(start, rest, expr);
        }
        self.follow(self.partial_value(&traversal.expr)?, &steps, expr)
    }

    fn follow(
        &self,
        start: Value,
        steps: &[&TraversalOperator],
        expr: &Expression,
    ) -> Result<Value, Failure> {
        let Some((step, rest)) = steps.split_first() else {
            return Ok(start);
        };
        if unknown::is_stand_in(&start) || value::is_varied(&start) {
            return Ok(start);
        }
        let key = match step {
            TraversalOperator::GetAttr(name) => name.as_str().to_owned(),
            TraversalOperator::LegacyIndex(index) => index.value().to_string(),
            TraversalOperator::Index(key) => self.read(key, value::text)?,
            TraversalOperator::FullSplat(_) => return self.splat(start, rest, expr),
            TraversalOperator::AttrSplat(_) => {
                let is_index = |step: &&_| matches!(step, TraversalOperator::Index(_));
                let (each, after) =
                    rest.split_at(rest.iter().position(is_index).unwrap_or(rest.len()));
                return self.follow(self.splat(start, each, expr)?, after, expr);
            }
        };
        if key.contains(value::VARIED) {
            return Ok(value::VARIED.into());
        }
        let next = match start {
            Value::Object(mut map) => map.remove(&key),
            Value::Array(list) => key.parse().ok().and_then(|n| list.into_iter().nth(n)),
            _ => None,
        };
        let missing = || format!("this has no element {key}");
        self.follow(self.at(expr, next.ok_or_else(missing))?, rest, expr)
    }

    fn splat(
        &self,
        start: Value,
        steps: &[&TraversalOperator],
        expr: &Expression,
    ) -> Result<Value, Failure> {
        let elements = match start {
            Value::Array(elements) => elements,
            Value::Null => Vec::new(),
            single => vec![single],
        };
        let follow = |element| self.follow(element, steps, expr);
        elements.into_iter().map(follow).collect()
    }

    fn binary(&self, operation: &BinaryOp, expr: &Expression) -> Result<Value, Failure> {
        let left = self.value(&operation.lhs_expr)?;
        let right = self.value(&operation.rhs_expr)?;
        if value::is_varied(&left) || value::is_varied(&right) {
            return Ok(value::VARIED.into());
        }
        self.at(expr, operate(*operation.operator.value(), &left, &right))
    }

    /// An evaluator for each element of `collection`, with the loop's variables set.
    fn each(
        &self,
        key_name: Option<&Decorated<Ident>>,
        value_name: &Ident,
        collection: &Expression,
    ) -> Result<Vec<Self>, Failure> {
        let pairs: Vec<(Value, Value)> = match self.value(collection)? {
            Value::Object(map) => map.into_iter().map(|(k, v)| (k.into(), v)).collect(),
            other => {
                let list = self.at(collection, value::list(&other).cloned())?;
                // The keys of a set are its elements.
                let is_set = matches!(collection, Expression::FuncCall(call) if call.name.name.as_str() == "toset");
                let key = |n: usize, value: &Value| if is_set { value.clone() } else { n.into() };
                let numbered = list.into_iter().enumerate();
                numbered.map(|(n, value)| (key(n, &value), value)).collect()
            }
        };
        let mut evaluators = Vec::new();
        for (key, value) in pairs {
            let mut inner = self.clone();
            if let Some(name) = key_name {
                inner.bound.push((name.as_str().to_owned(), key));
            }
            inner.bound.push((value_name.as_str().to_owned(), value));
            evaluators.push(inner);
        }
        Ok(evaluators)
    }

    fn for_expr(&self, each: &ForExpr) -> Result<Value, Failure> {
        let (mut list, mut map, intro) = (Vec::new(), Map::new(), &each.intro);
        for inner in self.each(
            intro.key_var.as_ref(),
            &intro.value_var,
            &intro.collection_expr,
        )? {
            if let Some(condition) = &each.cond
                && !inner.read(&condition.expr, value::flag)?
            {
                continue;
            }
            let value = inner.value(&each.value_expr)?;
            let Some(key_expr) = &each.key_expr else {
                list.push(value);
                continue;
            };
            let key = inner.read(key_expr, value::text)?;
            if !each.grouping {
                if map.insert(key, value).is_some() {
                    return self.at(key_expr, Err("two elements have the same key".to_owned()));
                }
            } else if let Value::Array(group) = map.entry(key).or_insert(Value::Array(Vec::new())) {
                group.push(value);
            }
        }
        Ok(if each.key_expr.is_some() {
            map.into()
        } else {
            list.into()
        })
    }

    /// `before` and `after` are the `~` marks of the directive around the elements.
    pub fn template<'e>(
        &self,
        elements: impl Iterator<Item = &'e Element>,
        before: Strip,
        after: Strip,
    ) -> Result<String, Failure> {
        let elements: Vec<&Element> = elements.collect();
        let mut text = String::new();
        for (position, element) in elements.iter().enumerate() {
            match element {
                Element::Literal(literal) => {
                    let previous = position.checked_sub(1).map(|at| marks(elements[at]).1);
                    let next = elements.get(position + 1).map(|next| marks(next).0);
                    let (previous, next) = (previous.unwrap_or(before), next.unwrap_or(after));
                    text.push_str(&stripped(literal, previous.strip_end(), next.strip_start()));
                }
                Element::Interpolation(inner) => text += &self.read(&inner.expr, value::text)?,
                Element::Directive(directive) => text += &self.directive(directive)?,
            }
        }
        Ok(text)
    }

    fn directive(&self, directive: &Directive) -> Result<String, Failure> {
        match directive {
            Directive::If(choice) => {
                let (first, end) = (&choice.if_expr, choice.endif_expr.strip);
                let second = choice.else_expr.as_ref();
                if self.read(&first.cond_expr, value::flag)? {
                    let after = second.map_or(end, |second| second.strip);
                    self.template(first.template.iter(), first.strip, after)
                } else if let Some(second) = second {
                    self.template(second.template.iter(), second.strip, end)
                } else {
                    Ok(String::new())
                }
            }
            Directive::For(each) => {
                let (start, end) = (&each.for_expr, each.endfor_expr.strip);
                let all = self.each(
                    start.key_var.as_ref(),
                    &start.value_var,
                    &start.collection_expr,
                )?;
                let text = |inner: &Self| inner.template(start.template.iter(), start.strip, end);
                all.iter().map(text).collect()
            }
        }
    }
}

/// The `~` marks of an element's first and last pair of braces.
fn marks(element: &Element) -> (Strip, Strip) {
    match element {
        Element::Literal(_) => (Strip::None, Strip::None),
        Element::Interpolation(inner) => (inner.strip, inner.strip),
        Element::Directive(directive) => match &**directive {
            Directive::If(choice) => (choice.if_expr.strip, choice.endif_expr.strip),
            Directive::For(each) => (each.for_expr.strip, each.endfor_expr.strip),
        },
    }
}

/// The lines between a heredoc's markers. HCL applies the `~` marks first, and then removes the common indentation.
fn heredoc_text(written: &str) -> String {
    let mut lines: Vec<&str> = written.trim().split_inclusive('\n').skip(1).collect();
    lines.pop();
    let starts_a_line = |n: &usize| {
        !lines[*n].trim().is_empty() && (*n == 0 || !lines[n - 1].trim_end().ends_with("~}"))
    };
    let indented: Vec<usize> = (0..lines.len()).filter(starts_a_line).collect();
    let indentation = |n: &usize| {
        let rest = lines[*n].trim_start_matches([' ', '\t']);
        let is_stripped = rest.starts_with("%{~") || rest.starts_with("${~");
        if is_stripped {
            0
        } else {
            lines[*n].len() - rest.len()
        }
    };
    if written.trim_start().starts_with("<<-") {
        let common = indented.iter().map(indentation).min().unwrap_or(0);
        for n in indented {
            lines[n] = &lines[n][common..];
        }
    }
    lines.concat()
}

/// A mark strips the blanks of the one line beside it.
fn stripped(literal: &str, at_start: bool, at_end: bool) -> String {
    let mut lines: Vec<&str> = literal.split_inclusive('\n').collect();
    if at_start && let Some(first) = lines.first_mut() {
        *first = first.trim_start();
    }
    if at_end && let Some(last) = lines.last_mut() {
        *last = last.trim_end();
    }
    lines.concat()
}

fn operate(operator: BinaryOperator, left: &Value, right: &Value) -> Result<Value, String> {
    use value::{flag, from_number, number};
    Ok(match operator {
        BinaryOperator::Eq => (left == right).into(),
        BinaryOperator::NotEq => (left != right).into(),
        BinaryOperator::And => (flag(left)? & flag(right)?).into(),
        BinaryOperator::Or => (flag(left)? | flag(right)?).into(),
        BinaryOperator::Less => (number(left)? < number(right)?).into(),
        BinaryOperator::LessEq => (number(left)? <= number(right)?).into(),
        BinaryOperator::Greater => (number(left)? > number(right)?).into(),
        BinaryOperator::GreaterEq => (number(left)? >= number(right)?).into(),
        BinaryOperator::Plus => from_number(number(left)? + number(right)?)?,
        BinaryOperator::Minus => from_number(number(left)? - number(right)?)?,
        BinaryOperator::Mul => from_number(number(left)? * number(right)?)?,
        BinaryOperator::Div => from_number(number(left)? / number(right)?)?,
        BinaryOperator::Mod => from_number(number(left)? % number(right)?)?,
    })
}
