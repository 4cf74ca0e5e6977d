"""A source whose text is written by JavaScript."""

from tests.support.services import require_chromium
from tests.support.site import plain

SHELL = """<title>Fees</title><main id="app"></main><script>
fetch("/fee").then(reply => reply.text()).then(fee => {
  app.innerHTML = `<h1>Fees</h1><p>A berth costs ${fee} a night, water included.</p>`;
});</script>"""


async def test_a_change_behind_an_unchanged_shell_is_reported(watched):
    require_chromium()
    watched.serve(SHELL)
    watched.site.pages["/fee"] = plain("18 euros")
    await watched.acquire(render=True)
    assert (await watched.check(), watched.issues) == ("unchanged", [])
    watched.site.pages["/fee"] = plain("21 euros")
    assert await watched.check() == "changed"
    [issue] = watched.issues
    assert "21" in issue.body and "berth" in issue.body
