import json

from tests.web.support import refusal


def test_the_four_routes_answer_as_the_commands_do(serve, harbour, cli):
    client = serve()

    def get(route, **query):
        return client.get(f"/api/v1/{route}", **query).json()

    def printed(*command):
        return json.loads(cli(*command, "--json").stdout)

    expected = printed("search", "euros OR office")
    first = get("search", query="euros OR office", limit=1)
    rest = get("search", query="euros OR office", offset=first["next_offset"])
    assert [hit["url"] for hit in first["items"] + rest["items"]] == [h["url"] for h in expected]
    assert len(expected) > 1 and rest["next_offset"] is None
    assert get("pages", url=harbour.url())["markdown"] == cli("show", harbour.url()).stdout
    assert get("changes", since="7d")["items"] == printed("changes") != []
    assert [source["url"] for source in get("sources")["items"]] == [harbour.url()]
    assert "not in the archive" in refusal(client.get("/api/v1/pages", url="a.example"), 404)
    assert "not a date" in refusal(client.get("/api/v1/changes", since="soon"), 422)
    assert "limit" in refusal(client.get("/api/v1/sources", limit=0), 422)
    assert "/api/v1/search" in client.get("/openapi.json").json()["paths"]
