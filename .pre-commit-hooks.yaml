- id: memdraft-check
  name: memdraft check
  description: Fail on an unsafe or unreadable note, or a malformed canon entry.
  entry: memdraft check
  language: python
  pass_filenames: false
  files: (?i)\.mdc?$|^\.memdraft/ledger\.jsonl$|^memdraft\.(ya?ml|json)$
