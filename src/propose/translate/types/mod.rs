//! The vocabulary that all stages use to describe values.

mod evidence;
mod expected;
mod facts;
mod requirements;
mod schema;
mod shape;
mod sites;

pub use evidence::Evidence;
pub use expected::{ExpectedType, StringMode};
pub use facts::{LegacyType, ValueFacts, binary_base64, parse_bool};
pub use requirements::{RequirementLog, Requirements};
pub use schema::{Member, Schema};
pub use shape::{Extent, Scalar, Shape};
pub use sites::{FileId, UseRequirement, ValueSite, ValueSites};
