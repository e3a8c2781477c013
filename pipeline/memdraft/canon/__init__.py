"""Read the canon (its entries, documents, layouts, archives and ledger), and apply a draft to it."""
