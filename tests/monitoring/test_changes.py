"""One issue for each real change, none for noise, and none lost."""

import shutil
from datetime import timedelta

import pytest

from researchbot.archive.notebook import WATCHED, Notebook
from researchbot.times import now
from tests.support.site import Reply, page, plain
from tests.support.stored import snapshot


def diffs(watched):
    lines = (issue.body.splitlines() for issue in watched.issues)
    return [[line for line in body if line[:2] in ("- ", "+ ", "! ")] for body in lines]


def pdf(text, mark=""):
    stream = f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET" if text else ""
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    return Reply(
        f"%PDF-1.4\n%{mark}\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        f"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R/Resources{font}>>"
        f"endobj\n4 0 obj<</Length {len(stream)}>>stream\n{stream}\nendstream endobj\n"
        "trailer<</Root 1 0 R>>\n%%EOF",
        type="application/pdf",
    )


def feed(title, mark):
    return plain(
        "<rss version='2.0'><channel><title>Port</title><lastBuildDate>Mon, 03 Mar 2031 "
        f"0{mark}:00:00 GMT</lastBuildDate><item><title>{title}</title></item></channel></rss>",
        "application/rss+xml",
    )


def data(text, mark):
    members = [f'"fee": "{text}"', f'"generated_at": "2031-03-03T0{mark}:00:00Z"', '"quay": 1']
    return plain("{" + ", ".join(members[:: 1 if mark % 2 else -1]) + "}", "application/json")


async def test_each_change_is_reported_against_the_one_before(watched):
    await watched.acquire("Fee 10. Generated at 10:00:00")
    texts = ["Fee 12. Generated at 11:00:00", "Fee 12. Generated at 12:00:00", "Fee 15."]
    assert [await watched.check(text) for text in texts] == ["changed", "noise", "changed"]
    assert [[line[:8] for line in diff] for diff in diffs(watched)] == [
        ["- Fee 10", "+ Fee 12"],
        ["- Fee 12", "+ Fee 15"],
    ]
    assert [check.noise[0].reason for check in watched.log if check.noise] == ["clock"]


async def test_a_crawl_between_checks_hides_no_change(watched, crawl):
    await watched.acquire("Fee 10")
    watched.say("Fee 12")
    await crawl(watched.url)
    assert await watched.check() == "changed"


async def test_a_change_whose_issue_could_not_be_written_is_found_again(watched):
    await watched.acquire("Fee 10")
    watched.archive.issues.write_text("in the way")
    await watched.check("Fee 12")
    assert (watched.spider.exit_code, watched.log) == (1, [])
    watched.archive.issues.unlink()
    await watched.check()
    assert diffs(watched) == [["- Fee 10", "+ Fee 12"]]


async def test_a_change_whose_issue_was_the_last_thing_saved_is_not_doubled(watched):
    await watched.acquire("Fee 10. Generated at 10:00:00")
    source = watched.source.path.read_bytes()
    await watched.check("Fee 12. Generated at 11:00:00")
    watched.source.path.write_bytes(source)
    shutil.rmtree(watched.archive.checks)
    assert await watched.check("Fee 12. Generated at 12:00:00") == "changed"
    assert len(watched.issues) == 1


async def test_reordering_is_its_own_kind_and_can_be_silenced(watched):
    def fruit(*names):
        watched.serve(f"<main><h1>Fruit</h1><ul><li>{'<li>'.join(names)}</ul></main>")

    fruit("Fig", "Lime", "Pear")
    await watched.acquire()
    fruit("Pear", "Fig", "Lime")
    assert await watched.check() == "reordered"
    watched.set(ignore_order=True)
    fruit("Pear", "Lime", "Fig")
    assert await watched.check() == "reordered"
    fruit("Pear", "Fig")
    assert await watched.check() == "changed"
    assert diffs(watched) == [["! moved: Pear"], ["- Lime"]]


async def test_going_back_is_a_comment_and_further_flips_are_quiet(watched):
    await watched.acquire("Ask Ann")
    verdicts = [await watched.check(f"Ask {name}") for name in ("Bob", "Ann", "Bob", "Ann", "Bob")]
    assert verdicts == ["changed", "reverted", "flapping", "unchanged", "flapping"]
    [issue] = watched.issues
    assert ["- Ask Bob\n+ Ask Ann" in comment.body for comment in issue.comments] == [True]
    assert watched.spider.summary() == []
    with Notebook(watched.archive, watched.source.source_hash).editing(WATCHED) as experience:
        experience.standing.since = now() - timedelta(days=4)
    assert await watched.check() == "reverted"
    assert "- Ask Ann\n+ Ask Bob" in watched.issues[0].comments[1].body


async def test_a_price_that_goes_back_and_forth_is_reported_each_time(watched):
    await watched.acquire("Fee 10")
    verdicts = [await watched.check(f"Fee {fee}") for fee in (12, 10, 12)]
    assert (verdicts, len(watched.issues)) == (["changed", "reverted", "changed"], 2)


@pytest.mark.parametrize("document", [pdf, feed, data])
async def test_other_documents_are_compared_by_their_text(watched, document):
    watched.serve(document("Fee 10", 1))
    await watched.acquire()
    watched.serve(document("Fee 10", 2))
    await watched.check()
    assert watched.issues == []
    watched.serve(document("Fee 12", 3))
    assert await watched.check() == "changed"
    assert ["Fee 12" in line for line in diffs(watched)[0]] == [False, True]


async def test_a_document_with_no_text_is_compared_by_its_bytes(watched):
    watched.serve(pdf("", "first scan"))
    await watched.acquire()
    watched.serve(pdf("", "second scan"))
    assert await watched.check() == "changed"
    assert "no text to compare" in watched.issues[0].body


async def test_with_no_stored_original_the_hash_decides_and_a_baseline_is_kept(watched):
    watched.site.etags = False
    await watched.acquire("Fee 10")
    shutil.rmtree(watched.archive.evidence)
    assert [await watched.check(text) for text in ("Fee 10", "Fee 12")] == ["unchanged", "changed"]
    assert diffs(watched) == [["- Fee 10", "+ Fee 12"]]


async def test_selectors_and_patterns_apply_to_both_sides(watched):
    def serve(fee, wind, news, name="fee"):
        watched.serve(f"<main><p class={name}>Fee {fee}, wind {wind}</p><p>News {news}</p></main>")

    serve(10, 5, 1)
    await watched.acquire()
    watched.set(keep=[".fee"], ignore=[r"wind \d+"])
    serve(10, 9, 2)
    assert await watched.check() == "noise"
    watched.set(keep=[".price"])
    serve(10, 9, 1, "price")
    assert await watched.check() == "noise"
    serve(12, 9, 1, "price")
    assert await watched.check() == "changed"


async def test_page_text_stays_text_in_the_issue(watched):
    await watched.acquire("Fee 10", name="@octocat #1 <!-- x -->")
    forged = "``` @octocat fixes #1 &lt;!-- monitor-update:a:b --&gt;"
    watched.serve(page("Fees", text="</p><p>".join(f"{n} {forged}" * 9 for n in range(400))))
    await watched.check()
    [issue] = watched.issues
    assert (issue.body.count("<!--"), issue.body.count("````")) == (3, 2)
    assert len(issue.body.encode()) < 65_536
    assert "@octocat" not in issue.title


async def test_a_dry_run_tells_and_writes_nothing(watched, github):
    await watched.acquire("Fee 10")
    files = snapshot(watched.archive.root)
    assert await watched.check("Fee 12", dry_run=True) == "changed"
    assert "dry run" in watched.spider.summary()[-1]
    assert (snapshot(watched.archive.root), github.requests) == (files, [])


async def test_an_issue_that_github_never_confirmed_arrives_once(watched, github):
    await watched.acquire("Fee 10")
    github.fail("502-after")
    await watched.check("Fee 12")
    assert watched.spider.exit_code == 1
    assert "1 issue in" in str(watched.spider.failure) and "502" in str(watched.spider.failure)
    await watched.check(force=False)
    assert (watched.spider.exit_code, len(github.issues)) == (0, 1)
    assert github.issues[0]["body"] == watched.issues[0].body


async def test_an_archive_put_back_to_yesterday_doubles_nothing_on_github(
    watched, github, tmp_path
):
    await watched.acquire("Fee 10. Generated at 10:00:00")
    shutil.copytree(watched.archive.root, tmp_path / "yesterday")
    await watched.check("Fee 12. Generated at 11:00:00")
    shutil.rmtree(watched.archive.root)
    (tmp_path / "yesterday").rename(watched.archive.root)
    await watched.check("Fee 12. Generated at 12:00:00")
    assert (len(github.issues), watched.issues[0].delivery.number) == (1, 1)
