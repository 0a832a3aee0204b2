"""Python's own sleep fails under libfaketime 0.9.10, which shifts its monotonic deadline."""

import select
import time

time.sleep = lambda seconds: select.select([], [], [], seconds)
