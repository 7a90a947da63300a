"""Pure functions of a result, a module for each format. What they say and select is in `outline`."""
