"""Read knowledge back for agents and people: `search`, `brief`, `why` and `facts`."""
