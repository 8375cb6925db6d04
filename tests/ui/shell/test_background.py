import gc
import threading

import pytest

from ceils_ui.shell.background import Job


@pytest.mark.parametrize("dropped", [False, True])
def test_a_job_ends_after_its_step_when_cancelled_or_dropped(dropped):
    started, release = threading.Event(), threading.Event()
    job = Job([lambda: (started.set(), release.wait(10))] * 5)
    status, thread = job.status, job._thread
    started.wait(10)
    if dropped:
        del job
        gc.collect()
    else:
        job.cancel()
    release.set()
    thread.join(10)
    assert (len(status.finish_times), thread.is_alive()) == (1, False)
