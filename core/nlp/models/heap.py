"""glibc heap tuning. These functions do nothing with another C library."""

import ctypes
import platform

M_ARENA_MAX = -8


def set_single_arena() -> None:
    """Call before starting threads; otherwise each thread's arena retains its peak allocation."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def trim_heap() -> None:
    """Return freed memory to the operating system after loading or running a model."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
