"""Takes a shell line apart into the commands that it would run and the paths that they touch."""
