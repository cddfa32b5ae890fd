//! Builds the pattern and the arguments of a call for 0.12.

use super::pattern::{Directive, Size};
use crate::propose::translate::expr::{TemplatePart, TypedExpr, push_part};
use crate::propose::translate::types::LegacyType;

pub struct CallWriter {
    pattern: Vec<TemplatePart>,
    /// The author's arguments keep their order, and others follow them.
    arguments: Vec<TypedExpr>,
    /// How many verbs of the author's pattern print each of their arguments.
    uses: Vec<usize>,
    /// The positions of the author's constants that only gave a width or a precision, which the pattern now has.
    dropped: Vec<usize>,
    next_argument: usize,
    /// The position after the last argument that is printed.
    used_up_to: usize,
}

impl CallWriter {
    pub fn new<'a>(
        arguments: &[TypedExpr],
        directives: impl Iterator<Item = &'a Directive>,
    ) -> Self {
        let mut uses = vec![0; arguments.len()];
        for directive in directives {
            uses[directive.argument] += 1;
        }
        let is_dropped = |position: &usize| {
            let argument = &arguments[*position];
            uses[*position] == 0
                && argument.constant.is_some()
                && argument.legacy_type() == LegacyType::Int
        };
        Self {
            pattern: Vec::new(),
            arguments: arguments.to_vec(),
            dropped: (0..arguments.len()).filter(is_dropped).collect(),
            uses,
            next_argument: 0,
            used_up_to: 0,
        }
    }

    pub fn literal(&mut self, text: &str) {
        self.raw(text.replace('%', "%%"));
    }

    fn raw(&mut self, text: String) {
        push_part(&mut self.pattern, TemplatePart::Literal(text));
    }

    pub fn inserted(&mut self, value: TypedExpr) {
        self.pattern.push(TemplatePart::Interpolation(value));
    }

    pub fn directive(&mut self, directive: Directive) {
        self.raw(format!("%{}", directive.flags));
        if let Some(width) = directive.width {
            self.size(width);
        }
        if let Some(precision) = directive.precision {
            self.raw(".".to_owned());
            self.size(precision);
        }
        let position = directive.argument
            - self
                .dropped
                .partition_point(|one| *one < directive.argument);
        if directive.is_numbered || position != self.next_argument {
            self.raw(format!("[{}]", position + 1));
        }
        self.raw(directive.verb.to_string());
        self.next_argument = position + 1;
        self.used_up_to = self.used_up_to.max(self.next_argument);
    }

    /// A directive that prints `value` in place of its argument.
    pub fn directive_of(&mut self, mut directive: Directive, value: TypedExpr) {
        if self.uses[directive.argument] == 1 {
            self.arguments[directive.argument] = value;
        } else {
            directive.argument = self.arguments.len();
            self.arguments.push(value);
        }
        self.directive(directive);
    }

    fn size(&mut self, size: Size) {
        match size {
            Size::Fixed(number) => self.raw(number.to_string()),
            Size::Inserted(value) | Size::Argument(value) => self.inserted(value),
        }
    }

    /// Whether the last argument is not printed, which 0.12 rejects.
    pub fn has_unused_argument(&self) -> bool {
        self.used_up_to < self.arguments.len() - self.dropped.len()
    }

    /// An unused argument stays, since a list decides the length of the result and a reference the order of an apply.
    pub fn finish(mut self) -> (Vec<TemplatePart>, Vec<TypedExpr>) {
        if self.has_unused_argument() {
            let argument = self.arguments.len();
            self.arguments.push(TypedExpr::string(""));
            self.directive(Directive {
                verb: 's',
                argument,
                ..Directive::default()
            });
        }
        for position in self.dropped.into_iter().rev() {
            self.arguments.remove(position);
        }
        (self.pattern, self.arguments)
    }
}
