"""How large a file may be. docs/formats.md lists these."""

MB = 1 << 20

# A whole Wikidata dump unpacks to well over a terabyte.
MAX_UNPACKED_BYTES = 4_000_000 * MB
# Real exports shrink some 3 to 50 times. Small files may shrink more, and cost nothing.
MAX_EXPANSION = 300
EXPANSION_ALLOWANCE = 32 * MB
MAX_ARCHIVE_FILES = 500_000
# A workbook's distinct strings are held in memory while it is read.
MAX_WORKBOOK_BYTES = 1000 * MB
# A bibliography is parsed whole.
MAX_BIBLIOGRAPHY_BYTES = 200 * MB
MAX_RECORD_BYTES = 16 * MB
MAX_ROW_LINES = 100_000
# Excel's own limits.
MAX_COLUMNS = 16_384
MAX_SHEET_ROWS = 1_048_576
