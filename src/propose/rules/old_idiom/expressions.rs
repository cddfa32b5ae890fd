//! Finds the idioms in a file, and writes their replacements, with those of the idioms inside them.

use super::count_inputs::CountInputs;
use super::declarations::{Declarations, Written, address_of};
use super::idioms::{Candidate, Idiom, Piece, Surroundings, has_splat};
use crate::config::schema::Type;
use crate::propose::check::Document;
use crate::syntax::hcl2::{Block, Expr, Kind};
use crate::syntax::{Edit, Span};

const BLOCKS_WITH_VALUES: [&str; 6] =
    ["data", "locals", "module", "output", "provider", "resource"];

/// One edit for each outermost idiom.
pub fn replacements(
    module: &Declarations,
    document: &Document,
    count_inputs: &CountInputs,
) -> Vec<(Idiom, Edit)> {
    let file = File {
        module,
        document,
        count_inputs,
    };
    let mut found = Vec::new();
    for block in &document.body.blocks {
        if BLOCKS_WITH_VALUES.contains(&block.kind.text.as_str()) {
            let around = Surroundings {
                count: file.count_of(block),
                ..Surroundings::default()
            };
            file.search_block(block, around, &mut found);
        }
    }
    found
}

/// What can stand in an expression's place without parentheses.
#[derive(Clone, Copy, PartialEq)]
enum Room {
    AnyExpression,
    /// An operator or an index is next to it.
    Operand,
}

struct File<'a> {
    module: &'a Declarations<'a>,
    document: &'a Document,
    count_inputs: &'a CountInputs<'a>,
}

impl<'a> File<'a> {
    /// A block's `count`, unless an override file may replace it.
    fn count_of(&self, block: &'a Block) -> Option<&'a Expr> {
        Some(self.module.argument(&address_of(block)?, "count")?.expr)
    }

    fn search_block(
        &self,
        block: &'a Block,
        around: Surroundings<'a>,
        found: &mut Vec<(Idiom, Edit)>,
    ) {
        for argument in &block.body.attributes {
            let value = Written::new(self.document, &argument.value);
            let around = Surroundings {
                may_reach_count: self.count_inputs.contains(value),
                ..around
            };
            self.search(value.expr, around, Room::AnyExpression, found);
        }
        let mut provisioners = block.body.blocks("provisioner");
        let runs_on_destroy = provisioners.any(|it| it.body.get("when").is_some());
        for nested in &block.body.blocks {
            let mut around = around;
            match nested.kind.text.as_str() {
                "lifecycle" => continue,
                // An instance is destroyed when its index is no longer below the count.
                "provisioner" | "connection" if runs_on_destroy => around.count = None,
                _ => {}
            }
            self.search_block(nested, around, found);
        }
    }

    fn search(
        &self,
        expr: &'a Expr,
        around: Surroundings<'a>,
        room: Room,
        found: &mut Vec<(Idiom, Edit)>,
    ) {
        if let Some((idiom, text)) = self.replaced(expr, around, room) {
            found.push((idiom, Edit::replace(expr.span, text)));
            return;
        }
        for (position, child) in expr.children().into_iter().enumerate() {
            let room = match &expr.kind {
                // A bare name as a key would be taken for text.
                Kind::Object(_) if position.is_multiple_of(2) => continue,
                Kind::Operation(_) | Kind::Conditional(_) | Kind::For(_) => Room::Operand,
                Kind::Traversal(..) if position == 0 => Room::Operand,
                _ => Room::AnyExpression,
            };
            self.search(child, self.inside(expr, position, around), room, found);
        }
    }

    /// The surroundings of the child at `position`.
    fn inside(
        &self,
        parent: &'a Expr,
        position: usize,
        around: Surroundings<'a>,
    ) -> Surroundings<'a> {
        let mut inside = around.of_part();
        match &parent.kind {
            Kind::Parenthesized(_) => return around,
            Kind::Call(call) => inside.is_caught |= matches!(&*call.name.text, "try" | "can"),
            Kind::Template(parts) => {
                inside.is_in_template = true;
                inside.becomes_text = parts.len() > 1;
            }
            Kind::Conditional(parts) if position > 0 => {
                let other = parts.get(3 - position);
                let other = other.map(|other| Written::new(self.document, other));
                let its_type = other.and_then(|other| self.module.type_of(other));
                inside.converts_other_outcome = matches!(its_type, Some(Type::Number | Type::Bool));
            }
            _ => {}
        }
        inside
    }

    /// The new text of an expression that is itself an idiom.
    fn replaced(
        &self,
        expr: &'a Expr,
        around: Surroundings<'a>,
        room: Room,
    ) -> Option<(Idiom, String)> {
        let candidate = Candidate {
            module: self.module,
            value: Written::new(self.document, expr),
            around,
        };
        let (idiom, pieces) = candidate.replacement()?;
        // The end of a heredoc needs its line to itself.
        if candidate.value.text().contains("<<") || self.drops_comment(expr, &pieces) {
            return None;
        }
        if let [Piece::Kept(only)] = pieces[..] {
            return Some((idiom, self.standing_alone(only, around, room)));
        }
        let mut inside = around.of_part();
        inside.is_in_template |= matches!(&pieces[0], Piece::New(text) if text.starts_with('"'));
        let mut text = String::new();
        for (position, piece) in pieces.iter().enumerate() {
            match piece {
                Piece::New(new) => text += new,
                Piece::Kept(base) if position == 0 => {
                    text += &self.standing_alone(base, inside, Room::Operand);
                }
                Piece::Kept(inner) => text += &self.tidied(inner, inside, Room::AnyExpression),
            }
        }
        Some((idiom, text))
    }

    /// An expression that has lost the brackets around it, with parentheses if it needs them.
    fn standing_alone(&self, expr: &'a Expr, around: Surroundings<'a>, room: Room) -> String {
        let has_line_break = self.document.text(expr.span).contains('\n');
        let needs_parentheses = match &expr.kind {
            Kind::Operation(_) | Kind::Conditional(_) => has_line_break || room == Room::Operand,
            // A following step would apply to each element of a splat.
            Kind::Reference(_, steps) | Kind::Traversal(_, steps) => {
                has_line_break || room == Room::Operand && has_splat(steps)
            }
            _ => false,
        };
        if needs_parentheses {
            format!("({})", self.tidied(expr, around, Room::AnyExpression))
        } else {
            self.tidied(expr, around, room)
        }
    }

    /// The text of any expression, with its idioms replaced.
    fn tidied(&self, expr: &'a Expr, around: Surroundings<'a>, room: Room) -> String {
        let mut found = Vec::new();
        self.search(expr, around, room, &mut found);
        self.text_with(expr.span, found.into_iter().map(|(_, edit)| edit).collect())
    }

    /// Whether a comment stands in the text that the pieces leave out.
    fn drops_comment(&self, expr: &Expr, pieces: &[Piece]) -> bool {
        let mut blanks = Vec::new();
        for piece in pieces {
            if let Piece::Kept(kept) = piece {
                blanks.push(Edit::replace(kept.span, " "));
            }
        }
        expr.walk(&mut |inner| {
            if inner.as_text().is_some() && !blanks.iter().any(|it| it.span.contains(inner.span)) {
                blanks.push(Edit::replace(inner.span, " "));
            }
        });
        let dropped = self.text_with(expr.span, blanks);
        ["#", "//", "/*"].iter().any(|mark| dropped.contains(mark))
    }

    /// The text at `span` after edits that lie inside it and apart from each other.
    fn text_with(&self, span: Span, mut edits: Vec<Edit>) -> String {
        edits.sort_by_key(|edit| edit.span);
        let (mut text, mut copied) = (String::new(), span.start);
        for edit in edits {
            text += self.document.text(Span::new(copied, edit.span.start));
            text += &edit.text;
            copied = edit.span.end;
        }
        text + self.document.text(Span::new(copied, span.end))
    }
}
