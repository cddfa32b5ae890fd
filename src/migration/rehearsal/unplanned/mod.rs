//! Compares what no plan shows: the arguments of provisioners and connections, and values that are unknown until apply.
//!
//! After the plans, each copy's files are replaced with an excerpt: the expressions in question as outputs, and the
//! variables, locals and module calls that they need. What they read of a resource is written out in it, so it has
//! no resource, provisioner or provider. Each binary evaluates its own side, against a state that is empty.

mod choose;
mod compare;
mod evaluate;
mod excerpt;
mod files;
mod literal;
mod objects;
mod rows;
mod run;
mod side;
mod uncompared;

pub use run::compare_with_today;
