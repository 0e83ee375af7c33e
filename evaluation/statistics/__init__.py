"""How sure a difference between systems is. Every comparison is paired by topic."""
