"""A batch on a local Dask cluster."""

import contextlib
import json
import logging
import os
import signal
from pathlib import Path

import distributed

from candela import CandelaError
from candela.dask import run_batch
from support.jobs import DAMAGED, FLAGS, BatchTest


def list_children():
    return [child for path in Path("/proc/self/task").glob("*/children") for child in path.read_text().split()]


class Cluster(BatchTest):
    def test_a_killed_worker_loses_nothing(self):
        jobs = self.write_many()
        self.enterContext(contextlib.chdir(self.folder))
        options = {"threads_per_worker": 1, "dashboard_address": None, "silence_logs": logging.CRITICAL}
        cluster = self.enterContext(distributed.LocalCluster(n_workers=2, **options))
        client = self.enterContext(distributed.Client(cluster))
        with self.assertRaisesRegex(CandelaError, "ended on a worker"):
            run_batch(client, jobs, FLAGS, device=lambda worker: 99, chunk=200)
        self.assertRaisesRegex(CandelaError, "ended on", run_batch, client, jobs, ["--device", "99"], chunk=200)
        self.assertRaisesRegex(ValueError, "--shard", run_batch, client, jobs, ["--shard=0/2"])

        def give_up(result):
            raise LookupError

        self.assertRaises(LookupError, run_batch, client, jobs, FLAGS, on_result=give_up)
        self.assertEqual(list(client.run(list_children).values()), [[], []])  # so no process has a device open
        (self.folder / "jobs.results.jsonl").write_text('{"line":150,"key":"cut sho')
        victim, seen = next(iter(client.run(os.getpid).values())), []

        def kill_half_way(result):
            seen.append(result)
            if len(seen) == 100:
                os.kill(victim, signal.SIGKILL)

        results = run_batch(client, jobs, FLAGS, on_result=kill_half_way)
        self.check_many(results)
        self.assertEqual(self.read_results(), results)
        again = run_batch(client, jobs, FLAGS, on_result=self.fail)
        self.assertEqual(self.unmark(again), results)
        self.assertEqual([each["line"] - 1 for each in again if each.get("old")], list(DAMAGED))
        self.assertEqual(list(map(json.loads, self.candela("batch", jobs, *FLAGS).stdout.splitlines())), again)

        self.write_wall("model3.glb", -3)
        (self.folder / "out/5/color-1.png").unlink()
        (self.folder / "out/5/color-1.png").mkdir()
        for wanted in ({4: "ok", 6: "error"}, {6: "error"}):
            seen.clear()
            run_batch(client, jobs, FLAGS, on_result=seen.append)
            self.assertEqual({each["line"]: each["status"] for each in seen}, wanted)
