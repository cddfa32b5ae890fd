//! The commits and undos of a stack or an estate, oldest first.
