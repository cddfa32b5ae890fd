//! Builds the pattern and the arguments of a call for 0.12.

use super::pattern::{Directive, Size};
use crate::propose::translate::expr::{TemplatePart, TypedExpr, push_part};

pub struct CallWriter {
    pattern: Vec<TemplatePart>,
    /// The author's arguments keep their places, and others follow them.
    arguments: Vec<TypedExpr>,
    /// How many verbs of the author's pattern print each of their arguments.
    uses: Vec<usize>,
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
        Self {
            pattern: Vec::new(),
            arguments: arguments.to_vec(),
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
        if directive.is_numbered || directive.argument != self.next_argument {
            self.raw(format!("[{}]", directive.argument + 1));
        }
        self.raw(directive.verb.to_string());
        self.next_argument = directive.argument + 1;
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
        self.used_up_to < self.arguments.len()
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
        (self.pattern, self.arguments)
    }
}
