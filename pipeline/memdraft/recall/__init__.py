"""Getting knowledge back: search, why, facts and the brief."""
