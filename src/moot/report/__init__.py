"""Pure functions of a result, a module for each format.

What they show is chosen in `outline`, `grid` and `sections`, and phrased in `wording`. A format only lays it out.
"""
