variable "large" {
  default = true
}

module "a" {
  source  = "./pool"
  enabled = true
  backup  = "${var.large}"
  size    = 7
  zones   = ["x", "y"]

  settings {
    public = false
    port   = 80
  }
}

module "b" {
  source   = "./pool"
  enabled  = "true"
  size     = "${module.a.half - 10}"
  zones    = ["${module.a.zones}", "z"]
  settings = ["${module.a.settings}"]
}

output "texts" {
  value = ["${module.a.text}", "${module.b.text}"]
}
