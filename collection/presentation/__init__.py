"""How things are worded and shown to workers, in their campaign's language and look."""
