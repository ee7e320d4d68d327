"""Reading users' files, and writing those that they download."""
