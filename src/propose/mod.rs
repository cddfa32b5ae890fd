//! Findings, names and rewritten files: a stack goes in, a proposal comes out.
