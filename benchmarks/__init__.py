"""Times rankbench beside its peers. Run: make bench, or make bench ONLY="engines grid"."""
