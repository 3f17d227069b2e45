"""What the screens of a lesson and of a level both need."""

import threading
from importlib import import_module
from typing import Any

from mctui.course.progress import CourseProgress, record
from mctui.ui.pane.screen import CURSOR_KEYS, NUMBER_KEYS, PANEL_KEYS, SPEED_KEYS, PaneScreen

COURSE_KEYS = [*SPEED_KEYS, *CURSOR_KEYS, *NUMBER_KEYS, *PANEL_KEYS]
COURSE_LEGEND = (
    "Q what the agent believes an action is worth   N how many returns it has had\n"
    "★ the agent's choice   – no estimate   ? not seen yet   ■ the end\n"
    "✗ not a best action   ✓ a best one"
)


def import_solver_ahead() -> None:
    """So that showing the exact values later does not wait for SciPy."""
    threading.Thread(target=import_module, args=["scipy.sparse.csgraph"], daemon=True).start()


def save_progress(screen: PaneScreen[Any, Any], added: CourseProgress) -> None:
    """In the lab's thread, so that no key waits for the disk."""
    screen.send(lambda _: record(added), lambda warning: screen.app.warn(warning) if warning else None)
