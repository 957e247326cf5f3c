"""Stated limits, set well above real use. Input past one is refused before any work starts."""

MAX_SERIES_LENGTH = 2**26
MAX_FITS = 20_000_000
MAX_JOBS = 100_000
MAX_CELLS = 200_000
MAX_ESTIMATORS = 2_000  # in one grid
MAX_RESAMPLES = 1_000_000
MAX_TRAINING_SAMPLES = 2**29
# For a learner that keeps only the features of its series.
MAX_STREAMED_SAMPLES = 2**35
MAX_TRAINING_RECORDS = 10_000_000
MAX_DATA_FILE_BYTES = 4 * 2**30
# A compressed data file may unpack to this many times its size, and always to that many bytes.
MAX_PACKING_RATIO = 200
UNPACKED_BYTES_ALLOWED = 32 * 2**20
MAX_DATA_COLUMNS = 16_384
MAX_MANIFEST_BYTES = 8 * 2**20
MAX_MANIFEST_VALUES = 1_000_000
MAX_MANIFEST_DEPTH = 32

# Past this many fits, per-record metric rows and series values are written as Parquet only.
CSV_FIT_LIMIT = 100_000
