"""The limits on input that are OI's own."""

MAX_TEXT_LENGTH = 10_000
MAX_BULK_RECORDS = 10_000
# At four bytes a character, these must fit in an entry of a PostgreSQL index.
MAX_ID_LENGTH = 512
MAX_TYPE_LENGTH = 255

# Tab and the line endings are layout. Joiners and direction marks, which many scripts need, are
# not control characters.
CONTROL_CHARACTERS = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"
