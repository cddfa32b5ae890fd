//! Where 0.11 files use a name.

use crate::config::reference::Symbol;
use crate::config::{Module, ModuleGraph, ModuleId, legacy};
use crate::syntax::hcl1::{Block, Text};
use crate::syntax::hil::ExprKind;
use crate::syntax::{Location, Span};

/// Calls `found` with each use of a name, and the module that declares it.
pub(super) fn each<'a>(
    graph: &'a ModuleGraph,
    mut found: impl FnMut(ModuleId, Symbol<'a>, &dyn Fn() -> Location),
) {
    for module in &graph.modules {
        for file in &module.files {
            for item in file.legacy.iter().flat_map(|body| &body.items) {
                for block in item.blocks(legacy::label_count(&item.key.name).unwrap_or(0)) {
                    in_block(module, &block, &mut |id, symbol, span| {
                        found(id, symbol, &|| file.source.locate(span))
                    });
                }
            }
        }
    }
    for root in &graph.roots {
        for file in &root.variable_files {
            for item in file.body.iter().flat_map(|body| &body.items) {
                found(root.module, Symbol::Variable(&item.key.name), &|| {
                    file.source.locate(item.key.span)
                });
            }
        }
    }
}

fn in_block<'a>(
    module: &Module,
    block: &Block<'a>,
    found: &mut impl FnMut(ModuleId, Symbol<'a>, Span),
) {
    let kind = block.item.key.name.as_str();
    let callee = match block.labels.first() {
        Some(name) if kind == "module" => module.children.get(&name.name),
        _ => None,
    };
    for item in &block.body.items {
        let whole = |text: &Text| text.in_file(Span::new(0, text.value.len()));
        match (kind, item.key.name.as_str()) {
            ("resource" | "data", "provider") | ("module", "providers") => {
                item.value.each_text(&mut |text| {
                    for alias in Symbol::provider(&text.value).into_iter() {
                        found(module.id, alias, whole(text));
                    }
                });
                continue;
            }
            ("resource" | "data" | "output", "depends_on") => item.value.each_text(&mut |text| {
                for (symbol, _) in Symbol::starting(&text.value).into_iter() {
                    found(module.id, symbol, whole(text));
                }
            }),
            ("module", name) if !matches!(name, "source" | "version") => {
                for callee in callee.into_iter() {
                    found(*callee, Symbol::Variable(name), item.key.span);
                }
            }
            _ => {}
        }
        item.value.each_text(&mut |text| {
            let Some(Ok(template)) = &text.template else {
                return;
            };
            template.walk(&mut |expr| {
                let ExprKind::Name(name) = &expr.kind else {
                    return;
                };
                let Some((symbol, rest)) = Symbol::starting(name) else {
                    return;
                };
                found(module.id, symbol, text.in_file(expr.span));
                if let Symbol::Module(call) = symbol
                    && let Some(callee) = module.children.get(call)
                {
                    found(*callee, Symbol::Output(rest), text.in_file(expr.span));
                }
            });
        });
    }
}
