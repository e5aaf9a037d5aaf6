"""Runs a list of `candela batch` on a Dask cluster. Only this module needs `distributed`."""

import asyncio
import contextlib
import json
import os
import subprocess
import threading
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import distributed

from candela._dataset import Dataset
from candela._library import PROGRAM, AnyPath, CandelaError

Result = dict[str, Any]
Device = str | int | Callable[[distributed.Worker], str | int]


class _Runner:
    """A worker's `candela batch -`, which keeps its engine from one task to the next, and outlives bad models."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.call: tuple[list[str], str] | None = None
        self.process: subprocess.Popen[bytes] | None = None
        self.guard = threading.Lock()  # of the process's start and end, and of the next two
        self.user: str | None = None  # the run that last gave it jobs
        self.ended: set[str] = set()  # runs whose tasks may still arrive, since Dask cannot stop one that has begun

    def run(self, run: str, flags: list[str], folder: str, jobs: list[tuple[int, bytes]]) -> list[Result]:
        with self.lock:
            with self.guard:
                if run in self.ended:
                    return []
                if self.call != (flags, folder):
                    self.close()
                    command, pipe = [str(PROGRAM), "batch", "-", *flags], subprocess.PIPE
                    self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=folder)
                    self.call, self.lines = (flags, folder), 0
                self.user = run
            assert self.process and self.process.stdout
            numbers = {self.lines + 1 + index: number for index, (number, _) in enumerate(jobs)}
            self.lines += len(jobs) + 1
            # On a thread, since the first results can fill their pipe before the last job has been read.
            text = b"".join(line + b"\n" for _, line in jobs) + b"\n"
            writer = threading.Thread(target=self._write, args=(self.process.stdin, text))
            writer.start()
            answers = [self.process.stdout.readline() for _ in jobs]
            writer.join()
            if not answers[-1].endswith(b"\n"):
                with self.guard:
                    self.close()
                raise CandelaError("`candela batch` ended on a worker, whose log says why", "no_device")
            return [result | {"line": numbers[result["line"]]} for result in map(json.loads, answers)]

    @staticmethod
    def _write(stream: Any, text: bytes) -> None:
        with contextlib.suppress(BrokenPipeError):  # the reader finds that it has ended
            stream.write(text)
            stream.flush()

    def end(self, run: str, abandons: bool) -> None:
        """Gives the device back, unless another run is using it."""
        with self.guard:
            self.ended.add(run)
            if self.user != run or not self.process:
                return
            if abandons:
                self.call = None  # so that no other run takes the process over
                self.process.kill()  # which is safe for a batch at any time
        with self.lock, self.guard:
            if self.user == run:
                self.close()

    def close(self) -> None:
        if self.process:
            self.process.communicate()
        self.process = self.call = None


def _get_runner(worker: distributed.Worker) -> _Runner:
    runner: _Runner = vars(worker).setdefault("candela_runner", _Runner())
    return runner


def _run_jobs(jobs: list[tuple[int, bytes]], run: str, flags: list[str], folder: str, device: Device) -> list[Result]:
    worker = distributed.get_worker()
    words = ["--device", str(device(worker) if callable(device) else device), *flags]
    return _get_runner(worker).run(run, words, folder, jobs)


async def _end_run(run: str, abandons: bool, dask_worker: distributed.Worker) -> None:
    await asyncio.to_thread(_get_runner(dask_worker).end, run, abandons)


def _ask_batch(results: Path, *words: str | Path) -> list[Result]:
    command: list[str | Path] = [PROGRAM, "batch", "--results", results, *words]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        raise CandelaError(done.stderr.decode(errors="replace").strip())
    return [json.loads(line) for line in done.stdout.splitlines()]


def run_batch(
    client: distributed.Client,
    jobs: AnyPath,
    flags: Sequence[str] = (),
    *,
    device: Device = "auto",
    results: AnyPath | None = None,
    chunk: int = 8,
    on_result: Callable[[Result], object] | None = None,
) -> list[Result]:
    """Runs the jobs that have no result that still stands, and gives the results of all, in the list's order.

    `flags` are those of `candela batch`, and the file of results is the same, so either can go on where the other
    stopped. The workers must see the same files, and take relative paths from this process's folder. `device` may be a
    function that picks one for each worker. A task is `chunk` jobs, and `on_result` gets each new result as it comes.
    """
    if isinstance(flags, str) or chunk < 1:
        raise ValueError("flags must be a list of words, and chunk at least 1")
    for name in {flag.partition("=")[0] for flag in flags} & {"--shard", "--results", "--dry-run"}:
        raise ValueError(f"{name} is not for a cluster, which shares out the list and keeps one file of results")
    path = Path(jobs).absolute()
    record = Path(results) if results else path.with_name(path.name.removesuffix(".jsonl") + ".results.jsonl")
    _ask_batch(record, "-")  # with no jobs, it makes the file, or mends a line that a kill has cut short
    known = {result["line"]: result for result in _ask_batch(record, "--dry-run", *flags, "--", path)}
    lines = path.read_bytes().split(b"\n")
    due = [number for number, result in known.items() if result["status"] == "pending" or result.get("transient")]
    pending = [(number, lines[number - 1]) for number in due]
    chunks = [pending[start : start + chunk] for start in range(0, len(pending), chunk)]
    run, finished = uuid.uuid4().hex, False
    futures = client.map(_run_jobs, chunks, run=run, flags=list(flags), folder=os.getcwd(), device=device, pure=False)
    try:
        with record.open("a", encoding="utf-8") as file:
            for future in distributed.as_completed(futures):
                for result in future.result():
                    print(json.dumps(result, separators=(",", ":")), file=file, flush=True)
                    known[result["line"]] = result
                    if on_result:
                        on_result(result)
                future.release()
        finished = True
    finally:
        client.cancel(futures)
        client.run(_end_run, run, not finished, on_error="ignore")
    _ask_batch(record, "-")  # this drops the lines that new ones have replaced
    for folder in {result["dataset"] for result in known.values() if "dataset" in result and not result.get("old")}:
        Dataset.write_index(folder)
    return list(known.values())
