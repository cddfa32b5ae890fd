//! The screens after a commit.
