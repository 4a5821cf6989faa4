"""What the pool's launcher starts on each rank. It forks the PE and outlives it.

So the controller learns how a PE ended, and the launcher does not kill its peers before they have
said where they stand.
"""

from __future__ import annotations

import gc
import os
import sys

from . import launcher
from .channel import ENDPOINT_VARIABLE, Channel
from .protocol import Endpoint, Hello, Plan, ProcessEnded, decode


def main() -> None:
    endpoint = decode(os.environ.pop(ENDPOINT_VARIABLE))
    assert isinstance(endpoint, Endpoint)
    launch = launcher.detect()
    rank = launch.rank if launch else int(os.environ["PMIX_RANK"])
    lifeline = Channel.connect(endpoint, Hello("lifeline", rank))
    plan = lifeline.receive()
    if not (isinstance(plan, Plan) and plan.invocation):
        return
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        lifeline.send(ProcessEnded(status))
        lifeline.receive()
        launcher.take_leave()
        os._exit(0)

    os.setpgid(0, 0)
    invocation = plan.invocation
    for name, value in invocation.environment.items():
        os.environ.pop(name, None) if value is None else os.environ.update({name: value})
    if invocation.cpus:
        os.sched_setaffinity(0, invocation.cpus)
    os.chdir(invocation.directory)
    sys.path[:] = invocation.path
    gc.disable()  # until pytest has collected: nearly all that it makes until then stays
    from .pe_pytest import run_pytest
    from .worker import Worker

    run_pytest(Worker(endpoint, rank, lifeline, plan), invocation)
