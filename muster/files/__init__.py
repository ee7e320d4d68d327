"""Users' files, in and out: `streams`, `text`, `tables`, `dates` and `exports`."""
