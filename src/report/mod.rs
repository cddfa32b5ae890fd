//! Text, JSON and runbook renderings.
