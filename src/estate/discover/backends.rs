//! The deployments that a stack's backend files describe.

use super::draft::{Doubts, Draft, Origin};
use super::files::Candidate;
use super::folders::{Folder, Values};
use super::model::way;

struct Layer<'a> {
    candidate: &'a Candidate<'a>,
    settings: Values,
    /// Those of the settings that say where a state is.
    locating: Vec<&'static str>,
}

impl Layer<'_> {
    fn gives_one_of(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.settings.contains_key(*name))
    }

    fn locates_a_state(&self) -> bool {
        !self.locating.is_empty()
    }
}

/// One deployment for each file that says where a state is, with the more general files that it builds on.
pub fn drafts(stack: &Folder, candidates: &[Candidate], doubts: &mut Doubts) -> Vec<Draft> {
    let layers = layers_of(stack, candidates, doubts);
    let mut is_used = vec![false; layers.len()];
    let mut drafts: Vec<Draft> = Vec::new();
    // The most particular file comes last.
    for (position, top) in layers.iter().enumerate().rev() {
        let environment = &top.candidate.environment;

        let is_outranked = |draft: &Draft| {
            draft.origin == Origin::OwnFile && !top.candidate.is_own
                || environment.is_named() && draft.environment.is_same(environment)
        };
        if is_used[position] || !top.locates_a_state() || drafts.iter().any(is_outranked) {
            continue;
        }
        let mut chosen = vec![top];
        let mut settings = top.settings.clone();
        for (lower, layer) in layers.iter().enumerate().rev() {
            if lower != position && builds_on(stack, top, &settings, layer) {
                is_used[lower] = true;
                chosen.insert(0, layer);
                settings = layer.settings.clone().into_iter().chain(settings).collect();
            }
        }
        let is_narrower = |draft: &Draft| draft.environment.is_within(environment);
        if !stack.missing_settings(&settings).is_empty() && drafts.iter().any(is_narrower) {
            continue;
        }
        let is_rival = |other: &Layer| {
            // `prod-secrets.backend` may add to `prod.backend`, or be for an environment of its own.
            let is_of_equal_standing = other.candidate.rank() == top.candidate.rank()
                || other.candidate.is_own == top.candidate.is_own
                    && other.candidate.file.words.is_late != top.candidate.file.words.is_late
                    && other
                        .locating
                        .iter()
                        .any(|name| top.settings.contains_key(*name));
            is_of_equal_standing
                && other.candidate.environment.name() == environment.name()
                && other.locates_a_state()
                && !chosen.iter().any(|layer| layer.settings == other.settings)
        };
        if layers.iter().any(is_rival) {
            let reason = "another backend file is for an environment of the same name";
            doubts.insert(top.candidate.file.path.clone(), reason.into());
            continue;
        }
        drafts.push(draft_of(stack, &chosen, settings));
    }
    drafts
}

fn layers_of<'a>(
    stack: &Folder,
    candidates: &'a [Candidate],
    doubts: &mut Doubts,
) -> Vec<Layer<'a>> {
    let (mut layers, lacking) = (Vec::new(), stack.missing_settings(&Values::new()));
    for candidate in candidates {
        let path = &candidate.file.path;
        let Some(settings) = candidate.file.backend_settings(stack) else {
            continue;
        };
        let mut locating = stack.locating_settings();
        locating.retain(|name| settings.contains_key(*name));
        let layer = Layer {
            candidate,
            settings,
            locating,
        };
        // A variable file may set a `bucket` that the stack no longer declares.
        let may_be_variables =
            candidate.file.is_variable_file && !candidate.file.words.says_backend;
        if may_be_variables && !layer.gives_one_of(&lacking) {
            continue;
        }
        if stack.backend_kind.is_none() {
            if candidate.is_own && layer.locates_a_state() && candidate.file.words.says_backend {
                doubts.insert(path.clone(), "the stack has no backend block".into());
            }
        } else if way(&stack.dir, path).contains('=') {
            doubts.insert(
                path.clone(),
                "Terraform takes a path with `=` for a setting".into(),
            );
        } else {
            layers.push(layer);
        }
    }
    // A shared file is only for the stacks that need it.
    let is_enough = |layer: &Layer| {
        layer.candidate.is_own
            && !layer.candidate.environment.is_named()
            && stack.missing_settings(&layer.settings).is_empty()
    };
    let needed = if layers.iter().any(is_enough) {
        Vec::new()
    } else {
        lacking
    };
    layers.retain(|layer| layer.candidate.is_own || layer.gives_one_of(&needed));
    layers
}

/// Whether `lower` goes before `top` and the files that are chosen so far, which give `settings`.
fn builds_on(stack: &Folder, top: &Layer, settings: &Values, lower: &Layer) -> bool {
    let (environment, wider) = (&top.candidate.environment, &lower.candidate.environment);
    if !environment.is_within(wider) && !environment.is_same(wider) {
        return false;
    }
    let is_whole = lower.locates_a_state() && stack.missing_settings(&lower.settings).is_empty();
    let is_set = |name: &&str| settings.contains_key(*name);
    lower.gives_one_of(&stack.missing_settings(settings))
        || lower.candidate.is_own && !is_whole && !lower.locating.iter().any(is_set)
}

fn draft_of(stack: &Folder, chosen: &[&Layer], settings: Values) -> Draft {
    let top = chosen[chosen.len() - 1].candidate;
    let origin = if top.is_own {
        Origin::OwnFile
    } else {
        Origin::SharedFile
    };
    let mut draft = Draft::named(stack, &top.environment, origin);
    for layer in chosen {
        let path = draft.use_file(stack, &layer.candidate.file.path);

        draft.entry.evidence.push(match &layer.locating[..] {
            [] => format!("{path} has further settings of the backend."),
            names => format!("{path} sets the backend's {}.", names.join(", ")),
        });
        draft.entry.backend_config.push(path);
    }
    draft.backend = settings;
    draft
}
