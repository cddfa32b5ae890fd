resource "null_resource" "overridden" {
  provisioner "local-exec" {
    command = "echo ${module.inner.greeting}"
  }
}
