"""The notice of a long build, on a terminal. compiler/test_compiling.py has it in a log."""

import os
import pty
from contextlib import suppress

SLOW_BUILD = """
def test_it(pe, pytestconfig):
    with pytestconfig.pluginmanager.get_plugin("rocshmem-worker").building():
        time.sleep(1.5)
"""


def test_the_notice_is_gone_when_the_result_comes(project):
    project.tests(SLOW_BUILD)
    screen, terminal = pty.openpty()
    process = project.start("--rocshmem-backend=cpu", stdout=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # which is how a terminal ends
        while piece := os.read(screen, 4096):
            shown += piece
    os.close(screen)
    process.communicate()
    notice = b"rocshmem: compiling..."
    assert notice + b"\b" * len(notice) + b"\x1b[K. " in shown
