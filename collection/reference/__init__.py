"""Reference lists: reading one from a table or a graph, and reading a campaign's values from its cells."""

from collection.reference.cells import readings_of
from collection.reference.entries import DESCRIPTION, Entry, split_qualifier
from collection.reference.graphs import GraphEntries
from collection.reference.tables import TableEntries, noun_headings
