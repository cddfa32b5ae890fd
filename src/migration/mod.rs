//! Rehearse, commit, journal and undo. The only code that writes to the operator's stack.
