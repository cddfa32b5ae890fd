//! A `for_each` over a sensitive value: what taking its mark off would show, and the edit that does it.

use std::collections::BTreeMap;

use crate::config::modern::declared;
use crate::config::reference::Symbol;
use crate::propose::check::Document;
use crate::propose::sensitivity::SensitiveForEach;
use crate::state::{Address, Key, State};
use crate::syntax::Edit;
use crate::syntax::hcl2::{Block, Expr, Kind};
use crate::version::Release;

/// Before it, `nonsensitive` fails on a value that is not sensitive, as another caller's may be.
const FIRST_TOLERANT: Release = Release::Terraform { major: 1, minor: 7 };

/// What plans would show that they hide, or that no address shows yet.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    Nothing,
    Keys,
    Values,
}

pub struct ForEach<'a> {
    pub document: &'a Document,
    pub value: &'a Expr,
    /// The worst among the instances of its module.
    pub exposure: Exposure,
}

/// Each `for_each` once, by its module and its place in that.
#[derive(Default)]
pub struct ForEaches<'a>(pub BTreeMap<(usize, &'a str, usize), ForEach<'a>>);

impl<'a> ForEaches<'a> {
    /// `documents` are those of its module, and `states` those of the stack in which it was found.
    pub fn add(
        &mut self,
        found: &SensitiveForEach<'a>,
        documents: &'a [Document],
        states: &[&State],
    ) {
        let block = found.block;
        let holds_block = |document: &&Document| {
            document
                .body
                .blocks
                .as_ptr_range()
                .contains(&std::ptr::from_ref(block))
        };
        let (Some(document), Some(value)) = (
            documents.iter().find(holds_block),
            block.body.get("for_each"),
        ) else {
            return;
        };
        let mut addresses = states.iter().flat_map(|state| state.addresses());
        let exposure = if !is_set(value) && reads_values(documents, block) {
            Exposure::Values
        } else if addresses.any(|(address, _)| shows_key(address, found)) {
            Exposure::Nothing
        } else {
            Exposure::Keys
        };
        let place = (found.module.0, document.name(), value.span.start);
        let known = self.0.entry(place).or_insert(ForEach {
            document,
            value,
            exposure,
        });
        known.exposure = known.exposure.max(exposure);
    }
}

impl ForEach<'_> {
    /// The edits that take the mark off. `None` for JSON that is not one interpolation.
    pub fn unmarked(&self, target: Release) -> Option<Vec<Edit>> {
        let span = bare(self.value).span;
        if self.document.is_json() && span == self.value.span {
            return None;
        }
        let (opening, closing) = if target >= FIRST_TOLERANT {
            ("nonsensitive(", ")")
        } else {
            ("nonsensitive(sensitive(", "))")
        };
        Some(vec![
            Edit::insert(span.start, opening),
            Edit::insert(span.end, closing),
        ])
    }
}

fn bare(expr: &Expr) -> &Expr {
    match &expr.kind {
        Kind::Template(parts) if parts.len() == 1 => &parts[0],
        _ => expr,
    }
}

/// The values of a set are its keys.
fn is_set(expr: &Expr) -> bool {
    matches!(&bare(expr).kind, Kind::Call(call) if call.name.text == "toset" || call.name.text.starts_with("set"))
}

/// Whether the block, or one that overrides it, reads `each.value`.
fn reads_values(documents: &[Document], block: &Block) -> bool {
    let mut found = false;
    let blocks = documents.iter().flat_map(|document| &document.body.blocks);
    for own in blocks.filter(|other| declared(other) == declared(block)) {
        own.body.walk(&mut |expr| {
            found |= matches!(&expr.kind, Kind::Reference(root, _) if root.text == "each")
                && expr.dotted() != "each.key";
        });
    }
    found
}

/// Whether the address is that of an instance which the `for_each` has made, or lies in one.
fn shows_key(address: &Address, found: &SensitiveForEach) -> bool {
    let (steps, depth) = (&address.module.0, found.calls.len());
    let is_below = address
        .module
        .names()
        .take(depth)
        .eq(found.calls.iter().copied());
    let key = match declared(found.block) {
        Some(Symbol::Module(call)) => steps
            .get(depth)
            .filter(|step| step.name == call)
            .map(|step| &step.key),
        Some(Symbol::Resource {
            mode,
            type_name,
            name,
        }) => {
            let is_it =
                (address.mode, &*address.type_name, &*address.name) == (mode, type_name, name);
            (is_it && steps.len() == depth).then_some(&address.key)
        }
        _ => None,
    };
    is_below && matches!(key, Some(Some(Key::Name(_))))
}
