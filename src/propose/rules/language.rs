//! The rules of reading, naming and the rewrite from 0.11 to 0.12.

super::rules! { TABLE:
    UNREADABLE = "unreadable",
        "A file or module that cannot be read cannot be rewritten, and may refer to names that change.",
        "name = \"unclosed" => "";
    TERRAGRUNT = "terragrunt",
        "Terragrunt supplies a backend and variables that the Terraform files do not show.",
        "terragrunt = {\n  include { … }\n}" => "";
    INVALID_NAME = "invalid-name",
        "In 0.12 a name starts with a letter or an underscore, and holds only those, digits and dashes. \
         A resource renamed in the files alone is destroyed, so its address in the state moves too.",
        "resource \"aws_ebs_volume\" \"1-etcd-main\" {}" => "resource \"aws_ebs_volume\" \"ebs-1-etcd-main\" {}";
    RESERVED_NAME = "reserved-name",
        "0.12 keeps `count`, `depends_on`, `for_each`, `lifecycle`, `locals`, `provider`, `providers`, `source` \
         and `version` for itself. Callers and variable files follow the new name.",
        "variable \"count\" {}" => "variable \"instance_count\" {}";
    CHOSEN_NAME = "chosen-name",
        "A name given with `--rename` is used if it is valid and free.",
        "--rename aws_ebs_volume.data=logs" => "resource \"aws_ebs_volume\" \"logs\" {}";
    OUTSIDE_REFERENCE = "outside-reference",
        "`TF_VAR_` variables, scripts and other stacks may use a root variable or output by its old name. \
         0.12 ignores a value for an undeclared variable and takes the default.",
        "TF_VAR_version=8 terraform apply" => "";
    INTERPOLATION = "interpolation",
        "0.12 has expressions outside strings, so one that was a whole string loses its quotes. Parentheses stay.",
        "count = \"${(var.racks + 1) * 2}\"" => "count = (var.racks + 1) * 2";
    ESCAPES = "escapes",
        "0.11 read `$$` as one dollar sign anywhere, and 0.12 only before a brace. `%{` now opens a directive.",
        "log = \"%{status} $$HOME\"" => "log = \"%%{status} $HOME\"";
    HEREDOC = "heredoc",
        "0.11 kept the blanks or text before a closing marker, removed only that marker's indentation, and read \
         CRLF as LF. The exact string is kept.",
        "args = <<END\n--port=9END" => "args = \"--port=9\"";
    NUMBER_FORM = "number-form",
        "0.11 read octal and hexadecimal numbers, also from strings. 0.12 reads `0750` as 750, and has a negative zero.",
        "mode = 0750" => "mode = 488";
    KEY_FORM = "key-form",
        "0.12 takes no quotes around an argument's name, and reads a bare key with dots as a reference.",
        "data = {\n  tls.crt = \"…\"\n}" => "data = {\n  \"tls.crt\" = \"…\"\n}";
    REPEATED_KEY = "repeated-key",
        "Where a name was set twice, 0.11 merged maps, joined lists and took the last scalar. 0.12 fails.",
        "tags { a = 1 }\ntags { b = 2 }" => "tags = { a = 1, b = 2 }";
    BLOCK_OR_ARGUMENT = "block-or-argument",
        "0.11 let blocks and maps be written in each other's form. In 0.12 the provider's schema decides.",
        "tags {\n  Name = \"web\"\n}" => "tags = {\n  Name = \"web\"\n}";
    DYNAMIC_BLOCK = "dynamic-block",
        "0.11 let a list of maps stand for nested blocks.",
        "disk = [\"${var.disks}\"]"
        => "dynamic \"disk\" {\n  for_each = var.disks\n\n  content {\n    size = lookup(disk.value, \"size\", null)\n  }\n}";
    NO_SCHEMA = "no-schema",
        "Without the provider's schema or an object in the state, a block cannot be told from a map, nor a \
         boolean argument from a string. The author's form is kept.",
        "settings {\n  fast = true\n}" => "";
    NESTED_LIST = "nested-list",
        "0.11 spliced a list into the brackets around it. 0.12 nests it.",
        "zones = [\"${var.zones}\", \"extra\"]" => "zones = flatten([var.zones, \"extra\"])";
    COLLECTION_FUNCTIONS = "collection-functions",
        "0.12's `list` and `map` fail without arguments and convert their elements, and 0.15 removes them.",
        "\"${map(\"Name\", var.name)}\"" => "{ Name = var.name }";
    VARIABLE_TYPE = "variable-type",
        "A type names its elements too. They are inferred from the default, the callers, the variable files and \
         the uses. Without a type, 0.12 would take a list or map given with `-var` for a string.",
        "type    = \"map\"\ndefault = { web = [\"80\"] }" => "type    = map(list(string))\ndefault = { web = [\"80\"] }";
    QUOTED_KEYWORD = "quoted-keyword",
        "`depends_on`, `ignore_changes`, `provider`, `providers`, `type`, `when` and `on_failure` take bare words.",
        "provider = \"aws.west\"" => "provider = aws.west";
    INSTANCE_INDEX = "instance-index",
        "In 0.12 a resource with `count` is a list, even of one, and a resource without is not.",
        "\"${aws_instance.counted.id}\"" => "aws_instance.counted[0].id";
    REFERENCE_FORM = "reference-form",
        "A resource's `count`, `terraform.env` and the `environment` of a remote state have other spellings.",
        "\"${aws_instance.web.count}\"" => "length(aws_instance.web)";
    REMOTE_STATE_OUTPUTS = "remote-state-outputs",
        "Another state's outputs now stand under `outputs`.",
        "\"${data.terraform_remote_state.net.id}\"" => "data.terraform_remote_state.net.outputs.id";
    ABSOLUTE_PATH = "absolute-path",
        "`path.module` and `path.root` were absolute, and are relative now. A child module's path also went \
         through a link in `.terraform`, so a stored copy of it changes all the same.",
        "file = \"${path.module}/a.zip\"" => "file = \"${abspath(path.module)}/a.zip\"";
    SET_ORDER = "set-order",
        "A set was a list in the order of its hashes. 0.12 must convert it, and sorts it by value.",
        "\"${element(data.aws_subnet_ids.all.ids, 0)}\"" => "element(tolist(data.aws_subnet_ids.all.ids), 0)";
    INTEGER_DIVISION = "integer-division",
        "0.11 cut a quotient of whole numbers, and a float used as a whole number, towards zero. `floor` does \
         that only where the value cannot be negative.",
        "\"${count.index / 2} ${var.gb / 2}\"" => "\"${floor(count.index / 2)} ${(var.gb - var.gb % 2) / 2}\"";
    FLOAT_ARITHMETIC = "float-arithmetic",
        "0.11's floats had 64 bits and an exponent from a million on. 0.12's have 512, which `pow(x, 1)` rounds.",
        "\"${10 / 3.0}\"" => "pow(10 / 3.0, 1)";
    EQUALITY_TYPES = "equality-types",
        "0.11 converted the right side of `==` and `!=` to the type of the left. In 0.12, `\"1\" == 1` is false.",
        "\"${count.index == \"0\"}\"" => "count.index == 0";
    BOOLEAN_AS_DIGIT = "boolean-as-digit",
        "0.11 stored `true` without quotes as \"1\" and `false` as \"0\", but kept the text \"true\" from `-var` and \
         `TF_VAR_`. Where such a variable is used as text, a local value does the same and the references read that. \
         The variable loses a type that would hide the difference.",
        "variable \"encrypted\" {\n  default = true\n}\n\noutput \"flags\" {\n  value = \"enc=${var.encrypted}\"\n}"
        => "variable \"encrypted\" {\n  default = true\n}\n\nlocals {\n  # Terraform 0.11 read true and false without quotes as \"1\" and \"0\".\n  encrypted = var.encrypted == true ? \"1\" : var.encrypted == false ? \"0\" : var.encrypted\n}\n\noutput \"flags\" {\n  value = \"enc=${local.encrypted}\"\n}";
    BOOLEAN_COMPARED_AS_TEXT = "boolean-compared-as-text",
        "A bare `true` was \"1\", so it never equalled `true` or \"true\". The comparison stays as it was.",
        "\"${var.enabled == true}\"" => "var.enabled == \"true\"";
    BOOLEAN_FORM = "boolean-form",
        "0.11 also took 1, 0, \"True\", \"t\" and, in an argument, the empty string for booleans.",
        "encrypted = 1" => "encrypted = true";
    STRING_VALUES = "string-values",
        "Every scalar in a 0.11 list or map was a string, which `jsonencode`, `contains` and `index` would notice.",
        "locals {\n  limits = { cpu = 2 } # given to jsonencode\n}" => "locals {\n  limits = { cpu = \"2\" } # given to jsonencode\n}";
    EMPTY_COALESCE = "empty-coalesce",
        "Where all arguments are empty, `coalesce` and `coalescelist` gave the empty value and now fail.",
        "\"${coalesce(var.a, var.b)}\"" => "try(coalesce(var.a, var.b), \"\")";
    SUBSTR_ZERO = "substr-zero",
        "With a length of 0, 0.12's `substr` gives the whole rest of the string.",
        "\"${substr(var.s, 0, var.n)}\"" => "tonumber(var.n) == 0 ? \"\" : substr(var.s, 0, var.n)";
    BYTES_AND_CHARACTERS = "bytes-and-characters",
        "`length` and `substr` counted bytes and now count characters. This is reported, and `length` is kept, \
         where some known value is not ASCII.",
        "\"${length(\"héllo\")}\"" => "length(replace(urlencode(\"héllo\"), \"/%../\", \".\"))";
    FILE_HASH = "file-hash",
        "0.12's `file` reads only UTF-8, so a file is hashed or encoded by a function of its own.",
        "\"${base64sha256(file(\"a.zip\"))}\"" => "filebase64sha256(\"a.zip\")";
    FORMAT_VERB = "format-verb",
        "Given an argument of another type, 0.11's verbs printed a complaint or a character where 0.12's convert \
         it. The old text is kept, and the correction is offered.",
        "\"${format(\"%d\", var.port)}\"" => "format(\"%%!d(string=%s)\", var.port)";
    IGNORE_CHANGES = "ignore-changes",
        "An entry was a prefix of flat attribute names, and is now the path of one value. It ignores what it did.",
        "ignore_changes = [\"tags.%\", \"tags.audit.io/stamp\"]" => "ignore_changes = [tags[\"audit.io/stamp\"]]";
    CONNECTION_HOST = "connection-host",
        "In 0.11 a provider could supply the host of a connection.",
        "connection {\n  user = \"core\"\n}"
        => "connection {\n  host = coalesce(self.public_ip, self.private_ip)\n  user = \"core\"\n}";
    MODULE_SOURCE = "module-source",
        "0.12 takes a source without `./` for an address in the registry, and rejects a `version` for any other.",
        "source = \"parts/notes\"" => "source = \"./parts/notes\"";
    OVERRIDE = "override",
        "What an override file alone declares moves to an ordinary file beside it. What 0.11 ignored there \
         (`lifecycle`, `depends_on`, `provider`, a `count` of 1) is commented out. A required argument that \
         only an override sets gets a `null` in the first block.",
        "# site_override.tf\nresource \"random_id\" \"new\" {}" => "# site_declared.tf\nresource \"random_id\" \"new\" {}";
    MAP_MERGE = "map-merge",
        "0.11 merged a map that a stack was given into the variable's default, and 0.12 replaces the default. A local \
         value now does the merge, and the references read that. 0.11 also merged the values of several variable \
         files, so the last of those gets all the entries.",
        "variable \"disk\" {\n  default = { kind = \"ssd\" }\n}"
        => "variable \"disk\" {\n  type    = map(string)\n  default = {}\n}\n\nlocals {\n  # A given map is merged into these defaults, as Terraform 0.11 did.\n  disk = merge({ kind = \"ssd\" }, var.disk)\n}";
    OUTPUT_TYPE = "output-type",
        "0.11 stored a stack's outputs as text. Another stack that compares one with \"true\" or \"3\" would get \
         another answer if it became a boolean or a number.",
        "output \"is_prod\" {\n  value = \"${terraform.workspace == \"prod\"}\"\n}"
        => "output \"is_prod\" {\n  value = tostring(terraform.workspace == \"prod\")\n}";
    JSON_BY_NAME = "json-by-name",
        "0.11 took any file that starts with a brace for JSON, and 0.12 goes by the name. JSON in a `.tf` or \
         `.tfvars` file is written in the native syntax.",
        "{\"zone\": \"east\"}" => "zone = \"east\"";
    TEMPLATE = "template",
        "From version 2, the template provider reads templates in 0.12's language.",
        "echo $$(date)" => "echo $(date)";
    SHARED_FILE = "shared-file",
        "A file that is linked into several modules is rewritten once, which fails if they need different texts.",
        "ln -s ../common.tf" => "";
    LAYOUT = "layout",
        "Rewritten files are indented and aligned as 0.12's `terraform fmt` does, and keep their line ends.",
        "variable name { default = 1, description = \"…\" }"
        => "variable \"name\" {\n  default     = 1\n  description = \"…\"\n}";
    TOO_LARGE = "too-large",
        "A value or an expression that doubles at each step would fill the memory, so it is refused past a limit.",
        "locals {\n  l1 = { a = \"${local.l0}\", b = \"${local.l0}\" }\n  l2 = { a = \"${local.l1}\", b = \"${local.l1}\" }\n  # and so on\n}" => "";
    UNSUPPORTED = "unsupported",
        "Some things have no spelling in 0.12, or were faults that 0.11 only met when it got there.",
        "\"${aws_instance.web.ebs_block_device.2576023345.volume_id}\"" => "";
}
