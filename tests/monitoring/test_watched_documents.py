import pytest

from tests.support.documents import XLSX, pdf, table, xlsx, zipped
from tests.support.site import Reply


def rows(fee):
    return [["Permit", "Weeks", "Fee"], ["Skip", "2", "45.00"], ["Crane", "1", fee]]


@pytest.mark.parametrize(
    ("make", "place"),
    [
        (
            lambda fee: Reply(xlsx(rows(fee), "Roads"), type=XLSX),
            "@@ sheet Roads, row 3, column Fee @@",
        ),
        (
            lambda fee: Reply(pdf(table(rows(fee))), type="application/pdf"),
            "@@ row 3, column Fee @@",
        ),
    ],
    ids=["xlsx", "pdf"],
)
async def test_a_changed_cell_is_reported_with_its_place(watched, cli, make, place):
    watched.serve(make("310.00"))
    await watched.acquire()
    watched.serve(make("325.00"))
    assert await watched.check() == "changed"
    [issue] = watched.archive.issues.glob("*.md")
    assert all(part in issue.read_text() for part in [place, "310.00", "325.00"])
    assert place in cli("diff", watched.url).stdout


async def test_any_other_file_is_watched_by_its_hash(watched):
    watched.serve(Reply(zipped({"a": "1"}), type="application/zip"))
    await watched.acquire()
    assert await watched.check() == "unchanged"
    watched.serve(Reply(zipped({"a": "2"}), type="application/zip"))
    assert await watched.check() == "changed"
    assert len(watched.issues) == 1
