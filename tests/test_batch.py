"""Real processes, really stopped."""

import json
import os
import resource
import signal
import socket
import subprocess
import sys
import tarfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
from pages import book

from wrapper.files import write_atomically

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


def started(*options):
    """In a process group of its own, as a shell starts it."""
    command = [*APPLY, "-o", "out.jsonl", *options]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0)


def workers_of(process):
    found = []
    for child in psutil.Process(process.pid).children():
        with suppress(psutil.Error):
            found += [child] * ("popen_loky" in " ".join(child.cmdline()))
    return found


def under_way(*options):
    process = started(*options)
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
    workers_of(process)[0].kill()
    message = process.communicate()[1]
    assert process.returncode == 1 and "worker died" in message and "Traceback" not in message
    run(*APPLY[3:], "-o", "out.jsonl", "--resume")
    assert_whole()


DIES_IN_A_RESULT = """
import os
from multiprocessing.connection import Connection
from wrapper.batch.workers import in_order

def work(page):
    def send_half(self, data):
        os.write(self.fileno(), data[:6])
        os._exit(9)
    Connection._send = send_half

list(in_order(work, ["<p>A page</p>"], jobs=2))
"""


def test_a_worker_that_dies_while_it_sends_a_result():
    ended = subprocess.run(
        [sys.executable, "-c", DIES_IN_A_RESULT], capture_output=True, text=True, timeout=60
    )
    assert "WrapperError: A worker died" in ended.stderr


def test_workers_end_with_a_killed_parent(many):
    process = under_way("-j", "2")
    workers = workers_of(process)
    assert len(workers) == 2
    process.kill()
    process.communicate(timeout=60)  # they share its standard error, which stays open while one lives


@pytest.mark.parametrize("while_starting", [True, False])
def test_ctrl_c_reaches_the_workers_too(many, while_starting):
    process = started("-j", "2") if while_starting else under_way("-j", "2")
    wait_for(lambda: len(workers_of(process)) == 2)
    wait_for(lambda: all(sum(each.cpu_times()[:2]) > 0.03 for each in workers_of(process)))
    os.killpg(process.pid, signal.SIGINT)
    [message] = process.communicate(timeout=60)[1].splitlines()
    assert message.startswith("Error: Stopped.")


@pytest.fixture
def stop_before_writing(run, monkeypatch):
    def fail(*_):
        raise KeyboardInterrupt

    def invoke(*arguments, **how):
        with monkeypatch.context() as patch:
            patch.setattr("wrapper.batch.outputs.write", fail)
            run("apply", "books.json", *arguments, "-o", "out.jsonl", code=1, **how)

    return invoke


def test_a_refused_resume_changes_nothing(site, run, stop_before_writing):
    stop_before_writing("pages")
    before = Path("out.jsonl.partial").read_bytes()
    refused = run("apply", "books.json", site / "pages", "-o", "out.jsonl", "--resume", code=1)
    assert "4 pages that are not among these" in refused.stderr
    assert Path("out.jsonl.partial").read_bytes() == before
    run("apply", "books.json", "pages", "-o", "out.jsonl", "--resume")
    assert Path("out.jsonl").read_text("utf-8") == run("apply", "books.json", "pages").stdout


@pytest.mark.parametrize("given", [["pages"], ["pages", "pages/1.html"], ["dump.tar"], ["-"]])
def test_resume_reads_changed_and_added_pages_in_their_places(site, run, stop_before_writing, given):
    def packed():
        with tarfile.open("dump.tar", "w") as archive:
            archive.add("pages")
        return Path("dump.tar").read_bytes()

    stop_before_writing(*given, stdin=packed())
    Path("pages/1.html").write_text(book(3), "utf-8")
    Path("pages/1a.html").write_text(book(0), "utf-8")
    stop_before_writing(*given, "--resume", stdin=packed())
    Path("pages/0.html").write_text(book(2), "utf-8")
    Path("pages/9.html").write_text(book(1), "utf-8")
    resumed = run("apply", "books.json", *given, "-o", "out.jsonl", "--resume", stdin=packed())
    anew = run("apply", "books.json", *given, stdin=packed())
    assert (Path("out.jsonl").read_text("utf-8"), resumed.stderr) == (anew.stdout, anew.stderr)


def test_resume_does_not_redo_an_unchanged_page(site, run, stop_before_writing):
    stop_before_writing("pages")
    partial = Path("out.jsonl.partial")
    partial.write_bytes(partial.read_bytes().replace(b"Salt Roads", b"From before"))
    run("apply", "books.json", "pages", "-o", "out.jsonl", "--resume")
    assert b"From before" in Path("out.jsonl").read_bytes()


def test_the_next_writer_clears_away_a_killed_one_s_draft(tmp_path):
    killed = (
        "import os, pathlib, sys, wrapper.files\n"
        "with wrapper.files.replacing(pathlib.Path(sys.argv[1])) as draft:\n"
        "    draft.write_text('half')\n"
        "    os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", killed, tmp_path / "out.csv"]).returncode == -9
    write_atomically(tmp_path / "out.csv", "whole")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out.csv", "whole")]


@pytest.mark.parametrize(
    ("rest", "code", "said"),
    [
        ("pages >&-", 1, "Standard output is closed"),
        ("--help >&-", 1, "Standard output is closed"),
        ("pages -o out.csv >&-", 0, "4 ok"),
        ("pages -o out.csv -j 2 <&- >&- 2>&-", 0, ""),
        ("- <&-", 1, "- is empty"),
    ],
)
def test_closed_standard_streams(site, rest, code, said):
    done = subprocess.run(["sh", "-c", f'"$@" {rest}', "sh", *APPLY[:-1]], capture_output=True, text=True)
    assert done.returncode == code and said in done.stderr and "Traceback" not in done.stderr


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
