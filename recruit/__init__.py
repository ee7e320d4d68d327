"""From posts to a crowd."""
