"""The steps of an import's job. `importing` gives `batches` to `storing`, which calls the others."""
