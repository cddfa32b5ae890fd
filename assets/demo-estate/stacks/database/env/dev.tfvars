env = "dev"

size = 20
