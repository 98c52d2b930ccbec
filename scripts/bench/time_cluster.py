"""Print, as JSON, what a build on a local cluster costs. Arguments: a text and a scratch folder."""

import json
import sys
import time
from pathlib import Path

import psutil

from ngram.training.building import files_job
from ngram.training.pipeline import run_to_file


def main(text: str, folder: str) -> None:
    client, peaks = psutil.Process(), {"worker": 0, "client": 0, "workers' CPU": 0.0, "disk": 0}

    sampled = 0.0

    def sample(stage: str, done: int, total: int | None) -> None:
        nonlocal sampled
        if time.perf_counter() < sampled + 0.25 and stage != "Writing":
            return
        sampled = time.perf_counter()
        workers = client.children(recursive=True)
        now = {
            "client": client.memory_info().rss,
            "worker": max((worker.memory_info().rss for worker in workers), default=0),
            "workers' CPU": sum(sum(worker.cpu_times()[:2]) for worker in workers),
        }
        if stage == "Writing":
            now["disk"] = sum(file.stat().st_size for file in Path(folder).glob("ngram-*/*"))
        peaks.update({name: max(peaks[name], value) for name, value in now.items()})

    started = time.perf_counter()
    job = files_job(text, {"cluster": "local", "temp_dir": folder})
    words = run_to_file(job, Path(folder) / "cluster.ngram", sample).words
    workers_seconds = peaks["workers' CPU"]
    costs = {
        "build time": ("s", time.perf_counter() - started),
        "workers' processor time per word": ("ns", 1e9 * workers_seconds / words),
        "client's processor time per word": ("ns", 1e9 * time.process_time() / words),
        "shared storage per word": ("bytes", peaks["disk"] / words),
        "a worker's memory, sampled": ("MB", peaks["worker"] / 1e6),
        "client's memory, sampled": ("MB", peaks["client"] / 1e6),
    }
    print(json.dumps(costs))


if __name__ == "__main__":
    main(*sys.argv[1:])
