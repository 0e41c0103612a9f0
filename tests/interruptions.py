"""Running code in the middle of a call, at the places where Python runs the collector and signal handlers."""

import gc
import sys
from contextlib import contextmanager
from inspect import CO_GENERATOR


class CtrlC(KeyboardInterrupt):
    pass


def press_ctrl_c():
    raise CtrlC


@contextmanager
def interrupted(after, action):
    """Run `action` at the start of a function or the return of a built-in, once `after` of those have passed.

    It yields a list, which is empty afterwards if there were not so many.
    """
    happened = []

    def count(frame, event, _):
        nonlocal after
        # Python would only print what is raised as a generator is closed, or as a lock is freed.
        is_ours = frame.f_globals.get("__name__", "").startswith("acecs") and not frame.f_code.co_flags & CO_GENERATOR
        is_ours = is_ours and frame.f_code.co_qualname not in ("JobQueue.__del__", "free_lock")
        if is_ours and event in ("call", "c_return") and not happened and (after := after - 1) < 0:
            happened.append(True)
            action()

    gc.disable()  # Or the count would take in the closing of old Worlds.
    sys.setprofile(count)
    try:
        yield happened
    except CtrlC:
        pass
    finally:
        sys.setprofile(None)
        gc.enable()
