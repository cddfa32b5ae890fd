//! The guided terminal UI.
