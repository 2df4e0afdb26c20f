import bz2
import gzip
import json
import lzma
import os
import quopri
import shutil
import tarfile
import threading
import zipfile
from io import BytesIO
from pathlib import Path

import pytest
from packing import PACKINGS, in_two
from pages import BOOKS, book
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from wrapper.page.parse import parse
from wrapper.page.source import Page, Unreadable
from wrapper.sources.files import find_pages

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


def tar_of(members, kind=tarfile.GNU_FORMAT):
    packed = BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=kind) as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, BytesIO(data))
    return packed.getvalue()


def found(name, data, **how):
    """Each page's bytes, or its error."""
    Path(name).write_bytes(data)
    return [each.message if isinstance(each, Unreadable) else each.html for each in find_pages([name], **how)]


MEMBERS = {f"{number}.html": f"<p>{number}".encode() for number in range(50)}


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_a_tar_file_in_several_compressed_streams(read, module):
    whole = tar_of(MEMBERS)
    assert found("dump.tar.gz", in_two(module.compress)(whole)) == list(MEMBERS.values())
    assert found("dump.tar.gz", module.compress(whole) * 2) == list(MEMBERS.values()) * 2
    piped = module.compress(whole[:10]) + module.compress(whole[10:])
    assert len(read("-", stdin=piped, code=1)) == 50


@pytest.mark.parametrize("kind", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_a_tar_file_never_ends_early_in_silence(site, kind):
    whole = tar_of({"é" * 80 + name: data for name, data in list(MEMBERS.items())[:3]}, kind)
    last_header = 2 * 2048 + 1024
    damaged = [whole[:cut] for cut in range(0, 3 * 2048 + 1, 128)]
    damaged += [whole[:last_header] + junk * 512 + whole[last_header + 512 :] for junk in (b"x", b"\0")]
    for data in damaged:
        assert "can't be read past" in found("dump.tar", data)[-1]
    assert "can't be read past" in found("dump.tar.gz", gzip.compress(whole)[:-4])[-1]
    assert "can't be read past" in found("dump.tar", whole[:4096], only=["0.html"])[-1]


def test_a_link_in_a_tar_file_is_not_passed_over(read):
    os.link("pages/0.html", "pages/same.html")
    assert "is a link to" in read(shutil.make_archive("dump", "tar", "pages"), code=1)[-1]["error"]


def test_a_tar_file_that_unpacks_to_too_much(site, monkeypatch):
    monkeypatch.setattr("wrapper.sources.streams.ALWAYS_UNPACKED", 2**20)
    members = {"0.html": b"<p>", "filler.txt": b"a" * 2**21}
    first, refusal = found("dump.tar.bz2", bz2.compress(tar_of(members)))
    assert first == b"<p>" and "which is the limit" in refusal


def record(body, headers="", status="200 OK", kind="response", warc="", url="https://a.test/"):
    block = f"HTTP/1.1 {status}\r\nContent-Type: text/html\r\n{headers}\r\n".encode() + body
    head = f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\n{warc}Content-Length: {len(block)}\r\n\r\n"
    return head.encode() + block + b"\r\n\r\n"


@pytest.mark.parametrize("case", PACKINGS)
def test_packed_bodies_in_a_warc_file(site, case):
    (coding, pack), page = PACKINGS[case], book(0).encode()
    packed, header = pack(page), f"Content-Encoding: {coding}\r\n"
    chunked = b"9\r\n%b\r\n%x;x=y\r\n%b\r\n0\r\n\r\n" % (packed[:9], len(packed) - 9, packed[9:])
    in_chunks = header + "Transfer-Encoding: Chunked\r\n"
    whole = [record(packed, header), record(chunked, in_chunks), record(page, in_chunks)]
    cut = [record(packed[:-20], header), record(chunked[:-30], in_chunks)]
    read = found("a.warc", b"".join(cut + whole))
    assert read[2:] == [page] * 3 and all("cut short" in each for each in read[:2])


def test_a_part_of_a_page_is_not_a_page(site):
    records = [
        record(b"<p>a", "Content-Range: bytes 0-3/90\r\n", "206 Partial Content"),
        record(b"<p>a", "Content-Length: 90\r\n"),
        record(b"<p>a", warc="WARC-Segment-Number: 1\r\n"),
        record(b"", status="204 No Content"),
        record(b"<p>a", "Content-Range: bytes 0-3/4\r\n", "206 Partial Content"),
    ]
    partial, short, segment, whole = found("a.warc", b"".join(records))
    assert "206" in partial and "cut short" in short and "cut short" in segment and whole == b"<p>a"


def test_a_warc_file_never_ends_early_in_silence(site):
    first, second = record(b"<p>1"), record(b"GET", kind="request")
    for cut in range(1, len(second) - 4):
        page, error = found("a.warc", first + second[:cut])
        assert page == b"<p>1" and "can't be read past its first 1 pages" in error


def test_a_revisit_record_gives_the_page_that_it_repeats(read):
    records = [
        record(book(0).encode(), warc="WARC-Payload-Digest: sha1:A\r\n"),
        record(book(1).encode(), warc="WARC-Record-ID: <urn:b>\r\n"),
        record(b"", kind="revisit", warc="WARC-Payload-Digest: sha1:A\r\n", url="https://a.test/same"),
        record(b"", status="304 Not Modified", kind="revisit", warc="WARC-Refers-To: <urn:b>\r\n"),
        record(b"", kind="revisit", warc="WARC-Payload-Digest: sha1:C\r\n"),
    ]
    Path("a.warc.gz").write_bytes(b"".join(map(gzip.compress, records)))
    *pages, elsewhere = read("a.warc.gz", code=1)
    assert titles(pages) == TITLES[:2] * 2 and pages[2]["url"] == "https://a.test/same"
    assert "is not in a.warc.gz" in elsewhere["error"]
    assert [each["status"] for each in read("-", stdin=b"".join(records), code=1)][2:] == ["error"] * 3


def mhtml(page, kind="text/html", subject="Shop"):
    head = f'From: <Saved by Blink>\nSubject: {subject}\nContent-Type: multipart/related;\n\tboundary="B"\n\n'
    part = f"--B\nContent-Type: {kind}\nContent-Transfer-Encoding: quoted-printable\n\n"
    return ((head + part).encode() + quopri.encodestring(page.encode()) + b"\n--B--\n").replace(
        b"\n", b"\r\n"
    )


def test_mhtml_with_a_long_title_or_cut_short(read):
    saved = mhtml(book(3), subject="\n ".join(["=?utf-8?Q?=E7=BA=B8=E9=A3=9E?="] * 200))
    assert read("-", stdin=saved)[0]["fields"]["price"] == "£15.00"
    assert "cut short" in read("-", stdin=saved[:-100], code=1)[0]["error"]


@pytest.mark.parametrize("parser", ["lxml", "browser"])
def test_xhtml(parser):
    xhtml = (
        '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a/b.js"/>'
        "<script>/*<![CDATA[*/ a<b /*]]>*/</script></head><body><b/><p>é<br/><![CDATA[1 < 2]]></p></body></html>"
    )
    for page in (Page(xhtml.encode(), name="a.XHTML"), Page(mhtml(xhtml, "application/xhtml+xml"))):
        root = parse(page, parser).root
        assert root.xpath("body/p/text()") == ["é", "1 < 2"] and len(root.xpath("//br")) == 1
        assert "a<b" in root.xpath("string(//script[2])")


def test_a_page_that_is_cut_anywhere_in_its_head():
    head = b'<?xml version="1.0"?><!-- a --><head><META http-equiv="content-type" content="text/html; charset=gbk"><meta>'
    for cut in range(1, len(head)):
        for data in (head[:cut], gzip.compress(head[:cut])):
            assert parse(Page(data)).body is not None


def test_a_pipe_is_read_only_if_it_is_named(read):
    os.mkfifo("pages/2a.html")
    for given in ("pages", "pages/*.html"):
        assert [each["status"] for each in read(given, code=1)] == ["ok", "ok", "ok", "error", "ok"]
    threading.Thread(target=Path("pages/2a.html").write_text, args=[book(1), "utf-8"], daemon=True).start()
    assert titles(read("pages/2a.html")) == TITLES[1:2]


def test_a_subfolder_that_can_t_be_listed_is_one_error(read, monkeypatch):
    def listed(folder, scandir=os.scandir):  # permissions don't bind root, who may be running this
        if str(folder).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(folder)

    Path("pages/locked").mkdir()
    Path("pages/more").mkdir()
    Path("pages/3.html").rename("pages/more/3.html")
    monkeypatch.setattr(os, "scandir", listed)
    *_, locked, last = read("pages", code=1)
    assert locked["error"] == "Can't list pages/locked: Permission denied." and titles([last]) == TITLES[3:]


@pytest.mark.parametrize("name", ["a.warc", "a.wacz"])
def test_a_reply_after_early_hints_is_read_also_from_a_wacz_file(tmp_path, name):
    http = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 200 OK\r\n\r\n<p>Hi"
    head = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://a.test/\r\nContent-Length: {len(http)}\r\n\r\n"
    (tmp_path / "a.warc").write_bytes(record := head.encode() + http + b"\r\n\r\n")
    with zipfile.ZipFile(tmp_path / "a.wacz", "w") as archive:
        archive.writestr("archive/data.warc.gz", gzip.compress(record))
        archive.writestr("pages/pages.jsonl", "{}")
    assert [(each.url, each.html) for each in find_pages([str(tmp_path / name)])] == [
        ("https://a.test/", b"<p>Hi")
    ]
