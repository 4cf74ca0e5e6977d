import json

import pytest

from tests.support.documents import docx
from tests.support.site import page

HTML = page("Jam", "plums.html").replace("<main>", "<nav>Menu</nav><main>")


def test_a_file_is_printed_as_markdown(cli, tmp_path):
    (tmp_path / "jam.html").write_text(HTML)
    result = cli("convert", tmp_path / "jam.html", "--base-url", "http://example.org/a/")
    assert (
        result.stdout.startswith("# Jam\n") and "(http://example.org/a/plums.html)" in result.stdout
    )
    assert "Menu" in cli("convert", "-", "--full", input=HTML).stdout
    assert json.loads(cli("convert", tmp_path / "jam.html", "--json").stdout)["title"] == "Jam"
    assert "matched nothing" in cli("convert", tmp_path / "jam.html", "--keep", ".none").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.html"], "there is no file missing.html"),
        (["-", "--keep", "p["], "not a valid CSS selector"),
        (["-", "--render"], "needs a URL"),
        (["-", "-s", "oops"], "NAME=VALUE"),
    ],
)
def test_bad_usage(cli, arguments, message):
    result = cli("convert", *arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_a_url_is_fetched_and_nothing_is_stored(site, spawn, archive):
    site.pages = {"/jam": HTML}
    good, bad = (
        spawn("researchbot", "convert", site.url(path), "-sDOWNLOAD_DELAY=0")
        for path in ("/jam", "/none")
    )
    assert good.communicate()[0].startswith("# Jam\n")
    assert "HTTP 404" in bad.communicate()[1] and bad.returncode == 1
    assert not archive.root.exists()


def test_a_packed_file_is_read_in_a_worker_under_its_time_limit(spawn, tmp_path):
    (path := tmp_path / "hire.docx").write_bytes(docx("The shed is for hire."))
    good, late = (
        spawn("researchbot", "convert", path, f"-sREADER_TIMEOUT={limit}") for limit in (60, 0.001)
    )
    assert good.communicate()[0] == "The shed is for hire.\n"
    assert "reading took over 0.001 s" in late.communicate()[1] and late.returncode == 1
