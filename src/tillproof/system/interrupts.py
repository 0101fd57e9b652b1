"""Turns Ctrl-C and its like into a KeyboardInterrupt that is neither lost nor mangled."""

import _thread
import signal
import sys
import threading
from queue import Empty, SimpleQueue
from types import FrameType
from typing import TypeVar

_Item = TypeVar("_Item")
STOPS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]
_AGAIN_S = 0.02
_WAKING_S = 0.2
_interrupted = threading.Event()


def interrupt_on_stops(*, once: bool = False) -> None:
    """With `once`, later ones cannot cut the cleaning up short, and none is left ignored."""

    def stop(_number: int, frame: FrameType | None) -> None:
        # An import turns the exception into another, or leaves half a module for the cleaning up.
        if _is_importing(frame):
            _again()
            return
        if once and _interrupted.is_set():
            return
        _interrupted.set()
        raise KeyboardInterrupt

    def unraisable(lost: "sys.UnraisableHookArgs") -> None:
        if lost.exc_type is KeyboardInterrupt:  # It struck in a finalizer.
            _interrupted.clear()
            _again()
        elif not _interrupted.is_set():  # What was left half made cannot finalize itself.
            sys.__unraisablehook__(lost)

    sys.unraisablehook = unraisable
    for number in STOPS:
        if once or signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, stop)


def ignore_stops() -> None:
    for number in STOPS:
        signal.signal(number, signal.SIG_IGN)


def die_on_stops() -> None:
    """For the time when Python is starting or ending, and nothing could catch an exception."""
    for number in STOPS:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)


def interrupt_main() -> None:
    # A job in the background of a script ignores SIGINT.
    number = next((n for n in STOPS if callable(signal.getsignal(n))), None)
    if number is None:
        return
    if sys.platform == "win32":
        _thread.interrupt_main(number)
    else:  # A real signal also wakes a blocked system call.
        signal.pthread_kill(threading.main_thread().ident or 0, number)


def next_of(queue: "SimpleQueue[_Item]") -> _Item:
    """A plain wait would miss Ctrl-C on Windows, and on any thread but the main one."""
    while True:
        if _interrupted.is_set() and threading.current_thread() is not threading.main_thread():
            raise KeyboardInterrupt
        try:
            return queue.get(timeout=_WAKING_S)
        except Empty:
            continue


def _is_importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def _again() -> None:
    def later() -> None:
        threading.Event().wait(_AGAIN_S)
        interrupt_main()

    _thread.start_new_thread(later, ())  # A Thread takes locks that the interrupted code may hold.
