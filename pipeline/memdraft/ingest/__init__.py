"""From note files to single memories: find them (`sources`), split them (`split`) and fill their fields (`note`)."""
