{
  "variable": {
    "zone": {},
    "labels": {"type": "map"}
  },
  "resource": {
    "random_id": {
      "disk": {
        "byte_length": 4,
        "prefix": "${var.zone}/",
        "keepers": "${var.labels}"
      }
    }
  }
}
