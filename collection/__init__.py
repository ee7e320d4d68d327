"""From a crowd to a list of entities."""
