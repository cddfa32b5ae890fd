//! The manual is true: its examples are real output, and its links lead somewhere.

mod examples;
mod excerpt;
mod links;
mod pages;
