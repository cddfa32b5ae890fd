//! The rules of versions, providers, remote modules and garbled values.

super::rules! { TABLE:
    REQUIRED_VERSION = "required-version",
        "`required_version` has to allow the target. In a rewritten module it also shuts out 0.11, which would \
         read the new text differently, and marks the module as done.",
        "required_version = \"= 0.11.14\"" => "required_version = \">= 0.12\"";
    PROVIDER_PIN = "provider-pin",
        "A pin has to allow the provider version that is rehearsed, and that version has to work with 0.12.",
        "provider \"template\" {\n  version = \"~> 1.0\"\n}" => "provider \"template\" {\n  version = \"~> 2.2\"\n}";
    PROVIDER_UNPINNED = "provider-unpinned",
        "The next `init` installs the newest version that the pins allow. Even a minor release can replace a \
         resource, so a stack is pinned to the one that was rehearsed, and to its later patches.",
        "provider \"aws\" {}" => "required_providers {\n  aws = \"~> 2.70.0\"\n}";
    PROVIDER_VERSION = "provider-version",
        "A provider that is not installed, or is too old for 0.12, is named with the version to use.",
        "terraform-provider-aws_v1.60.0_x4" => "";
    PROVIDER_BREAKING_CHANGE = "provider-breaking-change",
        "The first provider version that works with 0.12 may lie beyond a major release of the provider's own.",
        "resource \"aws_route53_zone\" \"internal\" {\n  vpc_id = var.vpc\n}" => "";
    KIND_CHANGE = "kind-change",
        "Some types went from resource to data source, or back. The block, its references and its state entries \
         change together. Where the old form still works, the change is only offered.",
        "data \"tls_cert_request\" \"node\" {}" => "resource \"tls_cert_request\" \"node\" {}";
    UNQUOTED_KEY = "unquoted-key",
        "`0.12upgrade` leaves keys bare that 0.12 reads as references or numbers, and skips variable files.",
        "data = {\n  tls.crt = var.cert\n}" => "data = {\n  \"tls.crt\" = var.cert\n}";
    GARBLED_PORT = "garbled-port",
        "Go's `%q` prints a number as the character with that code, so port 9090 becomes `'⎂'`. The correction \
         changes a value, so it is only offered.",
        "prometheus.io/port: '⎂'" => "prometheus.io/port: '9090'";
    REMOTE_MODULE = "remote-module",
        "A downloaded module cannot be edited in place, and a newer release of it may change resources. \
         `--vendor` copies the release in use into the stack and rewrites the copy.",
        "source  = \"terraform-aws-modules/vpc/aws\"\nversion = \"1.60.0\"" => "source = \"./vendored/vpc\"";
}
