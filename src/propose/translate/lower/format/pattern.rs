//! Reads a pattern as Go 1.11 does, and finds the argument of each verb.

use crate::propose::translate::expr::{TemplatePart, TypedExpr};
use crate::propose::translate::types::LegacyType;

pub struct Pattern {
    pub pieces: Vec<Piece>,
    /// Whether Go complains of the pattern itself, as of a missing or an extra argument.
    pub is_faulty: bool,
}

pub enum Piece {
    Literal(String),
    /// An interpolation in the pattern.
    Inserted(TypedExpr),
    Directive(Directive),
}

/// Such as `%-5.2[1]s`.
#[derive(Clone, Default)]
pub struct Directive {
    pub flags: String,
    pub width: Option<Size>,
    pub precision: Option<Size>,
    pub verb: char,
    /// The position among the arguments after the pattern.
    pub argument: usize,
    /// Whether the author gave that position.
    pub is_numbered: bool,
}

#[derive(Clone, PartialEq)]
pub enum Size {
    Fixed(u64),
    /// An interpolation in the place of the digits.
    Inserted(TypedExpr),
    /// The whole number that a `*` stands for.
    Argument(TypedExpr),
}

impl Directive {
    pub fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    pub fn without(mut self, flag: char) -> Self {
        self.flags.retain(|other| other != flag);
        self
    }

    pub fn with_verb(self, verb: char) -> Self {
        Self { verb, ..self }
    }
}

/// Go's name for a type, and the verb that prints it plainly.
pub fn go_type(legacy: LegacyType) -> (&'static str, char) {
    match legacy {
        LegacyType::Text => ("string", 's'),
        LegacyType::Int => ("int", 'd'),
        LegacyType::Float => ("float64", 'g'),
        LegacyType::Bool => ("bool", 't'),
    }
}

pub fn parse(parts: &[TemplatePart], arguments: &[TypedExpr]) -> Pattern {
    let mut tokens = Vec::new();
    for part in parts {
        match part {
            TemplatePart::Literal(text) => tokens.extend(text.chars().map(Token::Character)),
            TemplatePart::Interpolation(inner) => tokens.push(Token::Inserted(inner)),
        }
    }
    let mut reader = Reader {
        rest: &tokens,
        arguments,
        next_argument: 0,
        is_reordered: false,
        has_bad_index: false,
        pattern: Pattern {
            pieces: Vec::new(),
            is_faulty: false,
        },
    };
    while let Some(token) = reader.take() {
        match token {
            Token::Character('%') => reader.directive(),
            Token::Character(other) => reader.literal(other),
            Token::Inserted(inner) => reader.pattern.pieces.push(Piece::Inserted(inner.clone())),
        }
    }
    reader.extra_arguments();
    reader.pattern
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Character(char),
    Inserted(&'a TypedExpr),
}

struct Reader<'a> {
    rest: &'a [Token<'a>],
    arguments: &'a [TypedExpr],
    next_argument: usize,
    /// Whether any verb names its argument. Go then misses no unused one.
    is_reordered: bool,
    /// Of the present directive.
    has_bad_index: bool,
    pattern: Pattern,
}

impl<'a> Reader<'a> {
    fn take(&mut self) -> Option<Token<'a>> {
        self.rest.split_off_first().copied()
    }

    fn take_if(&mut self, is_wanted: impl Fn(char) -> bool) -> Option<char> {
        match self.rest.first()? {
            &Token::Character(next) if is_wanted(next) => {
                self.take();
                Some(next)
            }
            _ => None,
        }
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.take_if(&is_wanted)).collect()
    }

    fn literal(&mut self, text: impl ToString) {
        self.pattern.pieces.push(Piece::Literal(text.to_string()));
    }

    fn complain(&mut self, complaint: &str) {
        self.pattern.is_faulty = true;
        self.literal(format!("%!{complaint}"));
    }

    /// What follows a `%`.
    fn directive(&mut self) {
        self.has_bad_index = false;
        let mut flags = self.take_while(|next| "#0+- ".contains(next));
        let mut is_numbered = self.index();
        let width = if self.take_if(|next| next == '*').is_some() {
            is_numbered = false;
            self.width_argument(&mut flags)
        } else {
            let width = self.written_size();
            self.has_bad_index |= is_numbered && width.is_some();
            width
        };
        let mut precision = None;
        if self.rest.len() > 1 && self.take_if(|next| next == '.').is_some() {
            self.has_bad_index |= is_numbered;
            is_numbered = self.index();
            if self.take_if(|next| next == '*').is_some() {
                is_numbered = false;
                precision = self.precision_argument();
            } else {
                precision = self.written_size().or(Some(Size::Fixed(0)));
            }
        }
        is_numbered = is_numbered || self.index();
        match self.take_if(|_| true) {
            None => self.complain("(NOVERB)"),
            Some('%') => self.literal('%'),
            Some(verb) if self.has_bad_index => self.complain(&format!("{verb}(BADINDEX)")),
            Some(verb) if self.next_argument >= self.arguments.len() => {
                self.complain(&format!("{verb}(MISSING)"))
            }
            Some(verb) => {
                self.pattern.pieces.push(Piece::Directive(Directive {
                    flags,
                    width,
                    precision,
                    verb,
                    argument: self.next_argument,
                    is_numbered,
                }));
                self.next_argument += 1;
            }
        }
    }

    /// Reads `[2]`, and says whether that was there.
    fn index(&mut self) -> bool {
        if self.take_if(|next| next == '[').is_none() {
            return false;
        }
        self.is_reordered = true;
        let mut number = None;
        if self.rest.contains(&Token::Character(']')) {
            number = self.take_while(|next| next != ']').parse::<usize>().ok();
            self.take();
        }
        match number.filter(|number| (1..=self.arguments.len()).contains(number)) {
            Some(number) => self.next_argument = number - 1,
            None => self.has_bad_index = true,
        }
        number.is_some()
    }

    fn written_size(&mut self) -> Option<Size> {
        if let Some(&Token::Inserted(inner)) = self.rest.first() {
            self.take();
            return Some(Size::Inserted(inner.clone()));
        }
        self.take_while(|next| next.is_ascii_digit())
            .parse()
            .ok()
            .map(Size::Fixed)
    }

    /// Uses up the next argument. Go takes only a whole number for a `*`.
    fn star(&mut self) -> Option<&'a TypedExpr> {
        let argument = self.arguments.get(self.next_argument)?;
        self.next_argument += 1;
        (argument.legacy_type() == LegacyType::Int).then_some(argument)
    }

    fn width_argument(&mut self, flags: &mut String) -> Option<Size> {
        let Some(argument) = self.star() else {
            self.complain("(BADWIDTH)");
            return None;
        };
        let Some(width) = argument.constant_number() else {
            return Some(Size::Argument(argument.clone()));
        };
        if width < 0.0 {
            flags.push('-');
        }
        (width != 0.0).then_some(Size::Fixed(width.abs() as u64))
    }

    fn precision_argument(&mut self) -> Option<Size> {
        match self
            .star()
            .map(|argument| (argument, argument.constant_number()))
        {
            Some((argument, None)) => Some(Size::Argument(argument.clone())),
            Some((_, Some(precision))) if precision >= 0.0 => Some(Size::Fixed(precision as u64)),
            _ => {
                self.complain("(BADPREC)");
                None
            }
        }
    }

    fn extra_arguments(&mut self) {
        if self.is_reordered || self.next_argument >= self.arguments.len() {
            return;
        }
        self.complain("(EXTRA ");
        for argument in self.next_argument..self.arguments.len() {
            let (type_name, verb) = go_type(self.arguments[argument].legacy_type());
            let comma = if argument > self.next_argument {
                ", "
            } else {
                ""
            };
            self.literal(format!("{comma}{type_name}="));
            self.pattern.pieces.push(Piece::Directive(Directive {
                verb,
                argument,
                ..Directive::default()
            }));
        }
        self.literal(')');
    }
}
