//! `format` and `formatlist`. Go's verbs garble an argument of another type, where 0.12's convert it.

use std::sync::LazyLock;

use regex::Regex;

use super::code::Code;
use super::functions::Arguments;
use super::origin::Need;
use super::shape::{Old, Shape, Traits};
use super::writer::Writer;
use crate::propose::rules;

/// Flags, width and precision; the argument's number; the verb.
static VERB: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)%([-+# 0]*\d*(?:\.\d*)?)(?:\[(\d+)\])?(.?)").expect("the pattern is valid")
});

/// How 0.12 can print what a verb printed in 0.11.
enum Printing {
    Same,
    /// As Go's complaint, such as `%!d(string=9090)`, with this type name and verb.
    Complaint(&'static str, char),
    /// As the character that has the number for its code.
    Character,
    Unmatched,
}

fn printing(verb: char, old: Old) -> Printing {
    match (old, verb) {
        (_, 'v')
        | (Old::Text, 's' | 'q')
        | (Old::Int, 'd' | 'b' | 'o' | 'x' | 'X')
        | (Old::Float, 'e' | 'E' | 'f' | 'g' | 'G')
        | (Old::Bool, 't') => Printing::Same,
        (Old::Int, 'c' | 'q') => Printing::Character,
        (_, 'T' | '*') | (Old::Text, 'x' | 'X') | (Old::Int, 'U') | (Old::Float, 'b' | 'F') => {
            Printing::Unmatched
        }
        (Old::Text, _) => Printing::Complaint("string", 's'),
        (Old::Int, _) => Printing::Complaint("int", 'd'),
        (Old::Float, _) => Printing::Complaint("float64", 'g'),
        (Old::Bool, _) => Printing::Complaint("bool", 't'),
    }
}

impl Writer<'_> {
    pub fn format_call(&mut self, name: &str, mut arguments: Arguments) -> Code {
        let is_list = name == "formatlist";
        let olds: Vec<Old> = arguments.codes.iter().map(Code::old).collect();
        let mut traits = Traits::ANY_TEXT;
        for code in &mut arguments.codes {
            traits |= code.shape.flattened().to_scalar().traits & Traits::NON_ASCII;
            *code = match (&code.shape, code.old()) {
                (Shape::List(_) | Shape::Set(_) | Shape::Map(_), _) if !is_list => {
                    self.doubt(
                        &rules::FORMAT_VERB,
                        "0.11 prints a list or map in Go's own notation",
                    );
                    continue;
                }
                (Shape::Scalar(_), Old::Text) => self.as_text(code.clone()),
                (_, Old::Bool) => self.as_exact_bool(code.clone()),
                (_, old @ (Old::Int | Old::Float)) => self.as_exact_number(code.clone(), old),
                (shape, Old::Text) => {
                    self.require(
                        &if is_list {
                            shape.element()
                        } else {
                            shape.clone()
                        },
                        Need::Text,
                    );
                    continue;
                }
            };
        }
        if let Some(pattern) = arguments
            .codes
            .first()
            .and_then(|first| first.constant.clone())
        {
            let mut codes = arguments.codes.clone();
            let (kept, garbling) = self.keep_verbs(&pattern, &olds, &mut codes);
            let corrected = garbling.is_some_and(|verb| {
                let message = format!(
                    "in 0.11 {verb} garbles an argument of this type, and the rewrite keeps that text"
                );
                self.offer(
                    &rules::FORMAT_VERB,
                    &message,
                    "Accept this to print the argument itself, which changes the value.",
                )
            });
            if corrected {
                let plain = |found: &regex::Captures| match &found[3] {
                    "%" | "d" | "e" | "f" | "g" | "q" | "s" | "t" | "v" => found[0].to_owned(),
                    _ => "%v".to_owned(),
                };
                arguments.codes[0] = Code::string(&VERB.replace_all(&pattern, plain));
            } else {
                if kept != pattern {
                    codes[0] = Code::string(&kept);
                }
                arguments.codes = codes;
            }
        }
        let text = Shape::scalar(Old::Text, traits);
        arguments.call(name, if is_list { Shape::list(text) } else { text })
    }

    /// The pattern that prints the same in 0.12, and a verb that garbles its argument. `codes[0]` is the pattern.
    fn keep_verbs(
        &mut self,
        pattern: &str,
        olds: &[Old],
        codes: &mut [Code],
    ) -> (String, Option<String>) {
        let (mut position, mut is_numbered, mut garbling) = (0, false, None);
        let replace = |found: &regex::Captures| {
            let (whole, flags) = (&found[0], &found[1]);
            let verb = match found[3].chars().next() {
                Some('%') => return whole.to_owned(),
                Some(verb) => verb,
                None => return "%%!(NOVERB)".to_owned(),
            };
            let number = found.get(2).and_then(|number| number.as_str().parse().ok());
            is_numbered |= number.is_some();
            position = number.unwrap_or(position + 1);
            let (Some(&old), Some(code)) = (olds.get(position), codes.get_mut(position)) else {
                return format!("%%!{verb}(MISSING)");
            };
            let with_verb =
                |other: char| format!("{}{other}", &whole[..whole.len() - verb.len_utf8()]);
            let may_be_number = code
                .shape
                .flattened()
                .to_scalar()
                .traits
                .intersects(Traits::NUMBER | Traits::MAYBE_NUMBER);
            match printing(verb, old) {
                // 0.12's %v writes a large number with an exponent.
                Printing::Same
                    if verb == 'v' && flags.is_empty() && old != Old::Float && may_be_number =>
                {
                    with_verb('s')
                }
                Printing::Same => whole.to_owned(),
                Printing::Complaint(type_name, fitting) => {
                    garbling = Some(whole.to_owned());
                    format!("%%!{verb}({type_name}={})", with_verb(fitting))
                }
                Printing::Character => {
                    if verb == 'q' {
                        garbling = Some(whole.to_owned());
                    }
                    *code = Code::term(
                        format!(r#"jsondecode(format("\"\\u%04x\"", {}))"#, code.text),
                        Shape::text(),
                    );
                    if verb == 'q' {
                        format!("'{}'", with_verb('s'))
                    } else {
                        with_verb('s')
                    }
                }
                Printing::Unmatched => {
                    self.doubt(
                        &rules::FORMAT_VERB,
                        &format!("0.12 does not print this argument with %{verb}"),
                    );
                    whole.to_owned()
                }
            }
        };
        let mut kept = VERB.replace_all(pattern, replace).into_owned();
        let extra =
            olds.iter()
                .skip(position + 1)
                .filter(|_| !is_numbered)
                .map(|old| match printing('!', *old) {
                    Printing::Complaint(type_name, verb) => format!("{type_name}=%{verb}"),
                    _ => "%v".to_owned(),
                });
        let extra: Vec<String> = extra.collect();
        if !extra.is_empty() {
            kept = format!("{kept}%%!(EXTRA {})", extra.join(", "));
        }
        if kept != pattern && garbling.is_none() {
            self.changed(
                &rules::FORMAT_VERB,
                "0.12 reads this pattern in another way",
            );
        }
        (kept, garbling)
    }
}
