//! Which version of each provider a stack plans with, today and after the migration.

pub mod catalogue;
pub mod changes;
mod choice;
mod choices;
mod declared;
mod pick;
mod stack;
mod template;
mod upgrades;

pub use self::choice::lowest;
pub use self::choices::{ProviderChoices, choose};
pub use self::declared::{BUILT_IN, pins, used_by, without_source};
pub use self::pick::{Availability, Course, Pick, ProviderChoice, ProviderOffer, Wanted};
pub use self::stack::{CLOUDINIT, StackProviders, TEMPLATE, UpgradeInputs};
pub use self::template::TemplateLanguage;
pub use self::upgrades::{FIRST_FOR_UPGRADES, Goal, Upgrade, UpgradeError, Upgrades};
