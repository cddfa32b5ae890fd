variable "sizes" {
  default = [1]
}

resource "random_id" "disk" {
  count       = 3
  byte_length = "${var.sizes[0]}"
}

resource "random_id" "key" {}
