import time
from threading import Thread

from bayeslens.dashboard.session import turns


def run(queue, log, name):
    with queue.taking(turns.Turn()):
        log.append(name)


def queued(queue, log, name):
    """Once the run has joined the queue."""
    before, thread = queue._last, Thread(target=run, args=(queue, log, name))
    thread.start()
    while queue._last is before:
        time.sleep(0.001)
    return thread


def test_runs_wait_for_the_one_under_way_and_go_in_the_order_they_came(monkeypatch):
    monkeypatch.setattr(turns, "TURN_SECONDS", 60)
    queue, log = turns.Queue(), []
    with queue.taking(turns.Turn()):
        assert not queue.is_crowded
        threads = [queued(queue, log, name) for name in "abc"]
        assert queue.is_crowded
        log.append("first")
    for thread in threads:
        thread.join()
    assert log == ["first", "a", "b", "c"]


def test_a_long_run_holds_nobody_up(monkeypatch):
    monkeypatch.setattr(turns, "TURN_SECONDS", 0.01)
    queue, log = turns.Queue(), []
    with queue.taking(turns.Turn()):
        queued(queue, log, "next").join(30)
        assert log == ["next"]


def test_slow_work_pauses_for_a_crowd_but_then_gets_a_stretch_of_its_own(monkeypatch):
    monkeypatch.setattr(turns.Queue, "is_crowded", True)
    monkeypatch.setattr(turns, "WORK_SECONDS", 60)
    stop, pauses = turns.GivingWay(), []
    stop._resumed, stop.wait = -60, pauses.append
    assert not any(stop.is_set() for _ in range(100))
    assert pauses == [turns.PAUSE_SECONDS]
