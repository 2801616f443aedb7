"""Lets background threads give way to the window's own thread when the cores are short."""

import ctypes
import os
import sys
import threading
from contextlib import suppress

# Each is (ordinary, patient). On Linux these get a half and a fifth of the main thread's share.
_NICENESS = 3, 7
_WINDOWS_PRIORITY = -1, -2  # THREAD_PRIORITY_BELOW_NORMAL, THREAD_PRIORITY_LOWEST
_MACOS_QOS_CLASS = 0x15, 0x11  # QOS_CLASS_DEFAULT, QOS_CLASS_UTILITY

_favoured = threading.Event()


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
