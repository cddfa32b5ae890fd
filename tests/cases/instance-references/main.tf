provider "null" "ignored" {
  alias = "other"
}

resource "random_id" "many" {
  count       = 3
  byte_length = 2

  keepers {
    "a.b/c"   = "${count.index}"
    next_slot = "${(count.index + 1) % 3}"
  }
}

resource "random_id" "single" {
  byte_length = 2

  keepers {
    index = "${count.index}"
  }
}

resource "random_shuffle" "order" {
  count = 1
  input = ["${random_id.many.*.hex}", "${random_id.single.*.hex}"]
}

resource "null_resource" "user" {
  provider = "null.other"

  depends_on = [
    "random_id.many", # all of them
    "random_id.single",
  ]

  triggers {
    second = "${random_id.many.1.hex}"
    third  = "${random_id.many.*.hex[1 + 1]}"
    only   = "${random_id.single.0.hex} ${random_id.single.*.hex[0]}"
    counts = "${random_id.many.count} ${random_id.single.count}"
    first  = "${random_shuffle.order.result.0} ${random_shuffle.order.result[1]}"
    slots  = "${join(",", random_id.many.*.keepers.next_slot)}"
    length = "${random_id.single.byte_length == "2"}"
    json   = "${jsonencode(random_id.many.*.byte_length)}"
  }

  connection {
    user = "nobody"
  }

  provisioner "local-exec" {
    when       = "create"
    on_failure = "continue"
    command    = "true ${self.id}"

    environment {
      DEBUG = true
    }
  }

  lifecycle {
    create_before_destroy = "true"
    ignore_changes        = ["no_such_argument", "triggers.fir"]
  }
}

output "nested" {
  value = {
    ids   = ["${random_id.many.*.hex}"]
    inner = { on = true }
  }
}
