provider "template" {
  version = "1.0.0"
}

variable "name" {
  default = "web"

  description = <<EOF
    The name, as in ${name}.
  EOF
}

data "template_file" "inline" {
  template = <<EOF
$${greeting}, ${var.name}: $$$$HOME %{x}
$${size / 2} $${size == 5 ? "five" : "other"}
EOF

  vars {
    greeting = true
    size     = 5
  }
}

resource "random_shuffle" "scripts" {
  input = [<<ONE
a
ONE
  , <<2
b
2
  ]
}

resource "null_resource" "host" {
  triggers {
    rendered = "${data.template_file.inline.rendered}"

    policy = <<POLICY
{
  "name": "${var.name}",
  "path": "$${aws:username}\n",
  "load": "100%{x}"
}
    POLICY

    flags = <<END
--a
--b
--c
--name=${var.name}
--lastEND

    indented = <<-END
    top:
      ${var.name}: 1
    ${var.name}: 2
    END

    with_gap = <<-END
    one

    two
    END

    empty = <<END
END
  }
}
