//! What kOps does to a stack after its migration.
