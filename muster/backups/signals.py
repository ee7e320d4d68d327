"""What a restore announces to the apps. Both are sent inside its transaction."""

from django.dispatch import Signal

# Sent on the site that is about to be replaced, if there is one, with the backup's `made_at`. A receiver
# reads what must outlast the restore, and returns it in a dictionary.
site_replacing = Signal()
# Sent on the restored site, with the backup's `made_at`, the restore's `began_at`, and what was returned.
# A receiver may return jobs, which the restore then runs to completion.
site_restored = Signal()

# The name in the audit trail for what receivers do.
RESTORER = "A restore"
