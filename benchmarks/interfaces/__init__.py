"""Every feature's own time and memory, through every way in."""
