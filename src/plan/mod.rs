//! One plan model for every Terraform version, and the verdict on it.
