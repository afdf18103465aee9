"""Over a third of grading's time went to page faults, as each block's buffers were freed and mapped again."""

ALLOCATOR_ENVIRONMENT = {
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(96 * 2**20),
    "_RJEM_MALLOC_CONF": "narenas:1",  # Polars' threads then reuse each other's freed memory.
}
"""For the processes that grade. Allocators read it as a process starts."""
