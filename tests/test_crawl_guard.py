"""One loopback server plays a public site, and others play private addresses. Nothing else is asked."""

import select
import socket

import pytest
from server import linking, redirect, serving

import wrapper
from wrapper.crawling.browser import installed_chromium
from wrapper.crawling.guard import PRIVATE, PRIVATE_OUTSIDE, is_public

in_browser = pytest.mark.skipif(
    not installed_chromium(), reason="no browser: install Chromium, or set CHROMIUM to its path"
)


def test_which_addresses_are_public():
    """These are only classified."""
    public = "8.8.8.8 172.32.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808".split()
    private = """127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200
    192.0.0.192 168.63.129.16 224.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00:ec2::254 fec0::1 ff02::1
    ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::""".split()
    assert [address for address in public + private if is_public((address, 80))] == public


@pytest.fixture
def public(web, monkeypatch):
    monkeypatch.setattr("wrapper.crawling.guard.is_public", lambda endpoint: endpoint[1] == web.server_port)
    return web


@pytest.fixture
def private():
    """A port that takes TCP and UDP, and a function that tells whether anything has come to it."""
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(tcp.getsockname())
        yield tcp.getsockname()[1], lambda: [each.type for each in select.select([tcp, udp], [], [], 0)[0]]


@in_browser
def test_a_public_page_reaches_no_private_address(public, private, crawl):
    port, arrivals = private
    host = f"127.0.0.1:{port}"
    url = f"http://{host}/"
    ways = [
        f"fetch('{url}')",
        f"fetch('http://localhost:{port}/', {{method: 'POST', mode: 'no-cors', keepalive: true}})",
        "fetch('/hop')",
        f"import('{url}a.js')",
        f"navigator.sendBeacon('{url}')",
        f"new EventSource('{url}')",
        f"new WebSocket('ws://{host}/')",
        f"new WebTransport('https://{host}/')",
        f"window.open('{url}')",
        "new Worker('/worker.js')",
        "new SharedWorker('/worker.js')",
        "navigator.serviceWorker.register('/worker.js')",
        f"const peer = new RTCPeerConnection({{iceServers: [{{urls: ['stun:{host}', 'turn:{host}?transport=tcp'],"
        " username: 'a', credential: 'b'}]}); peer.createDataChannel('c'); peer.setLocalDescription()",
    ]
    markup = (
        f'<link rel="preconnect" href="{url}"><link rel="prefetch" href="{url}"><link rel="stylesheet" href="{url}">'
        f'<script type="speculationrules">{{"prefetch": [{{"urls": ["{url}"]}}]}}</script><img src="{url}">'
        f'<iframe src="{url}"></iframe><object data="{url}"></object><video src="{url}"></video><script src="{url}"></script>'
    )
    scripts = "".join(f"<script>{way}</script>" for way in ways)
    worker = f"fetch('{url}'); new WebSocket('ws://{host}/')"
    public.routes |= {
        "/": linking("/leaves", "/hop") + markup + scripts + "<script>setTimeout(() => 0, 2000)</script>",
        "/hop": redirect(url),
        "/worker.js": (200, {"Content-Type": "text/javascript"}, worker),
        "/leaves": f"<script>location = '{url}page'</script>",
    }
    outcomes = crawl(render=True, domains=["127.0.0.1"])  # so the guard alone stands in the way
    assert arrivals() == []
    assert outcomes["/"] == f"new it did not get {url}: {PRIVATE}"
    assert PRIVATE in outcomes[url] and PRIVATE in outcomes[f"{url}page"]


@in_browser
def test_a_page_reads_no_local_file(public, crawl, tmp_path):
    (secret := tmp_path / "secret.js").write_text("document.title = 'hid' + 'den' // classified")
    file = secret.as_uri()
    show = ".then(reply => reply.text()).then(text => document.body.append(text))"
    public.routes |= {
        "/": linking("/leaves")
        + f'<script src="{file}"></script><script src="/hop"></script><iframe src="{file}"></iframe>'
        + f"<script>fetch('{file}'){show}; fetch('/hop'){show}</script>",
        "/hop": redirect(file),
        "/leaves": f"<p>Stays</p><script>location = '{file}'</script>",
    }
    assert crawl(render=True)["/"].endswith("/hop: not an http or https address")
    assert crawl.kept == ["/", "/leaves"]
    assert not any(word in page.html for page in crawl.done for word in (b"hidden", b"classified"))


@in_browser
def test_a_name_that_turns_private_gets_no_request(web, crawl, monkeypatch):
    with serving() as other:
        other.routes["*"] = "secret"
        answers = iter([True])  # it is public when it is looked up, and private when it is connected to
        monkeypatch.setattr(
            "wrapper.crawling.guard.is_public",
            lambda endpoint: endpoint[1] == web.server_port or next(answers, False),
        )
        web.routes["/"] = f"<script>fetch('{other.url}/data')</script>"
        assert "both public and private addresses" in crawl(render=True)["/"]
        assert other.requests == []


@in_browser
def test_a_private_page_reaches_only_the_crawls_domains(web, crawl):
    with serving() as api:
        api.routes["/data"] = "1"
        web.routes["/"] = f"<script>fetch('{api.url}/data')</script>"
        assert crawl(render=True)["/"].endswith(PRIVATE_OUTSIDE) and api.requests == []
        assert crawl(domains=["127.0.0.1"])["/"] == "unchanged" and api.paths == ["/data"]


@in_browser
def test_a_public_page_does_not_reach_a_private_start_address(public, tmp_path):
    with serving() as intranet:
        intranet.routes["*"] = "<p>Inside</p>"
        public.routes["/"] = f"<script>fetch('{intranet.url}/data')</script>"
        done = wrapper.crawl([public.url, intranet.url], tmp_path, render=True, delay=0)
        assert done.counts() == {"new": 2} and intranet.paths == ["/"]
