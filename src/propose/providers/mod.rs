//! Which version of each provider a stack plans with, today and after the migration.

pub mod catalogue;
mod choice;
mod choices;
mod declared;
mod pick;
mod stack;
mod template;

pub use self::choice::lowest;
pub use self::choices::{ProviderChoices, choose};
pub use self::declared::{BUILT_IN, pins, used_by, without_source};
pub use self::pick::{Availability, Pick, ProviderChoice, ProviderOffer, Wanted};
pub use self::stack::StackProviders;
pub use self::template::TemplateLanguage;
