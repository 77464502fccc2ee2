import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest

from sklearn_evalx._engine._parallel import Workers


def run(function, tasks, n_jobs, timeout):
    with Workers(None, len(tasks), n_jobs, False, timeout) as workers:
        return workers.map(lambda _, task: (function(task), []), tasks, lambda _, value: value)


def test_a_slow_fit_does_not_pass_because_another_was_awaited_first():
    with joblib.parallel_config(backend="threading"):
        with pytest.raises(TimeoutError, match=r"timeout=0\.3 seconds"):
            run(time.sleep, [0.2, 0.4], 2, 0.3)
        assert run(abs, [-1, -2], 2, 60) == [1, 2]


def outcome_of_a_hang(n_jobs):
    released = threading.Event()
    try:
        return run(released.wait, [60], n_jobs, 0.1)
    except TimeoutError as error:
        return str(error)
    finally:
        released.set()


@pytest.mark.filterwarnings("ignore:Loky-backed", "ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="a fresh process is slow to start")
def test_timeout_holds_inside_another_pool():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        outcomes = pool.map(outcome_of_a_hang, [None, 2])
    with ThreadPoolExecutor(1) as threads:
        outcomes.append(threads.submit(outcome_of_a_hang, None).result())
    outcomes += joblib.Parallel(2, backend="threading")(joblib.delayed(outcome_of_a_hang)(n) for n in (None, 2))
    assert all("timeout=0.1 seconds" in outcome for outcome in outcomes)
