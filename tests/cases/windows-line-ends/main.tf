variable "motd" {}

/* Two
   lines */
resource "null_resource" "host" {
	triggers {
		motd = "${var.motd}" // tabs
		short = <<EOF
one
EOF
		long = <<-EOF
		#!/bin/sh
		echo "${var.motd}" \
		  $${HOME}
		exit
		EOF
	}
}