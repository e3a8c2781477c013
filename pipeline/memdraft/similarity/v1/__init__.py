"""Read a text into hashed terms, exactly as the sketches in users' ledgers were made. FROZEN.

A sketch holds no words, so it can never be made again: it keeps a rewording rejected only while the
same text gives the same terms. Nothing here may change what it returns, not even the order of a word
list. The docstring of `memdraft.similarity` says where to make a change instead.

    word_lists   the words that version 1 knows
    stems        the English stemmer
    terms        the hashes, the bits of a role, and the sample that stands for a long text
    vocabulary   one word -> its term
    words        Markdown -> words, phrases and quantities
    clauses      words -> terms with their roles; `read_terms` is the way in
"""
