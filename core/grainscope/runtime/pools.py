"""Thread pools that start no thread once their work has begun."""

import threading
from concurrent.futures import ThreadPoolExecutor


def started_pool(threads: int, name: str = "") -> ThreadPoolExecutor:
    """A plain pool starts its threads as work arrives. On Windows, that can hang while a worker loads a library."""
    pool, all_started = ThreadPoolExecutor(threads, name), threading.Event()
    try:
        for _ in range(threads):
            pool.submit(all_started.wait)
    finally:
        all_started.set()
    return pool
