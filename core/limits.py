"""The limits on input that every app shares."""

MIB = 1024 * 1024

MAX_BODY_BYTES = 1 * MIB
MAX_BULK_BODY_BYTES = 16 * MIB
MAX_UPLOAD_BYTES = 50 * MIB
MAX_UNPACKED_BYTES = 500 * MIB
MAX_UNPACKED_FILES = 50_000
MAX_JSON_DEPTH = 32

# Fewer LLM requests than threads, so that a slow model cannot block other requests.
WORKER_THREADS = 24
MAX_CONCURRENT_LLM_REQUESTS = 16
