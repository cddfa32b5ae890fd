//! Finding, installing and running binaries. The only code that starts a process.
