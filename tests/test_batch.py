"""Real processes, really stopped."""

import json
import resource
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from pages import book

COUNT = 4000
APPLY = [sys.executable, "-m", "wrapper", "apply", "books.json", "many"]


@pytest.fixture
def many(site):
    Path("many").mkdir()
    for index in range(COUNT):
        Path(f"many/{index}.html").write_text(book(index % 4).replace("</h1>", f" {index}</h1>"), "utf-8")


def wait_for(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise TimeoutError


def under_way(*options):
    process = subprocess.Popen([*APPLY, "-o", "out.jsonl", *options], stderr=subprocess.PIPE, text=True)
    wait_for(lambda: Path("out.jsonl.partial").exists() and Path("out.jsonl.partial").stat().st_size > 5000)
    return process


def assert_whole():
    numbers = [
        int(json.loads(line)["fields"]["title"].split()[-1])
        for line in Path("out.jsonl").read_bytes().splitlines()
    ]
    assert numbers == list(range(COUNT))
    assert not Path("out.jsonl.partial").exists()


def test_workers_keep_the_order_and_go_on_past_a_bad_page(books, site):
    pages = [book(0), b"", Path("pages/1.html"), Path("gone.html")] * 50
    results = list(books.apply_many(pages, jobs=2))
    assert results == list(books.apply_many(pages))
    assert [each.status for each in results[:4]] == ["ok", "error", "ok", "error"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_resume_after_a_signal(many, run, stop):
    Path("out.jsonl").write_text("the last run")
    process = under_way()
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    assert Path("out.jsonl").read_text() == "the last run"
    assert f"{COUNT:,} ok" in run(*APPLY[3:], "-o", "out.jsonl", "--resume").stderr
    assert_whole()


def test_resume_after_a_full_disk(many, run):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    stopped = subprocess.run([*APPLY, "-o", "out.jsonl"], preexec_fn=limit, capture_output=True, text=True)
    assert stopped.returncode == 1 and "--resume" in stopped.stderr and "Traceback" not in stopped.stderr
    assert (
        "not among these"
        in run("apply", "books.json", "many/0.html", "-o", "out.jsonl", "--resume", code=1).stderr
    )
    run("edit", "books.json", "--drop", "blurb", "-o", "other.json")
    assert (
        "another wrapper" in run("apply", "other.json", "many", "-o", "out.jsonl", "--resume", code=1).stderr
    )
    run(*APPLY[3:], "-o", "out.jsonl", "--resume")
    assert_whole()


def test_a_worker_that_dies(many, run):
    process = under_way("-j", "2")
    next(
        child for child in psutil.Process(process.pid).children() if "popen_loky" in " ".join(child.cmdline())
    ).kill()
    message = process.communicate()[1]
    assert process.returncode == 1 and "worker died" in message and "Traceback" not in message
    run(*APPLY[3:], "-o", "out.jsonl", "--resume")
    assert_whole()


def test_two_runs_do_not_share_an_output(many, run):
    process = under_way()
    process.send_signal(signal.SIGSTOP)
    try:
        assert "Another run" in run(*APPLY[3:], "-o", "out.jsonl", code=1).stderr
    finally:
        process.send_signal(signal.SIGCONT)
    process.communicate()
    assert_whole()


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_closed_pipe_ends_quietly(many, jobs):
    with subprocess.Popen([*APPLY, "-j", jobs], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_dask_with_a_worker_killed_midway(many, tmp_path_factory):
    from distributed import Client

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, elsewhere = f"tcp://127.0.0.1:{port}", tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(role, *options):
            quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options, *quiet]
            process = stack.enter_context(subprocess.Popen(command, cwd=elsewhere, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        workers = [start("worker", address, "--no-nanny", "--nthreads", "1") for _ in range(2)]
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        process = under_way("--scheduler", address)
        workers[0].kill()
        assert process.poll() is None
        assert f"{COUNT:,} ok" in process.communicate(timeout=120)[1]
    assert_whole()
    assert Path("out.jsonl").read_bytes() == subprocess.run(APPLY, capture_output=True, check=True).stdout
