//! Finds the places in a file that hold a backend's settings.

use crate::config::remote_state::REMOTE_STATE;
use crate::propose::check::{Document, Member};
use crate::syntax::hcl2::Expr;

pub struct Settings<'a> {
    pub kind: &'a str,
    pub members: Vec<Member<'a>>,
}

/// Those of each `backend` block.
pub fn of_backends(document: &Document) -> Vec<Settings<'_>> {
    let outer = document.body.blocks("terraform");
    let blocks = outer.flat_map(|block| block.body.blocks("backend"));
    blocks
        .map(|block| Settings {
            kind: block.label(0),
            members: Member::all_in_block(document, block),
        })
        .collect()
}

/// Those of each `terraform_remote_state` whose backend and `config` are written out.
pub fn of_readers(document: &Document) -> Vec<Settings<'_>> {
    let mut all = Vec::new();
    for block in document.body.blocks("data") {
        if block.label(0) == REMOTE_STATE
            && let Some(kind) = block.body.get("backend").and_then(Expr::as_text)
            && let Some(config) = block.body.get("config")
        {
            let members = Member::all_in_object(config);
            all.push(Settings { kind, members });
        }
    }
    all
}
