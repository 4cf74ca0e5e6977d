"""Pages that stand in for another, and ordinary pages that only resemble them."""

import pytest

MENU = '<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>'
FOOTER = "<footer>Farm Ltd, 4 Mill Lane. Open 9 to 5.</footer>"
FORM = (
    "<form><label>Email</label><input><br><label>Password</label><input type=password>"
    '<button>Sign in</button><a href="/reset">Forgot your password?</a></form>'
)

OBSTACLES = [
    ("challenge", "Checking your browser"),
    ("challenge", "<h1>Checking your browser before accessing farm.example.</h1><p>Wait 5 seconds"),
    ("challenge", "<title>Just a moment...</title><h1>farm.example</h1><p>Ray ID: 8a1f"),
    ("challenge", "<p>Please verify you are a human</p><script>go()</script>"),
    ("login", FORM),
    ("login", f"{MENU}<h1>Farm Portal</h1><h2>Welcome back</h2>{FORM}{FOOTER}"),
    ("login", "<form><input name=u><input type=password></form>"),
    ("login", "<h1>Please log in to continue</h1><a href=/sso>Use SSO</a>"),
    ("error", "<h1>Something went wrong</h1>"),
    ("error", "<h1>Oops! Something went wrong.</h1><p>Please try again later."),
    ("error", "<h1>503 Service Unavailable</h1><hr><center>nginx/1.22</center>"),
    ("error", f"{MENU}<h1>404</h1><h2>Page not found</h2><p>It may have moved.</p>{FOOTER}"),
    ("error", "<title>Page not found | Farm</title><p>Sorry, we couldn’t find that."),
    ("error", "<h1>Not Found</h1><p>The requested URL was not found on this server.</p>"),
    ("error", "<p>We're down for maintenance. We'll be back soon!"),
]
ORDINARY = [
    "<h1>Authentication required</h1><p>All API calls need an account token.</p>",
    "<h1>One more step</h1><p>Verify the install by running the tool.</p>",
    "<h1>Access denied</h1><p>You get this error when you lack the editor permission.</p>",
    "",
    "<p>Fee 10",
    "<title>Best first spade?</title><form><input type=password></form>",
    f"<div hidden>{FORM}</div>",
    "<h1>Closed today</h1><p>Sorry. Please try again later.",
    "<h1>404 Not Found</h1><p>This status code means that the server cannot find the resource.",
    "<h1>503 Service Unavailable</h1><p>Send a Retry-After header with it.",
    "<h1>Forbidden</h1><p>A novel by Tabitha Suzuma, first published in 2010.",
    "<h1>Forbidden</h1><p>Price: $12",
    "<h1>Forbidden</h1><p>Dogs<p>Open fires",
    "<h1>Page not found</h1><pre>abort(404)</pre>",
    "<h1>Errors</h1><ul><li>400 Bad Request<li>403 Forbidden<li>404 Not Found</ul>",
    "<h1>Just a moment</h1><p>A short poem about an evening by the river.",
    "<h1>Checking your browser</h1><p>Open the Help menu and choose About to see its version.",
    "<h1>Login</h1><p>Call login() with a user name and a password.",
    "<h1>Login required</h1><p>Wrap a view in this decorator to keep strangers out.",
    "<title>Page not found</title><p>Oats are sown in spring and cut in August.",
    f"<h1>Fees</h1><p>Fee 10</p>{FORM}",
    f"<h1>Allotment club</h1><p>We meet on the first Monday of the month.</p>{FORM}",
    f"<h1>Downloads</h1><a href=/a>Annual report</a><br><a href=/b>Seed list</a><br>"
    f"<a href=/c>Site map of the plots</a><br><a href=/d>Minutes of May</a>{FORM}",
    "<h1>Page not found</h1>" + "<p>Sorry, the page that you are looking for has moved." * 30,
    "<h1>Page not found</h1>" + "<p>Sorry." * 500,
]


@pytest.mark.parametrize(("obstacle", "html"), OBSTACLES)
def test_obstacles(read, obstacle, html):
    page = read(html)
    assert (page.obstacle, page.flags) == (obstacle, [])


@pytest.mark.parametrize("html", ORDINARY)
def test_ordinary_pages(read, html):
    assert read(html).obstacle is None


def test_selectors_neither_make_nor_hide_an_obstacle(read):
    assert read("<h1>Checking your browser</h1>", drop=("h1",)).obstacle == "challenge"
    assert read(f"<p>We meet on the first Monday.</p>{FORM}", drop=("p",)).obstacle is None


def test_plain_text(read):
    assert read("Service Unavailable", "text/plain").obstacle == "error"
    assert read("User-agent: *", "text/plain").obstacle is None


@pytest.mark.parametrize(
    ("html", "shell"),
    [
        ('<div id="root"></div><script src="/app.js"></script>', True),
        (f'{MENU}<h1>Farm</h1><div id="app">Loading…</div><script>go()</script>', True),
        ("<body><noscript>You need to enable JavaScript.</noscript><script>go()</script>", True),
        ("<script>go()</script>", True),
        ('<div id="root"></div>', False),
        ('<div id="root"><p>Fee 10</div><script src="/app.js"></script>', False),
        ('<img src="/map.png"><script src="/count.js"></script>', False),
        (f'<p>{"Oats and rye. " * 30}<div id="app"></div><script>go()</script>', False),
    ],
)
def test_javascript_shells(read, html, shell):
    page = read(html)
    assert (page.flags, page.obstacle) == (["javascript-shell"] * shell, None)
