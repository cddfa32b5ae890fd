host=${host}
%{ if port == "80" }plain%{ else }other%{ endif }
${join(",", list("a", "b"))}
