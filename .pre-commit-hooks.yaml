- id: memdraft-check
  name: memdraft check
  description: Fail on an unsafe or unreadable note, or a malformed canon entry, among the staged files.
  entry: memdraft check
  language: python
  require_serial: true
  files: (?i)\.mdc?$|\.(cursor|cline|windsurf)rules(/|$)|^\.memdraft/ledger\.jsonl$|^memdraft\.(ya?ml|json)$
