"""What the repository bears out: cited paths, scopes and entities."""
