//! Keeps `ignore_changes` in step with the arguments that it names.

use super::Editor;
use crate::propose::upgrade::paths::{names_in, parent_and_name};
use crate::syntax::hcl2::{Expr, Kind};
use crate::syntax::{Edit, Span};

impl Editor<'_> {
    /// The edits that make `ignore_changes` name `new` in place of the path `old`, or drop it.
    pub fn ignore_instead(&self, old: &str, new: Option<&str>) -> Vec<Edit> {
        let mut edits = Vec::new();
        let old: Vec<&str> = old.split('.').collect();
        for element in self.ignored() {
            let Kind::Reference(root, steps) = &element.kind else {
                continue;
            };
            let names: Vec<_> = std::iter::once(root).chain(names_in(steps)).collect();
            if !names
                .iter()
                .map(|name| &*name.text)
                .take(old.len())
                .eq(old.iter().copied())
            {
                continue;
            }
            let last = names[old.len() - 1].span;
            match new.map(parent_and_name) {
                Some((parents, name)) if parents == old[..old.len() - 1] => {
                    edits.push(Edit::replace(last, name))
                }
                Some((parents, name)) => {
                    let path = [&parents[..], &[name]].concat().join("[0].");
                    edits.push(Edit::replace(root.span.to(last), path));
                }
                None => {
                    let rest = self.snippet.text()[element.span.end..]
                        .trim_start()
                        .strip_prefix(',');
                    let end = rest.map_or(element.span.end, |rest| {
                        self.snippet.text().len() - rest.len()
                    });
                    edits.push(self.document().remove(Span::new(element.span.start, end)));
                }
            }
        }
        edits
    }

    /// The elements of `ignore_changes`.
    pub fn ignored(&self) -> impl Iterator<Item = &Expr> {
        let lifecycles = self.snippet.block().body.blocks("lifecycle");
        lifecycles
            .filter_map(|block| block.body.get("ignore_changes"))
            .flat_map(Expr::elements)
    }
}
