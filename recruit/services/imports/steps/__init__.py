"""The steps of an import's job. `importing` runs `storing`, which calls the others for each batch."""
