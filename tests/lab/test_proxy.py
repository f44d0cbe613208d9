"""The server behind a real nginx, under a path prefix."""

import getpass
import shutil
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from driftbloom import BadInput
from driftbloom.lab.hosts.server.atlas import Atlas
from driftbloom.lab.hosts.server.guard import Address
from driftbloom.lab.hosts.server.tabs import Tabs
from driftbloom.lab.session import Setup
from tests.experiments.sweeping import made_here
from tests.lab.driver import Lab
from tests.lab.jupyter import free_port, serving
from tests.lab.serving import running

NGINX = """
daemon off; pid nginx.pid; error_log stderr; user %(user)s;
events {}
http {
  access_log off;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  server {
    listen 127.0.0.1:%(port)d;
    location /tools/lab/ {
      proxy_pass http://127.0.0.1:%(behind)d%(more)s;
      proxy_http_version 1.1;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection "upgrade";
    }
  }
}
"""


@contextmanager
def nginx(folder, **values):
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin") or pytest.skip("nginx is not installed.")
    (folder / "nginx.conf").write_text(NGINX % {"user": getpass.getuser(), **values})
    with serving([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], values["port"], folder):
        yield


def status(address, **headers):
    try:
        with urlopen(Request(address, headers=headers)) as response:
            return response.status
    except HTTPError as error:
        with error:
            return error.code


@pytest.mark.parametrize("more", ["/", "; proxy_set_header Host $http_host"], ids=["strips", "passes all"])
def test_the_atlas_and_the_lab_work_behind_nginx_and_keep_their_guards(browser, tmp_path, more):
    results, port = made_here(tmp_path / "sweep", runs=range(1)), free_port()
    url = f"http://127.0.0.1:{port}/tools/lab/"
    with (
        running(Tabs(Setup(atlas=Atlas(results.folder))), url=url.rstrip("/")) as server,
        nginx(tmp_path, port=port, behind=server.port, more=more),
        browser.new_page(reduced_motion="reduce") as page,
    ):
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(server.addresses[0] + "&at.edges=pooled")
        page.locator("#runs a").first.click()
        lab = Lab(page)
        expect(lab["#remark"]).to_have_text(results.table()["fingerprint"][0].as_py())
        assert lab.root.evaluate("({ lab }) => lab.transport.address") == page.url == url
        assert all(it.startswith((url, "data:")) for it in asked)
        assert [cookie["path"] for cookie in page.context.cookies()] == ["/tools/lab/"]

        with_token = f"{url}?token={server.token}"
        assert [status(url), status(with_token), status(with_token, Origin="http://other.example")] == [403, 200, 403]
        for query, origin in (("", f"http://127.0.0.1:{port}"), (f"?token={server.token}", "http://other.example")):
            with pytest.raises(InvalidStatus, match="403"):
                connect(f"ws://127.0.0.1:{port}/tools/lab/socket{query}", origin=origin, proxy=None).__enter__()


def test_an_address_is_read_as_a_browser_sends_it():
    assert Address.of("HTTPS://Lab.Example:443/a%20b/") == Address("https://lab.example", "lab.example", "/a b")
    for url in ("example.org/lab", "ftp://example.org", "https://example.org/?a=1", "https://example.org:x/"):
        with pytest.raises(BadInput, match="--url"):
            Address.of(url)
