"""Whole search systems: a ranker with its analysis and feedback, and systems made of systems."""
