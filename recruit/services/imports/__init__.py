"""Starting, answering and undoing imports and fetches. `steps` holds what jobs run."""
