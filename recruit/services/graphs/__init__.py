"""A workspace's knowledge graphs, and look-ups in live ones."""
