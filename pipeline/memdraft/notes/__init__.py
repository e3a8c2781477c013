"""Keep agents' working memory. No other code writes notes.

remember, forget, handoff, consolidate   one module for each command; `capture` is `remember --hook`
validate, priority, preview              what `remember` refuses, where it writes and what it answers
keyed, keyed_rules                       entries that are stored under a key, and their types
states, find_note                        which notes are still live, and which one a writer means
paths, templates, bullets, edits         the Markdown files: their names, first text, bullets and edits
local_records                            the JSON lines that stay on this machine
"""
