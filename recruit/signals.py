"""What `recruit` announces to the apps above it. Both are sent with `person`, inside the transaction."""

from django.dispatch import Signal

# Sent before the person's row goes.
person_erased = Signal()
person_opted_out = Signal()
