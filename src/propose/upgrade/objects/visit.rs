//! Walks a document, and collects the reads of attributes and the instances that cannot be followed.

use super::holds::{Scope, element_of};
use super::uses::{Read, Uses};
use super::values::{Followed, Objects, Steps};
use crate::config::modern::declared;
use crate::config::reference::Symbol;
use crate::propose::check::Document;
use crate::propose::upgrade::paths::Nested;
use crate::syntax::hcl2::{Block, Expr, Kind};

impl Objects<'_> {
    /// The uses in a document of the context's module.
    pub fn uses_in(&mut self, document: &Document) -> Uses {
        let mut uses = Uses::default();
        for block in &document.body.blocks {
            // These hold addresses and types, not values.
            if !["moved", "import", "removed", "variable", "terraform"].contains(&&*block.kind.text)
            {
                let scope = self.scope_of(self.context.module.id, block);
                self.visit_block(block, &scope, &document.source.text, &mut uses);
                self.find_in_call(block, &scope, &mut uses);
            }
        }
        uses
    }

    /// Finds the instances that a module call passes to a variable which does not keep them whole.
    fn find_in_call(&mut self, block: &Block, scope: &Scope, uses: &mut Uses) {
        let Some(Symbol::Module(name)) = declared(block) else {
            return;
        };
        let callee = self.callee(scope.module, name);
        for argument in &block.body.attributes {
            let name = &*argument.name.text;
            if !["count", "depends_on", "for_each", "providers"].contains(&name)
                && let Some(holds) = self.holds(&argument.value, scope)
                && callee
                    .and_then(|callee| self.of_symbol(callee, Symbol::Variable(name)))
                    .is_none()
            {
                holds.escape(argument.value.span, None, uses);
            }
        }
    }

    /// Finds the instances among an expression's parts, if it is not known to hold them still.
    fn find_escapes(&mut self, expr: &Expr, scope: &Scope, uses: &mut Uses) {
        let attribute = match &expr.kind {
            Kind::Call(call) if ["can", "keys", "length"].contains(&&*call.name.text) => return,
            Kind::Call(call) if call.name.text == "lookup" => {
                call.arguments.get(1).and_then(Expr::as_text)
            }
            Kind::Call(_) | Kind::Conditional(_) | Kind::List(_) => None,
            _ => return,
        };
        for part in expr.children() {
            if let Some(holds) = self.holds(part, scope)
                && self.holds(expr, scope).is_none()
            {
                holds.escape(part.span, attribute, uses);
            }
        }
    }

    fn visit_block(&mut self, block: &Block, scope: &Scope, source: &str, uses: &mut Uses) {
        for argument in &block.body.attributes {
            if !["depends_on", "ignore_changes", "provider", "providers"]
                .contains(&&*argument.name.text)
                || block.kind.text == "locals"
            {
                self.visit(&argument.value, scope, source, uses);
            }
        }
        for inner in block.body.blocks.iter().map(Nested::of) {
            match inner.for_each {
                Some(for_each) => {
                    self.visit(for_each, scope, source, uses);
                    let scope = self.iterating(scope, &inner.iterator(), for_each);
                    self.visit_block(inner.content, &scope, source, uses);
                }
                None => self.visit_block(inner.whole, scope, source, uses),
            }
        }
    }

    fn visit(&mut self, expr: &Expr, scope: &Scope, source: &str, uses: &mut Uses) {
        if let Kind::For(each) = &expr.kind {
            self.visit(&each.collection, scope, source, uses);
            let element = self.holds(&each.collection, scope).and_then(element_of);
            let scope = scope.with(&each.value_name, element);
            for inner in each.others.iter().chain([&each.value]) {
                self.visit(inner, &scope, source, uses);
            }
            return;
        }
        if let Some((base, steps)) = self.base_of(expr, scope, Steps::Required)
            && let Followed::Read(mode, type_name, position) = self.follow(base, steps)
        {
            uses.reads.extend(Read::new(
                mode, type_name, expr.span, steps, position, source,
            ));
        }
        self.find_escapes(expr, scope, uses);
        for child in expr.children() {
            self.visit(child, scope, source, uses);
        }
    }
}
