//! The order in which slots get their shapes: each after those that it refers to.

use std::collections::BTreeSet;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use super::declarations::{Declarations, Slot};
use crate::config::Module;
use crate::config::reference::Symbol;
use crate::syntax::hil::{Expr, ExprKind};

pub struct Order {
    pub slots: Vec<usize>,
    /// A module that is given its own output forms a cycle.
    pub has_cycle: bool,
}

pub fn of(declarations: &Declarations) -> Order {
    let mut graph = DiGraph::<(), ()>::new();
    for _ in &declarations.slots {
        graph.add_node(());
    }
    for (id, slot) in declarations.slots.iter().enumerate() {
        // The graph lists the newest edge first.
        for referred in references(declarations, slot).into_iter().rev() {
            graph.add_edge(NodeIndex::new(id), NodeIndex::new(referred), ());
        }
    }
    let mut order = Order {
        slots: Vec::new(),
        has_cycle: false,
    };
    let mut is_ordered = vec![false; declarations.slots.len()];
    let mut walk = DfsPostOrder::empty(&graph);
    for start in needed_slots(declarations) {
        walk.move_to(NodeIndex::new(start));
        while let Some(node) = walk.next(&graph) {
            order.has_cycle |= graph
                .neighbors(node)
                .any(|referred| !is_ordered[referred.index()]);
            is_ordered[node.index()] = true;
            order.slots.push(node.index());
        }
    }
    order
}

/// All variables and local values, and the outputs of modules that are called.
fn needed_slots(declarations: &Declarations) -> BTreeSet<usize> {
    let mut needed = BTreeSet::new();
    for (&(_, symbol), &id) in &declarations.slot_ids {
        if !matches!(symbol, Symbol::Output(_)) {
            needed.insert(id);
        }
    }
    for &child in declarations
        .group
        .modules
        .iter()
        .flat_map(|module| module.children.values())
    {
        let outputs = &declarations.graph[child].outline.outputs;
        needed.extend(
            outputs
                .iter()
                .filter_map(|output| declarations.slot_id(child, Symbol::Output(&output.name))),
        );
    }
    needed
}

fn references(declarations: &Declarations, slot: &Slot) -> Vec<usize> {
    let mut found = Vec::new();
    for assignment in slot
        .assignments
        .iter()
        .filter(|assignment| assignment.strings.interpolates())
    {
        let mut visit = |expr: &Expr| {
            if let ExprKind::Name(name) = &expr.kind
                && let Some(id) = slot_named(declarations, assignment.file.module, name)
            {
                found.push(id);
            }
        };
        for item in &assignment.items {
            item.value.each_text(&mut |text| {
                if let Some(Ok(template)) = &text.template {
                    template.walk(&mut visit);
                }
            });
        }
    }
    found
}

fn slot_named(declarations: &Declarations, module: &Module, name: &str) -> Option<usize> {
    match Symbol::starting(name)? {
        (Symbol::Module(call), output) => {
            declarations.slot_id(*module.children.get(call)?, Symbol::Output(output))
        }
        (symbol, _) => declarations.slot_id(module.id, symbol),
    }
}
