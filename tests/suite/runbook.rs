//! The runbook and the next steps.
