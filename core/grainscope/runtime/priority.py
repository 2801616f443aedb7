"""Lets background threads give way to the window's own thread when the cores are short."""

import ctypes
import math
import os
import sys
import threading
import time
from contextlib import suppress

# Each is (ordinary, patient). On Linux these get a half and a fifth of the main thread's share.
_NICENESS = 3, 7
_WINDOWS_PRIORITY = -1, -2  # THREAD_PRIORITY_BELOW_NORMAL, THREAD_PRIORITY_LOWEST
_MACOS_QOS_CLASS = 0x15, 0x11  # QOS_CLASS_DEFAULT, QOS_CLASS_UTILITY

BEAT, LATE, LONGEST_WAIT = 0.01, 0.02, 0.15
"""Seconds: between the window's beats; after which one is late; and after which nobody waits for it any longer."""

_favoured = threading.Event()
_last_beat = -math.inf


def favour_main_thread() -> None:
    """From now on `give_way` has an effect. A command has no window to favour, and keeps its full priority."""
    _favoured.set()


def give_way(patient: bool = True) -> None:
    """Put the calling thread behind the main one, and a `patient` thread behind the others too."""
    if not _favoured.is_set():
        return
    if sys.platform == "win32":
        this_thread = ctypes.c_void_p(-2)  # What GetCurrentThread returns.
        ctypes.windll.kernel32.SetThreadPriority(this_thread, _WINDOWS_PRIORITY[patient])
    elif sys.platform == "darwin":
        ctypes.CDLL(None).pthread_set_qos_class_self_np(_MACOS_QOS_CLASS[patient], 0)
    elif sys.platform == "linux":
        with suppress(PermissionError):  # A sandbox may forbid it, and a thread that is further behind stays there.
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))  # On waking, it displaces no other thread.
            niceness = os.getpriority(os.PRIO_PROCESS, os.getpid()) + _NICENESS[patient]
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), niceness)


def beat() -> None:
    """The window calls this from a timer, which comes late whenever the window is busy."""
    global _last_beat
    _last_beat = time.monotonic()


def step_aside() -> None:
    """Wait while the window is busy. Work in Python takes the interpreter from it, whatever the priorities."""
    while LATE < time.monotonic() - _last_beat < LONGEST_WAIT:
        time.sleep(BEAT / 2)
