"""The canon: its entries, documents, layouts, archives and ledger, and applying a draft to them."""
