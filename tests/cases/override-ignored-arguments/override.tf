variable "sizes" {
  default = [4]
}

# Only on this machine.
variable "owner" {
  default = "me"
}

locals {
  label = "${var.owner}-disk"
}

resource "random_id" "disk" {
  count  = 1
  prefix = "${local.label}"

  lifecycle {
    prevent_destroy = true # not honoured
  }
}

output "disks" {
  value = "${random_id.disk.*.hex}"
}

resource "random_id" "key" {
  byte_length = 8
}
