//! One open stack: all that its pages share. It knows nothing of the terminal, and several can be open at once.
//!
//! A [`StackRequest`] or a worker's reply changes it, and it tells what has changed as [`News`].

mod commits;
mod inputs;
mod model;
mod news;
mod overview;
mod part;
mod plans;
mod problem;
mod refusal;
mod replies;
mod requests;
mod scope;
mod target;

pub use inputs::Input;
pub use model::OpenStack;
pub use news::News;
pub use overview::{Overview, Standing};
pub use part::{close_part, open_part};
pub use plans::Plans;
pub use problem::{
    INTERRUPTED, NO_CREDENTIALS, Problem, SourceLine, SuggestedAction, is_about_credentials,
};
pub use refusal::Refusal;
pub use replies::take_reply;
pub use requests::StackRequest;
pub use target::Target;
