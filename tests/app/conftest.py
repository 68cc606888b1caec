import contextlib
import html
import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from starlette.testclient import TestClient

from loadstone.app.routes import make_app
from loadstone.app.store import Store

expect.set_options(timeout=120_000)  # after an install, a run waits for the compiler


@contextlib.contextmanager
def _running(temporary, *flags, **environment):
    command = [sys.executable, "-m", "loadstone", "app", *flags]
    environment = {**os.environ, "TMPDIR": str(temporary), **environment}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield process, process.stdout.readline().removesuffix("\n")
        finally:
            process.terminate()


@pytest.fixture
def start_app():
    return _running


@pytest.fixture(scope="session")
def link(tmp_path_factory):
    with _running(tmp_path_factory.mktemp("app"), "--no-browser") as (_, link):
        yield link


@pytest.fixture
def client(tmp_path):
    (tmp_path / "private").mkdir()
    client = TestClient(make_app(Store(tmp_path / "private"), "secret", 8123), "http://127.0.0.1:8123")
    assert client.get("/?token=secret").status_code == 200
    return client


class Visitor:
    """The app over HTTP. Tables and runs are known by their addresses."""

    def __init__(self, client):
        self.client = client

    def open(self, content, name="table.csv"):
        key = self.upload(content if isinstance(content, bytes) else content.write_csv().encode(), name)
        return self.client.post("/table", data={"file": key}).url.path

    def upload(self, content, name):
        return self.client.put("/upload", params={"name": name}, content=content).json()["id"]

    def _finished(self, response):
        run = response.url.path.removesuffix("/report")
        self.client.get(f"{run}/report.html")  # waits for the run to end
        return run

    def run(self, table, study, **options):
        return self._finished(self.client.post(f"{table}/ask/{study}", data=options))

    def adjust(self, run, **options):
        return self._finished(self.client.post(f"{run}/adjust", data=options))

    def set_role(self, table, column, role):
        self.client.post(f"{table}/column", data={"column": column, "role": role}).raise_for_status()

    def text(self, address, **query):
        return html.unescape(self.client.get(address, params=query).raise_for_status().text)

    def summary(self, run):
        return self.client.get(f"{run}/files/findings.json").raise_for_status().json()["summary"]


@pytest.fixture
def visitor(client):
    return Visitor(client)


class Tab:
    """The app in a browser tab, driven as a user would."""

    def __init__(self, page, folder):
        self.page, self._folder = page, folder
        self.report = page.frame_locator("iframe")

    def upload(self, path):
        self.page.get_by_label("Choose a file").set_input_files(path)
        self.page.wait_for_url("**/table/*")

    def ask(self, study):
        self.page.get_by_role("link", name="Choose a question").first.click()
        self.page.locator(f".questions a[href$='/{study}']").click()
        self.page.wait_for_url(f"**/ask/{study}")

    def press(self, name):
        with self.page.expect_navigation():
            self.page.get_by_role("button", name=name, exact=True).click()

    def run(self):
        self.press("Run")
        self.wait_for_report()

    def wait_for_report(self):
        self.report.locator("body[data-drawn]").wait_for()

    def view(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()
        self.page.wait_for_load_state()

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("link", name=name).last.click()
        path = self._folder / f"{len(list(self._folder.iterdir()))}-{started.value.suggested_filename}"
        started.value.save_as(path)
        return path


@pytest.fixture
def new_tab(browser, link, tmp_path_factory):
    """The test fails on a script error, a breach of the page's policy, or a request to anywhere else."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.set_default_timeout(120_000)
    context.on("console", lambda message: faults.append(message.text))
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on("dialog", lambda dialog: (faults.append("a dialog opened"), dialog.dismiss()))
    context.on("request", lambda request: request.url.startswith(link.split("?")[0]) or faults.append(request.url))

    def open_one():
        page = context.new_page()
        page.goto(link)
        return Tab(page, tmp_path_factory.mktemp("downloads"))

    yield open_one
    context.close()
    assert faults == []


@pytest.fixture
def tab(new_tab):
    return new_tab()
