//! 0.11's implicit conversions, written out where 0.12's would give another value or fail.

use super::code::{Code, bool_shape};
use super::origin::{Need, ValueSite};
use super::shape::{Old, Scalar, Shape, Traits, parse_bool};
use super::writer::Writer;
use crate::config::schema::Type;
use crate::propose::rules;
use crate::syntax::hcl1::parse_int;
use crate::syntax::hil::Operator;

/// The traits of a value that 0.12 spells in another way than 0.11.
const RESPELLED: Traits = Traits::FLAG.union(Traits::EXPONENT);

impl Writer<'_> {
    /// Tells the sources of a scalar what its use needs.
    pub fn require(&self, shape: &Shape, need: Need) {
        let Scalar {
            traits, origins, ..
        } = shape.to_scalar();
        let is_string = (traits - Traits::FLAG).is_surely(Traits::STRING);
        self.know.needs.record(
            &origins,
            if is_string {
                need.min(Need::Text)
            } else {
                need
            },
        );
    }

    /// The same for the scalars in a value of any kind.
    pub fn require_all(&self, shape: &Shape, need: Need) {
        match shape {
            Shape::List(_) | Shape::Set(_) | Shape::Map(_) => {
                self.require_all(&shape.element(), need)
            }
            Shape::Unknown(_) => {}
            _ => self.require(shape, need),
        }
    }

    /// A scalar that 0.12 converts to the text that 0.11 had.
    pub fn as_text(&mut self, code: Code) -> Code {
        let code = if code.old() == Old::Bool {
            self.as_exact_bool(code)
        } else {
            code
        };
        let traits = code.traits();
        if traits.is_surely(Traits::FLAG) {
            self.changed(
                &rules::BOOLEAN_AS_DIGIT,
                "0.11 turned a bare true or false into \"1\" or \"0\"",
            );
            return match &code.constant {
                Some(digit) => Code::string(digit),
                None => Code::conditional(
                    &code,
                    &Code::string("1"),
                    &Code::string("0"),
                    digit_shape(Traits::STRING),
                ),
            };
        }
        if traits.held() == Traits::NUMBER && traits.contains(Traits::EXPONENT) {
            self.changed(
                &rules::FLOAT_ARITHMETIC,
                "0.11 wrote a large or tiny float with an exponent",
            );
            return Code::call("format", [&Code::string("%g"), &code], Shape::text());
        }
        self.require(&code.shape, Need::Text);
        code.taken_for(Old::Text)
    }

    /// The very string that 0.11 had.
    pub fn as_string(&mut self, code: Code) -> Code {
        let code = self.as_text(code);
        let traits = code.traits();
        match &code.constant {
            _ if traits.is_surely(Traits::STRING) => code,
            Some(text) => Code::string(text),
            None => Code::call(
                "tostring",
                [&code],
                Shape::scalar(Old::Text, traits.now(Traits::STRING)),
            ),
        }
    }

    /// A scalar that 0.12 converts to the number that 0.11 had; `old` says whether a whole one.
    pub fn as_number(&mut self, code: Code, old: Old) -> Code {
        let Scalar {
            old: from, traits, ..
        } = code.scalar();
        if from == Old::Float && old == Old::Int {
            self.changed(
                &rules::INTEGER_DIVISION,
                "0.11 cut this float to a whole number",
            );
            return truncated(code);
        }
        let is_odd = old == Old::Int && traits.contains(Traits::ODD_NUMBER);
        if is_odd {
            self.changed(
                &rules::NUMBER_FORM,
                "0.11 read a leading 0 as octal and 0x as hexadecimal",
            );
        }
        let is_flag = traits.held() == Traits::FLAG;
        let may_be_flag = traits.contains(Traits::FLAG) && !is_flag;
        self.require(
            &code.shape,
            if may_be_flag {
                Need::Text
            } else {
                Need::Scalar
            },
        );
        match code.constant.as_deref().and_then(parse_int) {
            Some(number) if is_odd || is_flag => Code::int(number),
            _ if is_flag => {
                self.changed(&rules::BOOLEAN_AS_DIGIT, "0.11 counted a bare true or false as 1 or 0");
                Code::conditional(&code, &Code::int(1), &Code::int(0), digit_shape(Traits::NUMBER))
            }
            _ if is_odd => {
                let text = &code.text;
                let other = format!("substr({text}, 0, 1) == \"0\" ? parseint({text}, 8) : tonumber({text})");
                let text = format!(
                    "(substr({text}, 0, 2) == \"0x\" ? parseint(substr({text}, 2, -1), 16) : {other})"
                );
                Code::term(text, Shape::scalar(old, traits.now(Traits::NUMBER) - Traits::ODD_NUMBER))
            }
            _ => code,
        }
        .taken_for(old)
    }

    pub fn as_exact_number(&mut self, code: Code, old: Old) -> Code {
        let code = self.as_number(code, old);
        let traits = code.traits();
        match code.constant.as_deref().and_then(|text| text.parse().ok()) {
            _ if traits.is_surely(Traits::NUMBER) => code,
            Some(number) => Code::float(number).taken_for(old),
            None => Code::call(
                "tonumber",
                [&code],
                Shape::scalar(old, traits.now(Traits::NUMBER)),
            ),
        }
    }

    /// A scalar that 0.12 converts to the boolean that 0.11 had.
    pub fn as_bool(&mut self, code: Code) -> Code {
        let traits = code.traits();
        self.require(&code.shape, Need::Scalar);
        if !traits.intersects(Traits::NUMBER | Traits::ODD_BOOL) {
            return code;
        }
        self.changed(
            &rules::BOOLEAN_FORM,
            "0.11 took a number, or text such as \"True\", for a boolean",
        );
        match code.constant.as_deref().and_then(parse_bool) {
            Some(truth) => Code::bool(truth),
            None if traits.contains(Traits::ODD_BOOL) => Code::term(
                format!("contains([\"1\", \"t\", \"true\"], lower({}))", code.text),
                bool_shape(),
            ),
            None if traits.is_surely(Traits::NUMBER) => {
                Code::binary(Operator::Equal, &code, &Code::int(1), bool_shape())
            }
            None => Code::call(
                "tostring",
                [&code],
                Shape::scalar(Old::Text, traits.now(Traits::STRING)),
            ),
        }
    }

    pub fn as_exact_bool(&mut self, code: Code) -> Code {
        let code = self.as_bool(code);
        match code.constant.as_deref().and_then(parse_bool) {
            Some(truth) => Code::bool(truth),
            None if (Traits::BOOL | Traits::FLAG)
                .contains(code.traits() & (Traits::HELD | Traits::MAYBE_TEXT)) =>
            {
                code.with_shape(bool_shape())
            }
            None => Code::call("tobool", [&code], bool_shape()),
        }
    }

    /// A list that can be indexed, sliced and concatenated.
    pub fn as_list(&mut self, code: Code) -> Code {
        let Shape::Set(element) = &code.shape else {
            return code;
        };
        self.doubt(
            &rules::SET_ORDER,
            "this is a set, which 0.12 orders by value and 0.11 by a hash",
        );
        Code::call("tolist", [&code], Shape::List(element.clone()))
    }

    /// A value of any kind whose scalars are all strings, as they were in 0.11.
    pub fn as_strings(&mut self, code: Code) -> Code {
        if matches!(code.shape, Shape::Scalar(_)) {
            return self.as_string(code);
        }
        self.require_all(&code.shape, Need::String);
        let Some(text) = stringified(&code.text, &code.shape, 1) else {
            return code;
        };
        self.changed(
            &rules::STRING_VALUES,
            "0.11 held these numbers and booleans as strings",
        );
        Code::term(
            text,
            code.shape.with_traits(&|traits| traits.now(Traits::STRING)),
        )
    }

    /// The value of an argument that has this type in its provider's schema.
    pub fn as_type(&mut self, code: Code, ty: &Type) -> Code {
        match ty {
            Type::String => self.as_text(code),
            // A variable that feeds a number is given numbers too, so its boolean changes where it is set.
            Type::Number if code.traits().held() == Traits::FLAG && code.constant.is_none() => {
                self.require(&code.shape, Need::Text);
                code
            }
            Type::Number if code.traits().contains(Traits::INEXACT) => {
                self.as_number(code, Old::Float)
            }
            Type::Number => self.as_number(code, Old::Int),
            Type::Bool if code.traits().contains(Traits::EMPTY) => {
                self.changed(&rules::BOOLEAN_FORM, "0.11 took the empty string for false");
                match code.constant {
                    Some(_) => Code::bool(false),
                    None => self.as_bool(Code::call(
                        "coalesce",
                        [&code, &Code::string("false")],
                        code.shape.clone(),
                    )),
                }
            }
            Type::Bool => self.as_bool(code),
            _ => {
                self.require_type(&code.shape, ty);
                code
            }
        }
    }

    pub fn require_type(&self, shape: &Shape, ty: &Type) {
        match ty {
            Type::List(element) | Type::Set(element) | Type::Map(element) => {
                self.require_type(&shape.element(), element)
            }
            Type::Object(fields) => fields
                .iter()
                .for_each(|(name, ty)| self.require_type(&shape.field(Some(name)), ty)),
            Type::String | Type::Number => self.require(shape, Need::Text),
            Type::Bool => self.require(shape, Need::Scalar),
            Type::Dynamic | Type::Tuple(_) => {}
        }
    }

    /// A value that is kept for later use, written at `offset`. It is converted here if some use needs that.
    pub fn stored(&mut self, code: Code, offset: usize) -> Code {
        let Shape::Scalar(scalar) = &code.shape else {
            return code;
        };
        let origin = ValueSite(self.file_id, offset);
        match self.know.needs.of(origin) {
            _ if scalar.traits.is_surely(Traits::STRING) => code,
            Some(Need::String) => {
                self.changed(
                    &rules::STRING_VALUES,
                    "0.11 held this value as a string, and a use depends on that",
                );
                self.as_string(code)
            }
            Some(Need::Text) if scalar.traits.intersects(RESPELLED) => self.as_text(code),
            _ => {
                // What `as_text` can convert here need not be converted further back.
                let is_pure =
                    scalar.traits.is_surely(Traits::FLAG) || scalar.traits.held() == Traits::NUMBER;
                let inherited = (!is_pure && scalar.traits.intersects(RESPELLED))
                    .then(|| scalar.origins.clone());
                let least = if scalar.traits.intersects(RESPELLED) {
                    Need::Text
                } else {
                    Need::String
                };
                let shape = Shape::Scalar(Scalar {
                    origins: inherited.unwrap_or_default().with(origin, least),
                    ..*scalar
                });
                code.with_shape(shape)
            }
        }
    }
}

fn digit_shape(held: Traits) -> Shape {
    Shape::scalar(Old::Text, held)
}

/// Cuts a number towards zero.
pub fn truncated(code: Code) -> Code {
    let traits = code.traits().now(Traits::NUMBER) - Traits::INEXACT - Traits::EXPONENT;
    let shape = Shape::scalar(Old::Int, traits);
    match code
        .constant
        .as_deref()
        .and_then(|text| text.parse::<f64>().ok())
    {
        Some(number) => Code::int(number as i64),
        None if !traits.contains(Traits::ANY_SIGN) => Code::call("floor", [&code], shape),
        None => Code::term(
            format!("parseint(split(\".\", {})[0], 10)", code.text),
            shape,
        ),
    }
}

/// An expression that turns the scalars in `text` into strings, if some are known not to be.
fn stringified(text: &str, shape: &Shape, depth: usize) -> Option<String> {
    let suffix = if depth > 1 {
        depth.to_string()
    } else {
        String::new()
    };
    let (key, value) = (format!("key{suffix}"), format!("value{suffix}"));
    let inner = || stringified(&value, &shape.element(), depth + 1);
    match shape {
        Shape::Scalar(scalar)
            if scalar
                .traits
                .intersects(Traits::NUMBER | Traits::BOOL | Traits::UNSEEN) =>
        {
            Some(format!("tostring({text})"))
        }
        Shape::List(_) | Shape::Set(_) => Some(format!("[for {value} in {text} : {}]", inner()?)),
        Shape::Map(_) => Some(format!(
            "{{ for {key}, {value} in {text} : {key} => {} }}",
            inner()?
        )),
        _ => None,
    }
}
