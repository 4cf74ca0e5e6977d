import re
import shutil
import subprocess
from zipfile import ZipFile

from researchbot.archive.seals.sealing import seal_and_sign
from tests.support.services import require, require_chromium
from tests.support.timestamps import TimestampService


def unpacked(cli, folder, *arguments):
    assert cli("bundle", *arguments, "-o", folder.with_suffix(".zip")).exit_code == 0
    ZipFile(folder.with_suffix(".zip")).extractall(folder)
    return folder


def test_a_bundle_shows_the_change_and_checks_out_by_its_own_commands(
    terms, site, cli, archive, tmp_path
):
    require("sha256sum")
    site.pages["/tsr"] = service = TimestampService(tmp_path / "tsa")
    seal_and_sign(archive, site.url("/tsr"))
    folder = unpacked(cli, tmp_path / "bundle", terms.url)
    shutil.copy(service.certificate, folder / "ROOT.pem")
    assert re.search("<del> ?Cancellation is free.</del>", (folder / "index.html").read_text())
    assert terms.url in (folder / "CITATION.txt").read_text()
    assert not any("://" in seal.read_text() for seal in folder.glob("seals/*/seal.txt"))
    original = min(folder.glob("versions/*/original.html.txt"))
    assert original.read_text() == terms.first
    commands = re.findall(
        r"^    ((?:sha256sum|grep|openssl) .*)", (folder / "README.txt").read_text(), re.M
    )

    def failures():
        runs = (subprocess.run(c, shell=True, cwd=folder, capture_output=True) for c in commands)
        return sum(run.returncode != 0 for run in runs)

    assert (len(commands), failures()) == (9, 0)
    original.write_text("Cancellation costs extra.")
    assert failures() == 2


def test_dates_choose_the_versions(terms, cli, tmp_path):
    folder = unpacked(cli, tmp_path / "early", terms.url, "--to", terms.between)
    [text] = folder.glob("versions/*/content.md")
    assert "Cancellation" in text.read_text()
    result = cli("bundle", terms.url, "--to", "2001-01-01", "-o", tmp_path / "none.zip")
    assert "first stored version" in result.stderr and not (tmp_path / "none.zip").exists()


def test_a_browser_shows_the_page_and_runs_none_of_it(terms, cli, tmp_path):
    program = require_chromium()
    folder = unpacked(cli, tmp_path / "bundle", terms.url, "--to", terms.between)
    [version] = folder.glob("versions/*")
    assert "script" not in (version / "view.html").read_text().replace("without scripts", "")
    command = [program, "--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command += [f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    shown = subprocess.run(
        [*command, (version / "original.html.txt").as_uri()], capture_output=True
    )
    assert b"&lt;script&gt;" in shown.stdout and b"<title>ran" not in shown.stdout
