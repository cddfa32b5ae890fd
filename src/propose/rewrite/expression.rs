//! Operators and conditionals.

use super::code::{Code, bool_shape};
use super::convert::truncated;
use super::origin::Need;
use super::shape::{Old, Shape, Traits};
use super::writer::Writer;
use crate::propose::{Resolution, rules};
use crate::syntax::hcl1::Text;
use crate::syntax::hil::{Expr, ExprKind, Operator};

/// Operands up to this long may be written twice.
const REPEATABLE: usize = 60;
/// A rewritten expression may have this many bytes, and `MOST_GROWTH` more for each that it had.
const ALLOWED_BYTES: usize = 4096;
const MOST_GROWTH: usize = 20;

impl Writer<'_> {
    /// Rewrites `expr`, which stands in the string `text`.
    pub fn expression(&mut self, text: &Text, expr: &Expr) -> Code {
        let outer = std::mem::replace(&mut self.at, text.in_file(expr.span));
        let code = match &expr.kind {
            ExprKind::Bool(truth) => Code::bool(*truth),
            ExprKind::Int(number) => Code::int(*number),
            ExprKind::Float(number) => float_literal(*number, expr.span.of(&text.value)),
            ExprKind::Quoted(template) => self.template(text, template),
            ExprKind::Name(name) => self.reference(name, None),
            ExprKind::Index(name, key) => {
                let key = self.expression(text, key);
                self.reference(name.span.of(&text.value), Some(key))
            }
            ExprKind::Call(name, arguments) => self.call(text, expr, name, arguments),
            ExprKind::Negate(inner) => match inner.kind {
                ExprKind::Int(number) => Code::int(-number),
                ExprKind::Float(number) => float_literal(0.0 - number, ""),
                // 0.12 has a negative zero, which a subtraction never yields.
                _ => {
                    let inner = self.expression(text, inner);
                    self.arithmetic(Operator::Subtract, Code::int(0), inner)
                        .grouped()
                }
            },
            ExprKind::Not(inner) => {
                let inner = self.expression(text, inner);
                self.as_bool(inner).not(self.know.inputs.target)
            }
            ExprKind::Binary(operator, left, right) => {
                let (left, right) = (self.operand(text, left), self.operand(text, right));
                self.binary(*operator, left, right)
            }
            ExprKind::Conditional(parts) => {
                let [condition, yes, no] = parts.each_ref().map(|part| self.operand(text, part));
                self.conditional(condition, [(yes, &parts[1]), (no, &parts[2])], text)
            }
            ExprKind::Parenthesized(inner) => self.expression(text, inner),
        };
        let code = self.within_limit(code, expr);
        self.at = outer;
        code
    }

    /// Some rewrites write an operand twice, so nested ones can double the text at each level.
    fn within_limit(&mut self, code: Code, written: &Expr) -> Code {
        if code.text.len() <= ALLOWED_BYTES + MOST_GROWTH * (written.span.end - written.span.start)
        {
            return code;
        }
        let message = format!("this expression would grow over {MOST_GROWTH} times as long");
        self.report(
            &rules::TOO_LARGE,
            Resolution::Manual,
            message,
            "Move its inner parts to local values.",
        );
        Code::term("null", code.shape)
    }

    /// An operand, with the parentheses that its author gave it.
    fn operand(&mut self, text: &Text, expr: &Expr) -> Code {
        let code = self.expression(text, expr);
        if matches!(expr.kind, ExprKind::Parenthesized(_)) {
            code.grouped()
        } else {
            code
        }
    }

    fn binary(&mut self, operator: Operator, left: Code, right: Code) -> Code {
        let (left, right) = match operator {
            Operator::Or | Operator::And => (self.as_bool(left), self.as_bool(right)),
            Operator::Equal | Operator::NotEqual => return self.equality(operator, left, right),
            Operator::AtMost | Operator::AtLeast | Operator::Less | Operator::Greater => {
                let (_, left, right) = self.numbers(left, right);
                (left, right)
            }
            _ => return self.arithmetic(operator, left, right),
        };
        Code::binary(operator, &left, &right, bool_shape())
    }

    /// Two operands as whole numbers, or as floats if one is.
    fn numbers(&mut self, left: Code, right: Code) -> (Old, Code, Code) {
        let old = if left.old() == Old::Float || right.old() == Old::Float {
            Old::Float
        } else {
            Old::Int
        };
        let (left, right) = (self.as_number(left, old), self.as_number(right, old));
        if old == Old::Float {
            (old, self.rounded(left), self.rounded(right))
        } else {
            (old, left, right)
        }
    }

    /// A number with the 64 bits that 0.11 gave it. 0.12 reckons with 512, but not in `pow`.
    fn rounded(&mut self, code: Code) -> Code {
        let traits = code.traits();
        if !traits.contains(Traits::INEXACT) || code.text.starts_with("pow(") && code.is_term() {
            return code;
        }
        self.changed(
            &rules::FLOAT_ARITHMETIC,
            "0.11 rounded this number to 64 bits",
        );
        Code::call(
            "pow",
            [&code, &Code::int(1)],
            Shape::scalar(Old::Float, traits.now(Traits::NUMBER)),
        )
    }

    fn arithmetic(&mut self, operator: Operator, left: Code, right: Code) -> Code {
        let (old, left, right) = self.numbers(left, right);
        let inherited = Traits::UNBOUNDED | Traits::NEGATIVE | Traits::INEXACT;
        let mut traits = (left.traits() | right.traits()) & inherited | Traits::NUMBER;
        let divisor = right
            .constant
            .as_deref()
            .and_then(|text| text.parse::<f64>().ok());
        match (operator, old) {
            (Operator::Subtract, _) => traits |= Traits::ANY_SIGN | Traits::NEGATIVE,
            (Operator::Divide, Old::Float)
                if divisor.is_none_or(|by| by.abs().log2().fract() != 0.0) =>
            {
                traits |= Traits::INEXACT;
            }
            _ => {}
        }
        traits.set(
            Traits::EXPONENT,
            old == Old::Float && traits.intersects(Traits::ANY_SIZE | Traits::INEXACT),
        );
        let shape = Shape::scalar(old, traits);
        let mut code = Code::binary(operator, &left, &right, shape.clone());
        if (operator, old) == (Operator::Divide, Old::Int) {
            self.changed(
                &rules::INTEGER_DIVISION,
                "0.11 divides whole numbers without a fraction",
            );
            if !traits.contains(Traits::ANY_SIGN)
                || left.text.len().max(right.text.len()) > REPEATABLE
            {
                return truncated(code);
            }
            let remainder = Code::binary(Operator::Remainder, &left, &right, shape.clone());
            let multiple = Code::binary(Operator::Subtract, &left, &remainder, shape.clone());
            code = Code::binary(operator, &multiple, &right, shape.clone());
        }
        let negative_zero = match operator {
            Operator::Multiply => traits.contains(Traits::NEGATIVE),
            Operator::Divide => right.traits().contains(Traits::NEGATIVE),
            _ => false,
        };
        match old {
            Old::Float => self.rounded(code),
            _ if negative_zero => {
                self.changed(
                    &rules::NUMBER_FORM,
                    "0.12 would write a zero result as \"-0\"",
                );
                Code::binary(Operator::Add, &code, &Code::int(0), shape)
            }
            _ => code,
        }
    }

    /// 0.11 converts the right side to the type of the left. In 0.12 values of two types are never equal.
    fn equality(&mut self, operator: Operator, left: Code, right: Code) -> Code {
        let as_written = Code::binary(operator, &left, &right, bool_shape());
        let code = match left.old() {
            Old::Text => self.text_equality(operator, left, right),
            Old::Bool => Code::binary(
                operator,
                &self.as_exact_bool(left),
                &self.as_exact_bool(right),
                bool_shape(),
            ),
            old => {
                let (mut left, mut right) = (
                    self.as_exact_number(left, old),
                    self.as_exact_number(right, old),
                );
                if old == Old::Float {
                    (left, right) = (self.rounded(left), self.rounded(right));
                }
                Code::binary(operator, &left, &right, bool_shape())
            }
        };
        if code.text != as_written.text {
            self.changed(
                &rules::EQUALITY_TYPES,
                "0.11 converted both sides to one type before comparing them",
            );
        }
        code
    }

    fn text_equality(&mut self, operator: Operator, left: Code, right: Code) -> Code {
        let compare = |left: &Code, right: &Code| Code::binary(operator, left, right, bool_shape());
        for (value, literal) in [(&left, &right), (&right, &left)] {
            let Some(text) = literal
                .constant
                .as_deref()
                .filter(|_| value.constant.is_none())
            else {
                continue;
            };
            let traits = value.traits();
            let is_number = text
                .parse::<f64>()
                .is_ok_and(|number| number.to_string() == text);
            if traits.is_surely(Traits::FLAG) && matches!(text, "1" | "0") {
                let is_plain = (text == "1") == (operator == Operator::Equal);
                return if is_plain {
                    value.clone().with_shape(bool_shape())
                } else {
                    value.not(self.know.inputs.target)
                };
            }
            if traits.held() == Traits::FLAG && !is_number {
                if matches!(text, "true" | "false") && !traits.contains(Traits::USUALLY_TEXT) {
                    self.doubt(
                        &rules::BOOLEAN_COMPARED_AS_TEXT,
                        "a bare true or false never equalled this text",
                    );
                }
                return compare(value, &Code::string(text));
            }
            let confusable = match text {
                "true" | "false" => Traits::BOOL | Traits::MAYBE_BOOL,
                _ if is_number => Traits::NUMBER | Traits::MAYBE_NUMBER,
                _ => Traits::empty(),
            };
            if !traits.intersects(confusable | Traits::FLAG | Traits::EXPONENT) {
                self.require(&value.shape, Need::Scalar);
                let literal = self.as_string(literal.clone());
                return if left.constant.is_some() {
                    compare(&literal, value)
                } else {
                    compare(value, &literal)
                };
            }
            if !confusable.is_empty()
                && traits.is_surely(confusable.held())
                && literal.traits().is_surely(confusable.held())
            {
                return compare(&left, &right);
            }
        }
        compare(&self.as_string(left), &self.as_string(right))
    }

    /// Where the branches differ in type, 0.11 converts the one that is text, or else the second.
    fn conditional(&mut self, condition: Code, branches: [(Code, &Expr); 2], text: &Text) -> Code {
        let condition = self.as_bool(condition);
        let old = branches
            .iter()
            .map(|(code, _)| code.old())
            .find(|old| *old != Old::Text)
            .unwrap_or(Old::Text);
        let [mut yes, mut no] = branches.map(|(code, expr)| match old {
            Old::Text => {
                self.require(&code.shape, Need::Scalar);
                self.stored(code.taken_for(Old::Text), text.in_file(expr.span).start)
            }
            Old::Bool => self.as_exact_bool(code),
            Old::Float => self.as_exact_number(code, old),
            Old::Int if code.constant.is_some() => self.as_exact_number(code, old),
            Old::Int => self.as_number(code, old),
        });
        // 0.12 finds no common type for a number and a boolean.
        let traits = yes.traits() | no.traits();
        if traits.contains(Traits::NUMBER) && traits.intersects(Traits::BOOL | Traits::FLAG) {
            (yes, no) = (self.as_string(yes), self.as_string(no));
        }
        let mut shape = Shape::join([yes.shape.clone(), no.shape.clone()]);
        if traits.contains(Traits::MAYBE_TEXT) {
            shape = shape.unifiable();
        }
        // Any other string may have no type yet while 0.12 validates.
        if yes.pieces.is_some() || no.pieces.is_some() {
            shape = shape.with_traits(&Traits::stringed);
        }
        Code::conditional(&condition, &yes, &no, shape).taken_for(old)
    }
}

/// A float, as its author wrote it where that is known.
fn float_literal(number: f64, written: &str) -> Code {
    let mut code = Code::float(number);
    if number.abs() >= 1e6 || number != 0.0 && number.abs() < 1e-4 {
        code = Code::term(
            code.text,
            code.shape.with_traits(&|traits| traits | Traits::EXPONENT),
        );
    }
    if written.starts_with(|first| first != '0') || written.starts_with("0.") {
        code.text = written.to_owned();
    }
    code
}
