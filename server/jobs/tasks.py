from server.jobs.celery import WORK_TASK, app
from server.jobs.worker import this_worker


@app.task(name=WORK_TASK)
def work(queue: str) -> None:
    this_worker.answer(queue)
