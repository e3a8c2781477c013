"""Daily notes, the active context, keyed entries and handoffs: the only code that writes notes."""
