"""How many real regressions stop a commit, and how many good commits are stopped with them."""
