variable "enabled" {
  default = "false"
}

variable "backup" {
  default = false
}

variable "size" {}

variable "zones" {
  type = "list"
}

variable "settings" {
  default = {}
}

resource "random_id" "disk" {
  count       = "${var.enabled == "true" ? 2 : 1}"
  byte_length = 4
  keepers     = "${merge(var.settings, map("zones", join("+", var.zones), "half", var.size / 2))}"
}

resource "random_id" "copy" {
  count       = "${var.backup}"
  byte_length = 4
}

output "half" {
  value = "${var.size / 2}"
}

output "zones" {
  value = ["${var.zones}"]
}

output "settings" {
  value = "${var.settings}"
}

output "text" {
  value = "${jsonencode(var.settings)} ${var.enabled} ${var.backup}"
}
