//! Reading plans and diffs on the screen.
