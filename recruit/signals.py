"""What `recruit` announces to the apps above it. Each is sent with the `person` or the `pool`."""

from django.dispatch import Signal

# Sent inside the erasing transaction, before the person's row goes.
person_erased = Signal()
# A receiver returns what erasing the person would cost in its app, as a list of sentences.
erasure_previewed = Signal()
# Sent inside the transaction that opts them out.
person_opted_out = Signal()
# A receiver returns what its app holds about the person, as a dictionary of sections for their export.
person_exported = Signal()
# A receiver raises MusterError to keep the pool.
pool_deleting = Signal()
