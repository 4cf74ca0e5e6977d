"""`researchbot run` on sources that sign in."""

import pytest

from tests.support.documents import XLSX, pdf, table, xlsx
from tests.support.members import PASSWORD, Members
from tests.support.site import Reply, page


@pytest.fixture
def add(site, cli, monkeypatch):
    monkeypatch.setenv("CLUB_PASSWORD", PASSWORD)
    login = ("--login", "user=ann", "--login", "pass=${CLUB_PASSWORD}")
    return lambda path, *more: cli("sources", "add", site.url(path), *login, *more)


@pytest.mark.parametrize("linked", [False, True], ids=["named", "linked"])
@pytest.mark.parametrize(
    ("path", "make"),
    [
        ("/fees.xlsx", lambda rows: Reply(xlsx(rows), type=XLSX)),
        ("/fees.pdf", lambda rows: Reply(pdf(table(rows)), type="application/pdf")),
    ],
    ids=["xlsx", "pdf"],
)
async def test_a_fee_that_changes_in_a_document_gives_one_alert(
    site, add, cycle, hook, path, make, linked
):
    club = Members(site, {"/": page("Club", path)})
    add("/", "--crawlable") if linked else add(path)
    for fee in ("310.00", "325.00", "325.00"):
        rows = [["Permit", "Weeks", "Fee"], ["Skip", "2", "45.00"], ["Crane", "1", fee]]
        club.pages[path] = make(rows)
        assert (await cycle(force=True, RESEARCHBOT_NOTIFY=hook.url)).problems == []
    [alert] = hook.texts
    assert all(part in alert for part in ("Crane", "310.00", "325.00"))


@pytest.mark.parametrize("known", [False, True], ids=["new", "acquired"])
async def test_sources_that_share_a_wrong_password_try_it_once_a_run(
    site, add, cycle, archive, monkeypatch, known
):
    club = Members(site, {f"/{n}": page(f"Room {n}") for n in range(3)} | {"/": page("Club")})
    for path in club.pages:
        add(path)
    if known:
        await cycle()
    monkeypatch.setenv("CLUB_PASSWORD", "wrong")
    club.attempts = 0
    await cycle(force=True)
    assert club.attempts == 1
    problems = [path.read_text() for path in archive.issues.glob("access-problem-*.md")]
    assert problems and all("refused the user name or password" in text for text in problems)
