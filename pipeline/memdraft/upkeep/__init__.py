"""Keep the merged canon in order: retire, move, restore, merge, decay, resolve, check and status."""
