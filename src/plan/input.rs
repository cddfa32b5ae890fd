//! What a plan is judged against.

use std::collections::{BTreeMap, BTreeSet};

use super::Plan;
use crate::secrets::Secrets;
use crate::state::{Address, State};

/// Who wrote the files that were planned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilesAuthor {
    /// Nothing was migrated: this is today's plan itself.
    Untouched,
    /// Someone else changed them, and there is no plan of the old ones to compare with.
    Unknown,
    /// tfuplift rewrote them, so it answers for every difference from today's plan.
    Rewritten,
}

/// Start from [`AssessmentInput::new`] and set what is known.
#[derive(Clone, Copy)]
pub struct AssessmentInput<'a> {
    /// The state that the plan was made against.
    pub state: &'a State,
    pub author: FilesAuthor,
    pub secrets: &'a Secrets,
    /// The plan of the untouched stack, if it could be made.
    pub today: Option<&'a Plan>,
    /// Turns an address of today's plan into the one that it has in this plan.
    pub migrated_address: &'a dyn Fn(&Address) -> Address,
    /// Old and new addresses, of instances or whole resources, that are known to be one object.
    pub same_objects: &'a [(Address, Address)],
    /// Instances whose change comes only from the rehearsal's folder.
    pub folder_only: &'a BTreeSet<Address>,
    /// The folder of the Terragrunt unit that was planned.
    pub unit_folder: Option<&'a str>,
    /// Whether an object came to this address only because the names are alike.
    pub is_doubtful: &'a dyn Fn(&Address) -> bool,
    /// The new names of root outputs, by their name in the state.
    pub renamed_outputs: &'a BTreeMap<String, String>,
    /// The places that read a root output from the state.
    pub readers: &'a dyn Fn(&str) -> Vec<String>,
    /// Whether kOps provably generated what declares a resource. An output is given as `None`.
    pub is_generated: &'a dyn Fn(Option<&Address>) -> bool,
    /// Resources to which the operator gave a name that kOps will replace, each with the address that it will write.
    pub regenerated_as: &'a [(Address, Address)],
    /// Whether today's plan was made with older providers.
    pub changes_providers: bool,
    /// Whether, for a type, a new provider leaves alone an argument that is not written, where today's enforced that.
    pub is_given_up: &'a dyn Fn(&str, &str) -> bool,
    /// The instances that the rehearsal has imported.
    pub imported: &'a [Address],
    /// The types given with `--protect`.
    pub protected: &'a [String],
    /// Whether the state's moves were left out, to show what they are good for.
    pub is_without_moves: bool,
    /// A sentence that names the deployment's regions and accounts.
    pub named_place: Option<&'a str>,
}

impl<'a> AssessmentInput<'a> {
    pub fn new(state: &'a State, author: FilesAuthor, secrets: &'a Secrets) -> Self {
        static NO_ADDRESSES: BTreeSet<Address> = BTreeSet::new();
        static NO_NAMES: BTreeMap<String, String> = BTreeMap::new();
        Self {
            state,
            author,
            secrets,
            today: None,
            migrated_address: &Address::clone,
            same_objects: &[],
            folder_only: &NO_ADDRESSES,
            unit_folder: None,
            is_doubtful: &|_| false,
            renamed_outputs: &NO_NAMES,
            readers: &|_| Vec::new(),
            is_generated: &|_| false,
            regenerated_as: &[],
            changes_providers: false,
            is_given_up: &|_, _| false,
            imported: &[],
            protected: &[],
            is_without_moves: false,
            named_place: None,
        }
    }
}
