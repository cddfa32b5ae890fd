variable "parts" {
  default = [
    { content = "one", filename = 1 },
    { content = "two", filename = true },
  ]
}

data "template_cloudinit_config" "boot" {
  gzip          = 0
  base64_encode = "False"
  part          = ["${var.parts}"]
}

data "template_cloudinit_config" "fixed" {
  gzip          = false
  base64_encode = ""

  part = [
    # The first to run.
    {
      content = "a"
    }, /* then */ {
      "content" = "b"
    },
  ]

  part = { content = "c", filename = "c.sh" }
}

resource "tls_private_key" "ca" {
  algorithm = "ECDSA"
}

resource "tls_self_signed_cert" "ca" {
  key_algorithm         = "ECDSA"
  private_key_pem       = "${tls_private_key.ca.private_key_pem}"
  validity_period_hours = "0x400"
  allowed_uses          = ["cert_signing"]
  allowed_uses          = ["crl_signing"]

  subject = {
    common_name = "ca"
  }
}

resource "null_resource" "host" {
  triggers {
    boot = "${data.template_cloudinit_config.boot.rendered}"
  }

  triggers {
    fixed = "${data.template_cloudinit_config.fixed.rendered}"
    name  = "${tls_self_signed_cert.ca.subject.0.common_name}"
  }
}
