//! Works out which values are sensitive, across modules, as Terraform's own marks would spread.

mod marks;
mod tracer;

pub use marks::Sensitivity;
pub use tracer::{SensitiveForEach, TraceScope, Tracer, is_declared_sensitive};
