//! The language in which the template provider reads templates today.

use std::path::Path;

use super::{Pick, ProviderChoices};
use crate::version::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemplateLanguage {
    /// That of 0.11, in version 1 of the provider. The templates are translated.
    Legacy,
    /// That of 0.12, from version 2.
    Modern,
    /// The stacks differ, so a template that the languages read differently cannot suit them all.
    Mixed,
}

impl TemplateLanguage {
    /// Among the stacks that read any of these files.
    pub fn of(choices: &ProviderChoices, real_paths: &[&Path]) -> Self {
        let (mut has_legacy, mut has_modern) = (false, false);
        for path in real_paths {
            for choice in choices.choices_for(path, "template") {
                if is_version_1(&choice.today) {
                    has_legacy = true;
                } else {
                    has_modern = true;
                }
            }
        }
        match (has_legacy, has_modern) {
            (true, true) => Self::Mixed,
            (true, false) => Self::Legacy,
            (false, _) => Self::Modern,
        }
    }
}

fn is_version_1(pick: &Pick) -> bool {
    const LATER: [Version; 3] = [
        Version::new(2, 0, 0),
        Version::new(2, 1, 2),
        Version::new(2, 2, 0),
    ];
    match pick {
        Pick::Wanted(wanted) if wanted.best.is_none() => {
            !LATER.iter().any(|version| wanted.range.allows(version))
        }
        _ => pick.version().is_some_and(|version| version.major < 2),
    }
}
