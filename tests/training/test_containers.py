"""A container's limits, read from mock /proc and cgroup folders."""

import os
import re
import tempfile
from pathlib import Path

import pytest

import ngram
from ngram.system import machine
from ngram.training.options import BuildOptions
from ngram.training.runtime import scratch
from ngram.training.runtime.memory import MB, MemoryPlan
from ngram.training.runtime.workspace import Workspace

TEXTS = sorted((Path(__file__).parents[2] / "data").glob("*s.txt"))
V2 = "/ {}/v2 rw shared:4 - cgroup2 cgroup2 rw,nsdelegate"
V1_UNLIMITED = 9223372036854771712


@pytest.fixture
def container(monkeypatch, tmp_path):
    def enter(membership, mounts, files, in_memory=False):
        lines = [f"30 20 0:999 {mount.format(tmp_path)}\n" for mount in mounts]
        if in_memory:
            device = tmp_path.stat().st_dev
            lines.append(f"9 1 {os.major(device)}:{os.minor(device)} / /tmp rw - tmpfs  rw\n")
        for name, text in (files | {"cgroup": membership, "mountinfo": "".join(lines)}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(str(text).rstrip("\n") + "\n")
        machine._quotas.cache_clear()

    monkeypatch.setattr(machine, "_PROCESS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    yield enter
    machine._quotas.cache_clear()


@pytest.fixture
def with_room(container):
    def enter(room, **more):
        files = {"v2/memory.max": 900 * MB + room, "v2/memory.current": 900 * MB}
        container("0::/", [V2], files, **more)

    return enter


@pytest.mark.parametrize(
    ("files", "room"),
    [
        ({"pod/app/memory.max": 1000, "pod/app/memory.current": 400}, 600),
        ({"pod/app/memory.max": "max", "pod/app/memory.high": 700}, 700),
        ({"pod/app/memory.max": 1000, "pod/app/memory.high": 700}, 700),
        ({"pod/app/memory.high": 700, "pod/app/memory.current": 800}, 0),
        ({"pod/app/memory.max": 1000, "pod/memory.max": 2000, "pod/memory.current": 1900}, 100),
        ({"pod/app/memory.max": "max", "pod/other/memory.max": 5}, machine.UNLIMITED),
        (
            {
                "pod/memory.max": 1000,
                "pod/memory.current": 1000,
                "pod/memory.stat": "anon 80\nfile 900\nshmem 200\nactive_file 600\n"
                "inactive_file 100\nslab_reclaimable 20",
            },
            720,
        ),
    ],
)
def test_memory_of_version_2(container, files, room):
    container("0::/pod/app", [V2], {f"v2/{name}": text for name, text in files.items()})
    assert machine.container_room() == room


@pytest.mark.parametrize(
    ("path", "root", "folder"),
    [
        ("/docker/a", "/", "docker/a"),  # on the host
        ("/docker/a", "/docker/a", "."),  # only the container's group is mounted
        ("/docker/a/job", "/docker/a", "job"),
        ("/", "/", "."),  # in a namespace
        ("/", "/docker/a", "."),
    ],
)
def test_each_view_of_version_1(container, path, root, folder):
    container(
        f"4:memory:{path}\n3:cpuset:/\n2:cpu,cpuacct:{path}\n1:name=systemd:/\n0::/",
        [
            root + r" {}/the\040memory rw - cgroup cgroup rw,memory",
            root + " {}/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct",
            V2,
        ],
        {
            f"the memory/{folder}/memory.limit_in_bytes": 1000,
            f"the memory/{folder}/memory.usage_in_bytes": 990,
            f"the memory/{folder}/memory.stat": "active_file 1\ninactive_file 1\n"
            "total_cache 900\ntotal_shmem 200\ntotal_active_file 600\ntotal_inactive_file 100",
            f"cpu,cpuacct/{folder}/cpu.cfs_quota_us": 150_000,
            f"cpu,cpuacct/{folder}/cpu.cfs_period_us": 50_000,
        },
    )
    assert (machine.container_room(), machine.usable_cores()) == (710, 3)


@pytest.mark.parametrize(("above", "room"), [(1000, 900), (V1_UNLIMITED, machine.UNLIMITED)])
def test_version_1_tells_of_a_limit_that_is_out_of_sight(container, above, room):
    files = {
        "v1/memory.limit_in_bytes": V1_UNLIMITED,
        "v1/memory.usage_in_bytes": 100,
        "v1/memory.stat": f"hierarchical_memory_limit {above}",
        "v1/cpu.cfs_quota_us": -1,
        "v1/cpu.cfs_period_us": 100_000,
    }
    container("1:cpu,memory:/pod/a", ["/pod/a {}/v1 rw - cgroup none rw,cpu,memory"], files)
    assert (machine.container_room(), machine.usable_cores()) == (room, 64)


@pytest.mark.parametrize(
    ("own", "above", "cores"),
    [("max", "max", 64), (20_000, "max", 1), (150_000, "max", 2), (800_000, 300_000, 3)],
)
def test_a_quota_sizes_a_build(container, own, above, cores):
    files = {"v2/pod/app/cpu.max": f"{own} 100000", "v2/pod/cpu.max": f"{above} 100000"}
    container("0::/pod/app", [V2], files)
    assert machine.usable_cores() == cores
    with Workspace(BuildOptions()) as workspace:
        assert workspace.slots <= cores


def test_a_group_that_the_process_has_left_sets_no_limit(container):
    container("0::/../other", [V2], {"v2/memory.max": 5, "v2/cpu.max": "1 1"})
    assert (machine.container_room(), machine.usable_cores()) == (machine.UNLIMITED, 64)


@pytest.mark.usefixtures("container")
def test_a_system_without_control_groups_sets_no_limit():
    assert (machine.container_room(), machine.usable_cores()) == (machine.UNLIMITED, 64)


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_small_build_runs_in_a_small_container(with_room, tmp_path, in_memory):
    expected = ngram.build(TEXTS).ngrams(3)
    with_room(20 * MB, in_memory=in_memory)
    assert ngram.build(TEXTS, temp_dir=tmp_path).ngrams(3) == expected


@pytest.mark.parametrize("cap", [None, "100GB"])
def test_a_container_that_is_too_small_is_told_how_much_to_grow(with_room, cap):
    with_room(10 * MB)
    with pytest.raises(ngram.LimitError, match="safe to use here") as error:
        ngram.build(TEXTS, memory=cap)
    more = int(re.search(r"raise the container's limit by (\d+)MB", str(error.value))[1])
    with_room((10 + more) * MB)
    assert ngram.build(TEXTS, memory=cap).predict("one of", 1) == ["the"]


def test_a_cap_above_the_container_does_not_lift_its_limit(with_room):
    with_room(200 * MB)
    plan = MemoryPlan(100_000 * MB, 64)
    assert plan.waiting_bytes + plan.threads * plan.task_bytes < 200 * MB


def test_temporary_files_in_memory_count(with_room, tmp_path):
    lines = ["i want to go"] * 1_000_000
    with_room(50 * MB, in_memory=True)
    with pytest.raises(ngram.LimitError, match="keeps its files in memory"):
        ngram.build_from_lines(lines, temp_dir=tmp_path)
    with_room(50 * MB)
    assert ngram.build_from_lines(lines, temp_dir=tmp_path).count("want to") == len(lines)


def test_a_temporary_folder_in_memory_is_used_only_if_chosen(with_room, monkeypatch, tmp_path):
    with_room(50 * MB, in_memory=True)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(scratch, "_LARGE_FILES_FOLDER", str(tmp_path / "v2"))
    monkeypatch.delenv("TMPDIR", raising=False)
    assert scratch.temporary_folder(None) == str(tmp_path / "v2")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert scratch.temporary_folder(None) == str(tmp_path)
