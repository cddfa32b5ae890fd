{
  "zone": "\u00e9ast",
  "labels": {
    "team": "storage",
    "fast": true
  }
}
