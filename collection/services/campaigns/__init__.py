"""Starting, editing, watching and exporting campaigns."""
