import threading
import time

import polars as pl
import pytest

from kpc_tools.classifier.kernels import thread_count
from kpc_tools.classifier.side_by_side import side_by_side

TEXTS = pl.Series(["milk"])


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "4")


@pytest.mark.parametrize(("kind", "cores"), [("builtin", 2), ("tfidf-logistic", 4)])
def test_results_keep_their_order_and_the_cores_are_shared(kind, cores):
    def work(item, report):
        report(1)
        return item, thread_count()

    reports = []
    assert side_by_side(work, "ab", reports.append, kind, TEXTS) == [("a", cores), ("b", cores)]
    assert max(reports) == 1


def test_an_interruption_stops_the_other_work():
    both_started, finished = threading.Barrier(2), []

    def work(item, report):
        both_started.wait()
        if item == "interrupted":
            raise KeyboardInterrupt
        for _ in range(3_000):
            report(0)
            time.sleep(0.01)
        finished.append(item)

    with pytest.raises(KeyboardInterrupt):
        side_by_side(work, ["interrupted", "long"], lambda _: None, "builtin", TEXTS)
    assert not finished
