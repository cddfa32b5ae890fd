env = "prod"

size = 200
