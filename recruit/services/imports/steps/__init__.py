"""The steps of an import's job: `importing` runs `storing`, which asks the others about each batch."""
