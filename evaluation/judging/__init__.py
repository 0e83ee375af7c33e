"""Making judgments: the pool, the store, agreement, and what is known before it is complete."""
