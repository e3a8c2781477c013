"""Read and write files safely: encodings, atomic writes, locks, patches and YAML."""
