"""Give each memory a kind: front matter first, then the ordered rules, then a linear model."""
