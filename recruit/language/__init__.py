"""Words, stems and phrase keys, which graphs, embeddings and the linker share."""
