"""Split a note into memories.

normalize   undo callouts and joined fields
outline     the note as a tree of sections
rules       a first split, by fixed rules
passages    the note as a flat list of paragraphs, items, rows and code
features    what each gap between two passages looks like
boundaries  the model that decides each gap, and what overrules it
units       the blocks, shape and headings of each resulting memory
splitter    the steps above, in order
size_limits cut a memory that is too long
"""
