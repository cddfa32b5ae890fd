env = "dev"

zones = ["us-east-1a"]
