import gzip
import json
import quopri
import shutil
import zipfile
from io import BytesIO
from pathlib import Path

import pytest
from pages import BOOKS, book
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

TITLES = [each[0] for each in BOOKS]


@pytest.fixture
def read(site, run):
    return lambda *pages, **how: [
        json.loads(line) for line in run("apply", "books.json", *pages, **how).stdout.splitlines()
    ]


def titles(results):
    return [result["fields"]["title"] for result in results]


def write_warc(name):
    with open(name, "wb") as file:
        writer = WARCWriter(file, gzip=name.endswith(".gz"))
        for index, (status, kind) in enumerate(
            [("200 OK", "text/html; charset=latin-1")] * 4
            + [("200 OK", "image/png"), ("404 No", "text/html")]
        ):
            headers = StatusAndHeaders(status, [("Content-Type", kind)], protocol="HTTP/1.1")
            body = BytesIO(book(index % 4).encode("latin-1"))
            writer.write_record(
                writer.create_warc_record(
                    f"https://a.test/{index}",
                    "response",
                    body,
                    length=len(body.getvalue()),
                    http_headers=headers,
                )
            )


def test_a_folder_as_people_have_it(read):
    Path("pages/1.html").rename("pages/1.HTM")
    Path("pages/10.html.gz").write_bytes(gzip.compress(Path("pages/3.html").read_bytes()))
    Path("pages/3.html").unlink()
    Path("pages/0_files").mkdir()
    for junk in ("0_files/frame.html", "._0.html", "notes.txt"):
        Path("pages", junk).write_text("<p>junk")
    assert titles(read("pages")) == TITLES


def test_patterns_and_standard_input(read):
    assert titles(read("pages/[01].html", "-", stdin=book(2).encode())) == TITLES[:3]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
def test_archives(read, kind):
    assert sorted(titles(read(shutil.make_archive("dump", kind, "pages")))) == sorted(TITLES)


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_warc_gives_addresses_and_charsets(read, name):
    write_warc(name)
    for results in (read(name), read("-", stdin=Path(name).read_bytes())):
        assert [(each["url"], each["fields"]["price"]) for each in results] == [
            (f"https://a.test/{n}", BOOKS[n][2]) for n in range(4)
        ]


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz", "dump.tar", "dump.zip"])
def test_an_archive_that_is_cut_short_says_so(read, name):
    write_warc(name) if "warc" in name else shutil.make_archive("dump", name[-3:], "pages")
    data = Path(name).read_bytes().rstrip(b"\0")
    Path(name).write_bytes(data[: int(len(data) * 0.45)])
    statuses = [each["status"] for each in read(name, "pages/0.html", code=1)]
    assert statuses[-2:] == ["error", "ok"]


def test_mhtml(read):
    head = 'From: <Saved by Blink>\nSubject: Shop\nMIME-Version: 1.0\nContent-Type: multipart/related;\n\ttype="text/html";\n\tboundary="B"\n\n'
    part = "--B\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\nContent-Location: https://a.test/3\n\n"
    Path("saved.mhtml").write_bytes(
        ((head + part).encode() + quopri.encodestring(book(3).encode()) + b"\n--B--\n").replace(
            b"\n", b"\r\n"
        )
    )
    [result] = read("saved.mhtml")
    assert (result["url"], result["fields"]["price"]) == ("https://a.test/3", "£15.00")


def test_an_oversized_member_is_refused_and_the_rest_is_read(read):
    with zipfile.ZipFile("dump.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.html", b" " * (2**26 + 1))
        archive.writestr("0.html", book(0))
    big, small = read("dump.zip", code=1)
    assert "64 MB" in big["error"] and small["status"] == "ok"
