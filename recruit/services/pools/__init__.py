"""Pools and their indexes. `steps` holds what jobs run."""
