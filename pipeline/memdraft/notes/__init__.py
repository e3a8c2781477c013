"""Write agents' working notes: `remember`, `handoff` and `consolidate`. No other code writes notes."""
