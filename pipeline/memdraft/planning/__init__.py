"""Everything that builds a draft."""
