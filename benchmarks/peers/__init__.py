"""The programs that Muster is timed beside."""
