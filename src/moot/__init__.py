"""Models from different labs debate a change, a plan or a decision."""
