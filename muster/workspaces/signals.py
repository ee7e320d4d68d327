"""What the apps are told when a workspace is deleted."""

from django.dispatch import Signal

# Sent with `workspace` and `even_if_owing` inside the transaction that hides it. A receiver raises
# MusterError to keep it.
workspace_deleting = Signal()
# Sent with `workspace` once its jobs have stopped, while its rows still say which files are its own.
workspace_purging = Signal()
