export:
  targets: [agents-md]
