//! Every function of 0.11.

use std::collections::BTreeMap;

use super::code::{Code, bool_shape, object_key};
use super::entries::Entries;
use super::origin::Need;
use super::shape::{Old, Shape, Traits};
use super::writer::Writer;
use crate::propose::{Resolution, rules};
use crate::syntax::Span;
use crate::syntax::hcl1::Text;
use crate::syntax::hil::{Expr, ExprKind, Operator, Part};

/// What 0.11 converts an argument to.
#[derive(Clone, Copy)]
enum Takes {
    Text,
    Int,
    Float,
    /// Text that 0.12 compares without converting it.
    String,
    /// A list in which order matters.
    List,
    /// A list of scalars, in order.
    Flat,
    /// A list whose scalars become text, in order.
    Texts,
    /// Lists whose scalars become text, in any order.
    TextLists,
    /// A list whose scalars 0.12 compares without converting them.
    Haystack,
    /// A value whose scalars 0.12 prints with their types.
    Strings,
    Any,
}

/// The parameters of a function; the last stands for all that follow.
fn parameters(name: &str) -> Option<&'static [Takes]> {
    use Takes::*;
    Some(match name {
        "base64decode" | "base64encode" | "base64gzip" | "base64sha256" | "base64sha512"
        | "basename" | "bcrypt" | "chomp" | "cidrnetmask" | "coalesce" | "dirname" | "file"
        | "filebase64sha256" | "filebase64sha512" | "filemd5" | "filesha1" | "filesha256"
        | "filesha512" | "lower" | "md5" | "pathexpand" | "replace" | "rsadecrypt" | "sha1"
        | "sha256" | "sha512" | "split" | "timeadd" | "timestamp" | "title" | "trimspace"
        | "upper" | "urlencode" | "uuid" => &[Text],
        "abs" | "ceil" | "floor" | "log" | "max" | "min" | "pow" => &[Float],
        "cidrhost" | "cidrsubnet" | "substr" => &[Text, Int],
        "signum" => &[Int],
        "indent" => &[Int, Text],
        "chunklist" | "slice" => &[List, Int],
        "coalescelist" | "concat" => &[List],
        "compact" | "distinct" => &[Texts],
        "sort" => &[TextLists],
        "transpose" => &[TextLists],
        "contains" | "index" => &[Haystack, String],
        "element" => &[Flat, Text],
        "join" => &[Text, Texts],
        "jsonencode" => &[Strings],
        "lookup" => &[Any, Text, Any],
        "matchkeys" => &[List, Texts],
        "zipmap" => &[Texts, List],
        "flatten" | "format" | "formatlist" | "keys" | "length" | "list" | "map" | "merge"
        | "values" => &[Any],
        _ => return None,
    })
}

/// A call's arguments, with whether a line break stands before each and before the closing parenthesis.
pub struct Arguments {
    pub codes: Vec<Code>,
    breaks: Vec<bool>,
}

impl Arguments {
    fn entries(&self, texts: impl Iterator<Item = (usize, String)>) -> Entries {
        let gap = |position: usize| if self.breaks[position] { "\n" } else { "" }.to_owned();
        let mut entries = Entries::default();
        for (position, text) in texts {
            entries.push_gap(gap(position));
            entries.push(text);
        }
        entries.push_gap(gap(self.codes.len()));
        entries
    }

    fn plain(&self) -> Entries {
        self.entries(self.codes.iter().map(|code| code.text.clone()).enumerate())
    }

    pub fn call(&self, name: &str, shape: Shape) -> Code {
        Code::term(self.plain().list(&format!("{name}("), ")"), shape)
    }

    fn shape(&self, position: usize) -> Shape {
        self.codes
            .get(position)
            .map_or_else(Shape::unknown, |code| code.shape.clone())
    }

    fn shapes(&self) -> impl Iterator<Item = Shape> {
        self.codes.iter().map(|code| code.shape.clone())
    }

    fn traits(&self) -> Traits {
        self.shapes().fold(Traits::empty(), |traits, shape| {
            traits | shape.flattened().to_scalar().traits
        })
    }
}

impl Writer<'_> {
    pub fn call(&mut self, text: &Text, call: &Expr, name: &str, arguments: &[Expr]) -> Code {
        // 0.12's `file` reads only UTF-8, and normalises it.
        if let [
            Expr {
                kind: ExprKind::Call(inner, path),
                ..
            },
        ] = arguments
            && inner == "file"
            && matches!(
                name,
                "base64encode"
                    | "base64sha256"
                    | "base64sha512"
                    | "md5"
                    | "sha1"
                    | "sha256"
                    | "sha512"
            )
        {
            self.changed(&rules::FILE_HASH, "0.12's file() cannot read a binary file");
            let codes = self.arguments(text, &arguments[0], "file", path);
            return codes.call(
                &format!("file{}", name.trim_end_matches("encode")),
                Shape::text(),
            );
        }
        if parameters(name).is_none() {
            self.report(
                &rules::UNSUPPORTED,
                Resolution::Manual,
                format!("0.11 has no function {name}"),
                "Correct the call.",
            );
        }
        let mut codes = self.arguments(text, call, name, arguments);
        let offsets: Vec<usize> = arguments
            .iter()
            .map(|argument| text.in_file(argument.span).start)
            .collect();
        match name {
            "list" => self.list_call(codes, &offsets),
            "map" => self.map_call(codes, &offsets),
            "format" | "formatlist" => self.format_call(name, codes),
            "coalesce" | "coalescelist" => self.coalesce(name, codes, arguments),
            "substr" => self.substr(codes),
            "length" => self.length(codes),
            "values" | "sort" => {
                self.require(&codes.shape(0).element(), Need::Scalar);
                codes.call(name, result(name, &codes))
            }
            "lookup" => {
                let key = codes.codes.get(1).and_then(|key| key.constant.as_deref());
                let found = codes.shape(0).field(key);
                self.require(&found, Need::Scalar);
                let found =
                    (!matches!(found, Shape::Nothing)).then(|| Shape::Scalar(found.to_scalar()));
                if let Some(default) = codes.codes.pop_if(|_| offsets.len() == 3) {
                    codes.codes.push(self.stored(default.printed(), offsets[2]));
                }
                let shape = Shape::join(found.into_iter().chain(codes.shapes().skip(2)));
                codes.call(name, Shape::Scalar(shape.to_scalar()))
            }
            _ => codes.call(name, result(name, &codes)),
        }
    }

    fn arguments(&mut self, text: &Text, call: &Expr, name: &str, arguments: &[Expr]) -> Arguments {
        let takes = parameters(name).unwrap_or(&[Takes::Any]);
        // A path that is only opened may be relative, unless a function takes it apart.
        let opens =
            name.starts_with("file") || self.opens_file && matches!(name, "format" | "pathexpand");
        let outer = std::mem::replace(&mut self.opens_file, opens);
        let codes = arguments.iter().enumerate().map(|(position, argument)| {
            let code = self.expression(text, argument);
            self.argument_of(code, takes[position.min(takes.len() - 1)])
        });
        let codes = codes.collect();
        self.opens_file = outer;
        let ends = [call.span.start]
            .into_iter()
            .chain(arguments.iter().map(|argument| argument.span.end));
        let starts = arguments
            .iter()
            .map(|argument| argument.span.start)
            .chain([call.span.end]);
        let has_break =
            |(end, start)| !self.one_line && Span::new(end, start).of(&text.value).contains('\n');
        Arguments {
            codes,
            breaks: ends.zip(starts).map(has_break).collect(),
        }
    }

    fn argument_of(&mut self, code: Code, takes: Takes) -> Code {
        match takes {
            Takes::Text => self.as_text(code),
            Takes::String => self.as_string(code),
            Takes::Int => self.as_number(code, Old::Int),
            Takes::Float => self.as_number(code, Old::Float),
            Takes::List => self.as_list(code),
            Takes::Flat => {
                self.require(&code.shape.element(), Need::Scalar);
                self.as_list(code)
            }
            Takes::Texts => {
                self.require(&code.shape.element(), Need::Text);
                self.as_list(code)
            }
            Takes::TextLists => {
                self.require_all(&code.shape, Need::Text);
                code
            }
            Takes::Haystack => {
                self.require(&code.shape.element(), Need::Scalar);
                let list = self.as_list(code);
                self.as_strings(list)
            }
            Takes::Strings => self.as_strings(code),
            Takes::Any => code,
        }
    }

    fn list_call(&mut self, mut arguments: Arguments, offsets: &[usize]) -> Code {
        self.tally(&rules::COLLECTION_FUNCTIONS, "calls of list() and map()");
        let codes = std::mem::take(&mut arguments.codes)
            .into_iter()
            .zip(offsets);
        arguments.codes = codes
            .map(|(code, &offset)| self.stored(code, offset))
            .collect();
        Code::term(
            arguments.plain().list("[", "]"),
            Shape::list(Shape::join(arguments.shapes()).unifiable()),
        )
    }

    fn map_call(&mut self, arguments: Arguments, offsets: &[usize]) -> Code {
        self.tally(&rules::COLLECTION_FUNCTIONS, "calls of list() and map()");
        if !arguments.codes.len().is_multiple_of(2) {
            return arguments.call("map", Shape::unknown());
        }
        let (mut named, mut others, mut texts) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (pair, position) in arguments.codes.chunks_exact(2).zip((0..).step_by(2)) {
            let (key, value) = (self.as_text(pair[0].clone()), pair[1].clone());
            // `map` stores its values as HCL does: a boolean becomes a digit.
            let value = match (&value.shape, value.old(), value.constant.as_deref()) {
                (_, Old::Bool, Some(truth)) => Code::flag(truth == "true"),
                (_, Old::Bool, None) => self
                    .as_exact_bool(value)
                    .with_shape(Shape::scalar(Old::Text, Traits::FLAG)),
                (shape, Old::Int | Old::Float, _) => {
                    let shape = shape.with_traits(&|traits| traits - Traits::EXPONENT);
                    value.with_shape(shape).taken_for(Old::Text)
                }
                _ => value,
            };
            let value = self.stored(value, offsets[position + 1]);
            let written = key
                .constant
                .as_deref()
                .map_or_else(|| key.as_key(), |name| object_key(name, false));
            texts.push((position, format!("{written} = {}", value.text)));
            match key.constant {
                Some(name) => drop(named.insert(name, value.shape)),
                None => others.push(value.shape),
            }
        }
        Code::term(
            arguments.entries(texts.into_iter()).object(),
            Shape::map(named, Shape::join(others)).unifiable(),
        )
    }

    /// Where all arguments are empty, 0.11 gives the empty value and 0.12 fails.
    fn coalesce(&mut self, name: &str, mut arguments: Arguments, written: &[Expr]) -> Code {
        let mut shape = Shape::join(arguments.shapes());
        let empty = if name == "coalesce" {
            Code::string("")
        } else {
            Code::term("[]", Shape::Nothing)
        };
        if name == "coalesce" {
            if arguments.traits().contains(Traits::NUMBER | Traits::BOOL) {
                arguments.codes = std::mem::take(&mut arguments.codes)
                    .into_iter()
                    .map(|c| self.as_string(c))
                    .collect();
            }
            shape = Shape::scalar(
                Old::Text,
                (arguments.traits() - Traits::FLAG - Traits::EXPONENT) | Traits::STRING,
            );
        }
        let call = arguments.call(name, shape.clone());
        if written.iter().any(is_never_empty) {
            return call;
        }
        self.changed(
            &rules::EMPTY_COALESCE,
            "0.12 fails where all arguments are empty",
        );
        Code::call("try", [&call, &empty], shape)
    }

    fn substr(&mut self, arguments: Arguments) -> Code {
        let call = arguments.call("substr", result("substr", &arguments));
        let [subject, _, length] = arguments.codes.as_slice() else {
            return call;
        };
        if subject.traits().contains(Traits::NON_ASCII) {
            self.doubt(
                &rules::BYTES_AND_CHARACTERS,
                "0.11's substr counts bytes, and 0.12's characters",
            );
        }
        if length
            .constant
            .as_deref()
            .is_some_and(|length| length.parse() != Ok(0))
        {
            return call;
        }
        self.changed(
            &rules::SUBSTR_ZERO,
            "0.12 takes a length of 0 for the whole rest",
        );
        if length.constant.is_some() {
            return Code::string("");
        }
        let length = self.as_exact_number(length.clone(), Old::Int);
        let is_zero = Code::binary(Operator::Equal, &length, &Code::int(0), bool_shape());
        Code::conditional(&is_zero, &Code::string(""), &call, call.shape.clone())
    }

    fn length(&mut self, mut arguments: Arguments) -> Code {
        if let Some(subject) = arguments
            .codes
            .pop_if(|subject| matches!(subject.shape, Shape::Scalar(_)))
        {
            // 0.12 measures no number, but text that is measured is not given as one.
            let is_text = subject.traits().held() == Traits::STRING;
            let mut subject = if is_text {
                self.as_text(subject)
            } else {
                self.as_string(subject)
            };
            if subject.traits().contains(Traits::NON_ASCII) {
                self.changed(
                    &rules::BYTES_AND_CHARACTERS,
                    "0.11's length counts bytes, and 0.12's characters",
                );
                subject = Code::term(
                    format!("replace(urlencode({}), \"/%../\", \".\")", subject.text),
                    Shape::text(),
                );
            }
            arguments.codes.push(subject);
        }
        arguments.call("length", Shape::scalar(Old::Int, Traits::NUMBER))
    }
}

fn result(name: &str, arguments: &Arguments) -> Shape {
    let (first, traits) = (arguments.shape(0), arguments.traits());
    // Text made from other text may have its oddities.
    let odd = Traits::NON_ASCII | Traits::ODD_NUMBER | Traits::ODD_BOOL;
    let text = Shape::scalar(Old::Text, Traits::ANY_TEXT | (traits & odd));
    let number = Traits::NUMBER | (traits & (Traits::UNBOUNDED | Traits::NEGATIVE));
    let float = |traits: Traits| {
        Shape::scalar(
            Old::Float,
            if traits.contains(Traits::ANY_SIZE) {
                traits | Traits::EXPONENT
            } else {
                traits
            },
        )
    };
    match name {
        "abs" | "max"
            if name == "abs"
                || arguments
                    .codes
                    .iter()
                    .any(|code| !code.traits().contains(Traits::ANY_SIGN)) =>
        {
            float((number - Traits::ANY_SIGN - Traits::NEGATIVE) | (traits & Traits::INEXACT))
        }
        "max" | "min" => float(number | (traits & Traits::INEXACT)),
        "log" | "pow" => float(number | Traits::UNBOUNDED | Traits::INEXACT),
        "ceil" | "floor" | "signum" => Shape::scalar(Old::Int, number),
        "index" => Shape::scalar(Old::Int, Traits::NUMBER),
        "contains" => bool_shape(),
        "element" => Shape::Scalar(first.element().to_scalar()),
        "compact" | "sort" | "split" | "keys" => Shape::list(text),
        "distinct" => Shape::list(Shape::Scalar(first.element().to_scalar()).unifiable()),
        "values" | "slice" | "matchkeys" => Shape::list(first.element().unifiable()),
        "chunklist" => Shape::list(Shape::list(first.element().unifiable())),
        "concat" => {
            Shape::list(Shape::join(arguments.shapes().map(|list| list.element())).unifiable())
        }
        "flatten" => Shape::list(first.flattened()),
        "merge" => Shape::join(
            arguments
                .shapes()
                .chain([Shape::map(BTreeMap::new(), Shape::Nothing)]),
        ),
        "zipmap" => Shape::map(BTreeMap::new(), arguments.shape(1).element()),
        "transpose" => Shape::map(BTreeMap::new(), Shape::list(text)),
        _ if parameters(name).is_none() => Shape::unknown(),
        _ => text,
    }
}

fn is_never_empty(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Quoted(template) => template.parts.iter().any(|part| match part {
            Part::Literal(_) => true,
            Part::Interpolation(inner) => is_never_empty(inner),
        }),
        ExprKind::Call(name, arguments) => match name.as_str() {
            "list" => !arguments.is_empty(),
            "concat" | "coalesce" | "coalescelist" => arguments.iter().any(is_never_empty),
            _ => {
                matches!(
                    name.as_str(),
                    "split" | "length" | "cidrhost" | "cidrsubnet" | "uuid" | "timestamp"
                )
            }
        },
        ExprKind::Conditional(parts) => parts[1..].iter().all(is_never_empty),
        ExprKind::Parenthesized(inner) => is_never_empty(inner),
        ExprKind::Name(name) => {
            name == "count.index" || name.starts_with("path.") || name.starts_with("terraform.")
        }
        ExprKind::Index(..) => false,
        _ => true,
    }
}
