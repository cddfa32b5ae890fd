//! A small provider schema for the examples.

use crate::propose::Given;

pub const AWS_SCHEMA: Given = Given::Schema(
    "aws",
    r#"{
      "resource_schemas": {"aws_instance": {"block": {
        "attributes": {
          "encrypted": {"type": "bool", "optional": true},
          "file": {"type": "string", "optional": true},
          "name": {"type": "string", "optional": true},
          "tags": {"type": ["map", "string"], "optional": true}},
        "block_types": {"disk": {"nesting_mode": "list", "block": {
          "attributes": {"size": {"type": "number", "optional": true}}}}}}}},
      "data_source_schemas": {"aws_subnet_ids": {"block": {
        "attributes": {"ids": {"type": ["set", "string"], "computed": true}}}}}}"#,
);
