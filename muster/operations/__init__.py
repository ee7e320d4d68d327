"""What operators need: metrics, backups and restoring."""
