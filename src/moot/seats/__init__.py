"""The roster, and the transports that reach each kind of seat."""
