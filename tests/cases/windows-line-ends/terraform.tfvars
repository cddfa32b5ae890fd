motd = <<EOF
héllo
EOF
