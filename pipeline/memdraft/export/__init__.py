"""Write the merged canon in the formats of other tools.

sync            compare the files that agents load with what the canon calls for
entries         choose the entries, their order, their globs and their words
target          what a target is given and returns, and how entries are fitted into a page
agents_md, claude, cursor, copilot, skills   the targets; `rule_files` is what the middle three share
agent_loading   which agent loads which file by itself
checksums       tell an export that a person edited from one that is merely old
hand_edits      name the entry that such a person should edit instead
okf             the playbook as an Open Knowledge Format bundle, on request
"""
