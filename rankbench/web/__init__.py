"""The pages of `rankbench serve`."""
