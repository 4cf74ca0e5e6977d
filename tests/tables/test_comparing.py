"""Two readings of a table, and the rows that differ."""

import random

import pytest

from researchbot.errors import UsageError
from researchbot.extraction import make_task
from researchbot.tables.comparing import EmptiedError, compare, require_whole
from researchbot.tables.rows import Snapshot

URL = "https://shop.example/kettles"


def task(**keys):
    return make_task({"urls": URL, "records": "many", **keys})


def table(head, *lines, url=URL):
    names = head.split(",")
    cells = ([cell or None for cell in line.split(",")] for line in lines)
    return [dict(zip(names, own, strict=True)) | {"_url": url} for own in cells]


def changes(old, new, unread=(), **keys):
    found = compare(old, Snapshot(new, list(unread)), task(**keys))
    return [(change.kind, found.label(change.row), change.columns) for change in found.changes]


def test_added_changed_and_removed():
    old = table("name,price", "Ash,10", "Elm,20", "Oak,30")
    new = table("name,price", "Fir,5", "Oak,30", "Ash,11")
    assert changes(old, new) == [
        ("added", "Fir", ["name", "price"]),
        ("changed", "Ash", ["price"]),
        ("removed", "Elm", ["name", "price"]),
    ]


@pytest.mark.parametrize(
    ("head", "old", "new", "key"),
    [
        ("price,name", ["1,Ash", "2,Elm"], ["2,Ash", "3,Elm"], ["name"]),
        ("name,sku", ["Ash,7", "Elm,8"], ["Ashes,7", "Elm,8"], ["sku"]),
        ("rank,club,points", ["1,Ayr,9", "2,Ely,8"], ["1,Ely,11", "2,Ayr,9"], ["club"]),
        ("year,winner", ["2023,Ayr", "2024,tba"], ["2023,Ayr", "2024,Ely"], ["year"]),
        ("status,case", ["open,Ayr", "shut,Ely"], ["stayed,Ayr", "shut,Ely"], ["case"]),
        ("tree,size,cost", ["Ash,S,$1", "Ash,L,$2", "Elm,S,$3"], ["Ash,S,$4"], ["tree", "size"]),
    ],
)
def test_the_key_is_what_stays_with_a_row(head, old, new, key):
    assert compare(table(head, *old), Snapshot(table(head, *new)), task()).key == key


def test_a_given_key_overrules_the_guess_and_must_be_a_column():
    old, new = table("name,sku", "Ash,7"), table("name,sku", "Ash,9")
    assert changes(old, new, key="Name") == [("changed", "Ash", ["sku"])]
    with pytest.raises(UsageError, match=r"colour is not a column \(name, sku\)"):
        changes(old, new, key="colour")


def test_rows_that_only_move_are_no_change_even_if_numbered():
    old = table("no,name", "1,Ash", "2,Elm", "3,Oak")
    new = table("no,name", "1,Oak", "2,Ash") + table("no,name", "3,Elm", url=URL + "?page=2")
    assert changes(old, new) == []
    assert len(changes(old, new, fields="no,name")) == 3


def test_a_value_that_is_only_written_otherwise_is_no_change():
    old = [{"name": "Ash", "price": "40", "price_currency": "EUR", "sizes": ["S", "M"]}]
    new = [{"name": "Ash", "price": "40.00", "price_currency": "EUR", "sizes": ["M", "S"]}]
    assert changes(old, new) == []
    assert changes(table("name,version", "Ash,1.1"), table("name,version", "Ash,1.10"))


def test_twins_pair_with_their_like_and_the_user_is_told():
    old = table("name,price", "Ash,1", "Ash,2", "Ash,3")
    found = compare(old, Snapshot(table("name,price", "Ash,3", "Ash,9", "Ash,1")), task(key="name"))
    assert [(c.before["price"], c.row["price"]) for c in found.changes] == [("2", "9")]
    assert "repeats in 2 rows" in found.warnings[0]


def test_an_incomplete_read_loses_no_row_and_no_value():
    old = table("name,price,maker", "Ash,10,Acme", "Elm,20,Borg")
    found = compare(old, Snapshot(table("name,price,maker", "Ash,9,"), ["page 2: 503"]), task())
    assert [(c.kind, c.columns) for c in found.changes] == [("changed", ["price"])]
    assert found.rows == table("name,price,maker", "Ash,9,Acme", "Elm,20,Borg")
    assert "page 2: 503" in found.warnings[0]


def test_a_new_column_is_no_change_of_every_row():
    assert changes(table("name", "Ash", "Elm"), table("name,price", "Ash,1", "Elm,2")) == []


def test_an_emptied_column_is_refused_but_not_a_sparse_or_unwanted_one():
    old = table("name,price,badge", "Ash,1,New", "Elm,2,", "Oak,3,")
    new = table("name,price,badge", "Ash,,", "Elm,,", "Oak,,")
    with pytest.raises(EmptiedError, match=r"^price had values"):
        require_whole(old, Snapshot(new), task())
    require_whole(old, Snapshot(table("name", "Ash")), task(fields="name"))


def test_the_changes_lead_from_any_table_to_any_other():
    rng = random.Random(12)
    for _ in range(200):
        old, new = (
            table("name,size", *(f"{rng.choice('ABCDEF')},{rng.choice('SML')}" for _ in range(n)))
            for n in (rng.randint(0, 8), rng.randint(1, 8))
        )
        rebuilt = list(old)
        for kind, row, before, _ in compare(old, Snapshot(new), task()).changes:
            if before:
                rebuilt.remove(before)
            if kind != "removed":
                rebuilt.append(row)
        assert sorted(map(str, rebuilt)) == sorted(map(str, new))
        assert changes(new, rng.sample(new, len(new))) == []
