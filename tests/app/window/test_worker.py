import threading

from PySide6.QtCore import QCoreApplication, QEvent

from grainscope.errors import GrainscopeError
from grainscope_app.window.controllers.worker import Worker, stop_all_work
from tests.app.window.driving import pause, until


def endless(progress):
    while True:
        progress(0.5)
        threading.Event().wait(0.002)


def test_the_job_runs_on_another_thread_and_the_answer_comes_on_this_one():
    worker, heard = Worker(), []
    worker.request(lambda _: threading.get_ident(), lambda there: heard.append((there, threading.get_ident())))
    until(lambda: heard)
    assert heard[0][0] != heard[0][1] == threading.get_ident()


def test_the_answer_to_a_replaced_request_is_dropped_even_if_it_ran_to_its_end():
    worker, heard, gate = Worker(), [], threading.Event()
    worker.request(lambda _: gate.wait() and "first", heard.append)
    worker.request(lambda _: "second", heard.append)
    worker.request(lambda _: "third", heard.append)
    gate.set()
    until(lambda: not worker.busy)
    assert heard == ["third"]


def test_enqueued_jobs_all_run_in_order():
    worker, heard = Worker(), []
    for number in range(5):
        worker.enqueue(lambda _, number=number: number, heard.append)
    until(lambda: not worker.busy)
    assert heard == [0, 1, 2, 3, 4]


def test_cancel_stops_the_job_in_silence():
    worker, heard = Worker(), []
    worker.request(endless, heard.append, heard.append)
    worker.cancel()
    until(lambda: not worker.busy)
    assert heard == []


def test_an_error_arrives_as_its_message():
    def refuse(_):
        raise GrainscopeError("The disk is full.")

    worker, heard = Worker(), []
    worker.failed.connect(heard.append)
    worker.enqueue(refuse)
    worker.enqueue(lambda _: 1 / 0)
    until(lambda: not worker.busy)
    assert heard[0] == "The disk is full."
    assert "ZeroDivisionError" in heard[1]


def test_a_destroyed_worker_stops_its_job_and_calls_nobody():
    worker, heard, ended = Worker(), [], threading.Event()

    def job(progress):
        try:
            endless(progress)
        finally:
            ended.set()

    worker.request(job, heard.append, heard.append)
    worker.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    until(ended.is_set)
    pause(0.02)
    assert heard == []


def test_stopping_all_work_also_drops_what_waits():
    worker, heard = Worker(), []
    worker.enqueue(endless)
    worker.enqueue(lambda _: heard.append("ran"))
    stop_all_work()
    until(lambda: not worker.busy)
    assert heard == []
