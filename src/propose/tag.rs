//! The tag under which the modules in a checkout will be fetched.

use std::path::PathBuf;

use crate::config::{Checkout, GitSource, ModuleGraph, is_plain_tag};
use crate::version::Release;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    pub name: String,
    /// The folder of the checkout.
    pub checkout: PathBuf,
    /// Where to push it. `None` if the sources name the checkout itself.
    pub remote: Option<String>,
    /// Whether it is on the checkout's files already.
    pub exists: bool,
    /// Whether the proposal changes the checkout.
    is_for_changes: bool,
}

impl Tag {
    /// A name for which `init` gets the rehearsed files, or nothing at all. It is never one that stands for other
    /// files: with those, a plan could destroy what the states have moved.
    ///
    /// `is_changed` says whether the proposal changes the checkout.
    pub fn choose(
        graph: &ModuleGraph,
        checkout: &Checkout,
        is_changed: bool,
        target: Release,
    ) -> Self {
        let history = &checkout.history;
        let (wanted, pinned) = (
            graph.checkouts.tag.as_deref(),
            graph.refs_pinned_in(checkout),
        );
        let tag = |name: &str, exists| Self {
            name: name.to_owned(),
            checkout: checkout.dir.clone(),
            remote: history.remote.clone(),
            exists,
            is_for_changes: is_changed,
        };
        if !is_changed && history.is_at(&history.head) {
            let mut at_head = Vec::new();
            for (name, commit) in &history.tags {
                if *commit == history.head
                    && is_plain_tag(name)
                    && wanted.is_none_or(|wanted| wanted == name)
                {
                    at_head.push(name.as_str());
                }
            }
            if let Some(name) = at_head.iter().max_by_key(|name| pinned.contains(name)) {
                return tag(name, true);
            }
        }
        let prefix = match target {
            Release::Tofu => "tofu-".to_owned(),
            release => format!("tf{release}-"),
        };
        // An earlier run has written this name, and it is yet to be tagged.
        let awaited = pinned.iter().copied().find(|name| {
            name.starts_with(&prefix) && is_plain_tag(name) && !history.has_name(name)
        });
        let stem = match wanted.or(awaited) {
            Some(name) => name.to_owned(),
            None => format!("{prefix}{:.7}", history.head),
        };
        let (mut name, mut number) = (stem.clone(), 1);
        while history.has_name(&name) {
            number += 1;
            name = format!("{stem}-{number}");
        }
        tag(&name, false)
    }

    /// What a finding says about a source that needs the tag.
    pub fn message_for(&self, source: &GitSource) -> String {
        let (repository, old, new) = (&source.repository, source.reference(), &self.name);
        if old == new {
            format!("{repository} has no {new} yet")
        } else {
            format!("the ref of {repository} goes from {old} to {new}")
        }
    }

    /// Whether a call that pins this ref of the checkout needs the tag to get the rehearsed files.
    pub fn replaces(&self, checkout: &Checkout, reference: &str) -> bool {
        self.is_for_changes || !checkout.history.is_at(reference)
    }
}
