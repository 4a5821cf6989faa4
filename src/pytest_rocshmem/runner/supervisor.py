"""What the pool's launcher starts on each rank. It forks the PE and outlives it.

So the controller learns how a PE ended, and the launcher does not kill its peers before they have
said where they stand.
"""

from __future__ import annotations

import os
import sys

from . import launcher
from .channel import TICKET_VARIABLE, Channel


def main() -> None:
    ticket = os.environ.pop(TICKET_VARIABLE)
    launch = launcher.detect()
    rank = launch.rank if launch else int(os.environ["PMIX_RANK"])
    lifeline = Channel.connect(ticket, "lifeline", rank)
    plan = lifeline.receive()
    if plan is None:
        return
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        lifeline.send("ended", status=status)
        lifeline.receive()
        os._exit(0)

    os.setpgid(0, 0)
    for name, value in plan["environment"].items():
        os.environ.pop(name, None) if value is None else os.environ.update({name: value})
    if plan["cpus"]:
        os.sched_setaffinity(0, plan["cpus"])
    os.chdir(plan["directory"])
    sys.path[:] = plan["path"]
    from .worker import Worker

    sys.exit(Worker(ticket, rank, lifeline, plan).run_pytest())
