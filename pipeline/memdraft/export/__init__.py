"""Write the merged canon in the formats of other tools, one module for each format."""
