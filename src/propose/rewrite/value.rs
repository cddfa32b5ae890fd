//! The values of arguments: literals, lists and objects.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use super::code::{Code, object_key};
use super::entries::Entries;
use super::origin::Need;
use super::shape::{Old, Shape, Traits};
use super::writer::{Reading, Writer};
use crate::config::schema::Type;
use crate::propose::rules;
use crate::syntax::Span;
use crate::syntax::hcl1::{Body, Item, Key, Kind, Text, Value};

/// Where a value goes.
#[derive(Clone, Copy)]
pub enum Want<'a> {
    /// To a local value, a variable or a child module's output, to be used later.
    Stored,
    StoredList,
    StoredMap,
    /// To a root module's output.
    Published,
    /// Into a map of such an output.
    PublishedEntry,
    /// To `count`.
    Count,
    /// To an argument of this type.
    Typed(&'a Type),
    /// To a variable without a type, in a module that is in 0.12's dialect.
    Untyped,
    /// To such a variable that defaults to a boolean.
    UntypedBoolean,
    /// To an argument whose type is not known.
    Unchecked,
}

impl Want<'_> {
    pub fn is_list(self) -> bool {
        matches!(
            self,
            Self::StoredList | Self::Typed(Type::List(_) | Type::Set(_))
        )
    }

    pub fn is_map(self) -> bool {
        matches!(
            self,
            Self::StoredMap | Self::Typed(Type::Map(_) | Type::Object(_))
        )
    }

    /// Where an element of the value goes.
    pub fn inner(self, key: &str) -> Self {
        match self {
            Self::Stored | Self::StoredList | Self::StoredMap => Self::Stored,
            Self::Published | Self::PublishedEntry => Self::PublishedEntry,
            Self::Typed(Type::List(element) | Type::Set(element) | Type::Map(element)) => {
                Self::Typed(element)
            }
            Self::Typed(Type::Object(fields)) => {
                fields.get(key).map_or(Self::Unchecked, Self::Typed)
            }
            Self::Untyped => Self::Untyped,
            Self::Typed(_) | Self::Count | Self::UntypedBoolean | Self::Unchecked => {
                Self::Unchecked
            }
        }
    }
}

/// Writes an item, given all the items of its name. `None` leaves it out.
pub trait ItemWriter<'a, 'i>:
    FnMut(&mut Writer<'a>, &'i Item, &[&'i Item]) -> Option<String>
{
}
impl<'a, 'i, F: FnMut(&mut Writer<'a>, &'i Item, &[&'i Item]) -> Option<String>> ItemWriter<'a, 'i>
    for F
{
}

impl<'a> Writer<'a> {
    /// Writes the items of `bodies` as one sequence, with every comment among them.
    pub fn items<'i>(
        &mut self,
        bodies: &[&'i Body],
        mut write: impl ItemWriter<'a, 'i>,
    ) -> Entries {
        let mut groups: HashMap<&str, Vec<&Item>> = HashMap::new();
        for item in bodies.iter().flat_map(|body| &body.items) {
            groups.entry(&item.key.name).or_default().push(item);
        }
        let mut entries = Entries::default();
        for body in bodies {
            let mut end = body.span.start;
            for item in &body.items {
                entries.push_gap(self.gap(end, item.key.span.start));
                end = item.value.span.end;
                self.at = item.key.span;
                let text = write(self, item, &groups[item.key.name.as_str()]);
                let stray = self.stray_comments(item.span());
                match text {
                    Some(text) if stray.is_empty() => entries.push(text),
                    Some(text) => entries.push(stray + &text),
                    None if stray.is_empty() => {}
                    None => entries.push(stray),
                }
            }
            entries.close(self.gap(end, body.span.end));
        }
        entries
    }

    /// The value of the items that share a name.
    pub fn argument(&mut self, items: &[&Item], want: Want) -> Code {
        let values: Vec<Cow<Value>> = items.iter().map(|item| item.unlabelled()).collect();
        if items.len() > 1 {
            self.changed(
                &rules::REPEATED_KEY,
                "0.11 merged what is set twice, and 0.12 rejects it",
            );
        }
        let code = self.value(&values.iter().map(Cow::as_ref).collect::<Vec<_>>(), want);
        if items.iter().any(|item| !item.assigned) {
            self.tally(
                &rules::BLOCK_OR_ARGUMENT,
                "blocks and arguments in each other's form",
            );
        }
        code
    }

    /// The value that `values`, given in turn to one name, add up to. Collections merge; a scalar replaces.
    pub fn value(&mut self, values: &[&Value], want: Want) -> Code {
        let is_collection = |value: &&&Value| matches!(value.kind, Kind::List(_) | Kind::Object(_));
        let values =
            &values[values.len() - values.iter().rev().take_while(is_collection).count().max(1)..];
        let elements = || values.iter().flat_map(|value| value.elements());
        let bodies: Option<Vec<&Body>> = elements().map(Value::as_object).collect();
        let are_objects = values.iter().all(|value| value.as_object().is_some());
        let is_repeated_block = matches!(want, Want::Unchecked | Want::Untyped) && values.len() > 1;
        match (values, bodies) {
            _ if are_objects
                && matches!(want, Want::PublishedEntry)
                && self.know.has_state(self.module) =>
            {
                self.changed(
                    &rules::NESTED_LIST,
                    "0.11 wrote a map inside this output as a list of one map",
                );
                self.list(values, want, false)
            }
            (_, Some(bodies))
                if want.is_map() || are_objects && !want.is_list() && !is_repeated_block =>
            {
                self.object(&bodies, want)
            }
            (
                [
                    Value {
                        kind: Kind::List(only),
                        ..
                    },
                ],
                _,
            ) if want.is_map() && only.len() == 1 => self.value(&[&only[0]], want),
            ([value], _) if !is_collection(&value) => {
                let code = self.scalar(value);
                match code.shape {
                    Shape::Scalar(_) if want.is_list() => self.list(values, want, false),
                    _ => self.deliver(code, value, want),
                }
            }
            _ => self.list(values, want, self.reading != Reading::Literal),
        }
    }

    /// A value that is written as no list or object, though it may be one.
    pub fn scalar(&mut self, value: &Value) -> Code {
        self.at = value.span;
        let written = value.span.of(&self.source.text);
        let code = match &value.kind {
            Kind::Text(text) => return self.string(text, value.span),
            Kind::Bool(truth) => return Code::flag(*truth),
            Kind::Int(number) => Code::int(*number),
            Kind::Float(number) => Code::float(*number),
            Kind::List(_) | Kind::Object(_) => return self.value(&[value], Want::Stored),
        };
        let mut code = code.taken_for(Old::Text);
        let digits = written.trim_start_matches('-');
        let is_decimal =
            digits.starts_with(|first| matches!(first, '1'..='9')) || digits.starts_with("0.");
        if is_decimal
            && written.len() < 16
            && !written.contains(['e', 'E'])
            && !written.ends_with('.')
        {
            code.text = written.to_owned();
        } else if code.text != written {
            self.changed(
                &rules::NUMBER_FORM,
                "0.12 reads numbers only in plain decimal",
            );
        }
        code
    }

    /// Converts the code of the scalar `value` for where it goes.
    pub fn deliver(&mut self, code: Code, value: &Value, want: Want) -> Code {
        self.at = value.span;
        match want {
            Want::Stored | Want::StoredList | Want::StoredMap => {
                self.stored(code, value.span.start)
            }
            // Bare booleans and numbers inside an output stayed what they are.
            Want::Published | Want::PublishedEntry if value.as_text().is_none() => code,
            Want::Published | Want::PublishedEntry => {
                self.published(code, matches!(want, Want::Published))
            }
            Want::UntypedBoolean if code.traits().held() == Traits::FLAG => code,
            Want::Untyped | Want::UntypedBoolean
                if code.traits().intersects(Traits::FLAG | Traits::BOOL) =>
            {
                self.as_string(code)
            }
            Want::Untyped | Want::UntypedBoolean => {
                self.require_all(&code.shape, Need::Text);
                code
            }
            Want::Count => self.as_number(code, Old::Int),
            Want::Typed(ty) => self.as_type(code, ty),
            Want::Unchecked => code,
        }
    }

    /// The elements of `values` as one list. If it `splices`, a list among them is replaced by its elements.
    fn list(&mut self, values: &[&Value], want: Want, splices: bool) -> Code {
        let (mut entries, mut codes) = (Entries::default(), Vec::new());
        for value in values {
            let inside = match value.kind {
                Kind::List(_) => Span::new(value.span.start + 1, value.span.end - 1),
                _ => value.span,
            };
            let mut end = inside.start;
            for element in value.elements() {
                entries.push_gap(self.gap(end, element.span.start));
                entries.push_gap(if values.len() > 1 { "\n" } else { "" }.to_owned());
                end = element.span.end;
                let code = self.element(element, want, splices);
                entries.push(code.text.clone());
                codes.push(code);
            }
            entries.push_gap(self.gap(end, inside.end));
        }
        entries.push_gap(if values.len() > 1 { "\n" } else { "" }.to_owned());
        let is_spliced =
            |code: &Code| splices && (code.shape.is_list() || code.shape.is_undecided());
        let elements = codes.iter().map(|code| match &code.shape {
            shape if splices && shape.is_list() => shape.element(),
            shape => shape.clone(),
        });
        let shape = Shape::list(Shape::join(elements).unifiable());
        if !codes.iter().any(is_spliced) {
            return Code::term(entries.list("[", "]"), shape);
        }
        self.tally(
            &rules::NESTED_LIST,
            "lists that 0.11 spliced into the brackets around them",
        );
        match codes.as_slice() {
            [only] if only.shape.is_list() && !entries.has_comments() => only.clone(),
            _ if !codes
                .iter()
                .any(|code| code.shape.is_list() && code.shape.element().is_list()) =>
            {
                Code::term(entries.list("flatten([", "])"), shape)
            }
            _ => {
                entries.map_texts(|position, text| match &codes[position].shape {
                    Shape::Set(_) => format!("tolist({text})"),
                    _ if is_spliced(&codes[position]) => text.to_owned(),
                    _ => format!("[{text}]"),
                });
                Code::term(entries.list("concat(", ")"), shape)
            }
        }
    }

    fn element(&mut self, element: &Value, list: Want, splices: bool) -> Code {
        let want = list.inner("");
        match &element.kind {
            Kind::List(_) => self.list(&[element], if splices { list } else { want }, false),
            Kind::Object(body) => self.object(&[body], want),
            _ => {
                let code = self.scalar(element);
                let may_be_list = splices && (code.shape.is_list() || code.shape.is_undecided());
                match code.shape {
                    Shape::Unknown(_) if may_be_list => code,
                    _ => self.deliver(code, element, if may_be_list { list } else { want }),
                }
            }
        }
    }

    /// The entries of `bodies` as those of one object, and its shape.
    pub fn object_entries(&mut self, bodies: &[&Body], want: Want) -> (Entries, Shape) {
        let (mut named, mut others) = (BTreeMap::new(), Vec::new());
        let entries = self.items(bodies, |writer, item, group| {
            std::ptr::eq(item, group[0]).then(|| {
                let key = writer.key(&item.key);
                let code = writer.argument(group, want.inner(&item.key.name));
                let written = key
                    .constant
                    .as_deref()
                    .map_or_else(|| key.as_key(), |name| object_key(name, item.key.quoted));
                if !item.key.quoted && written != item.key.name {
                    writer.at = item.key.span;
                    writer.changed(
                        &rules::KEY_FORM,
                        "0.12 reads this key as an expression unless it is quoted",
                    );
                }
                match key.constant {
                    Some(name) => drop(named.insert(name, code.shape)),
                    None => others.push(code.shape),
                }
                format!("{written} = {}", code.text)
            })
        });
        (entries, Shape::map(named, Shape::join(others)).unifiable())
    }

    fn object(&mut self, bodies: &[&Body], want: Want) -> Code {
        let (entries, shape) = self.object_entries(bodies, want);
        Code::term(entries.object(), shape)
    }

    /// A key, which 0.11 interpolates like any string.
    pub fn key(&mut self, key: &Key) -> Code {
        if self.reading == Reading::Literal || !key.name.contains('$') {
            return Code::string(&key.name);
        }
        let text = Text::at(key.span.start + 1, &key.name);
        let code = self.string(&text, Span::default());
        self.as_text(code)
    }
}
