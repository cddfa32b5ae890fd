//! Keeps secrets and control characters out of everything that is shown or recorded.

mod detect;
mod learnt;
mod names;
mod pattern;
mod placeholder;
mod redact;
#[cfg(test)]
mod tests;
mod values;

pub use learnt::Secrets;
pub use names::{is_descriptive_name, is_secret_name, secret_attributes};
pub(crate) use pattern::pattern;
pub use placeholder::MASK;
pub use redact::{printable, redact};
pub use values::{generated_words, is_commonplace, is_environment, is_public, looks_generated};
