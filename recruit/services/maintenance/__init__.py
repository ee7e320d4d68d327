"""Keeping indexes and files in line with the database."""
