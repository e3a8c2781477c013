"""Keep the merged canon in order: retire, move, restore, decay and check."""
