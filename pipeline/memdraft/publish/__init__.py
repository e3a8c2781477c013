"""The rolling pull request: its branch (git), the request itself (gh) and its body."""
