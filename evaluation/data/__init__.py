"""Judgments and runs: reading them, writing them and matching their ids."""
