"""The most that Tallyard reads. Each limit is far above real use; docs/formats.md lists them."""

MAX_FILE_BYTES = 2 * 2**30
MAX_UNPACKED_BYTES = 2 * 2**30
# A file that unpacks to more than the allowance may grow this many times.
MAX_PACKING_RATIO = 200
PACKING_ALLOWANCE_BYTES = 64 * 2**20
MAX_ARCHIVE_MEMBERS = 200_000
MAX_ARCHIVE_TABLES = 5_000
MAX_ROWS = 30_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 250_000_000
# Short rows are padded to the header's width. Beyond the allowance, the text must pay for that.
CELL_ALLOWANCE = 20_000_000
MAX_CELLS_A_CHARACTER = 2
MAX_NESTING = 100
MAX_CELL_CHARACTERS = 1_000_000
MAX_KEY_BYTES = 2_000  # of UTF-8; an entry of a PostgreSQL index holds about 2,700
MAX_CLASS_CHARACTERS = 200
MAX_CLASSES = 1_000
