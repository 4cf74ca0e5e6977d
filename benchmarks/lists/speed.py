"""CPU seconds to parse and read generated tables and cards, which should grow with the rows.

python benchmarks/lists/speed.py
"""

import time

from researchbot.extraction import Options, extract, make_task, parse_document, propose_fields

URL = "https://shop.example/"
FORMS = {
    "table": (
        "<table><tr><th>Name<th>Code<th>Price<th>Date",
        "<tr><td><a href=/{n}>Kettle {n} blue</a><td>AB-{n:05}<td>${price}<td>{day}",
    ),
    "cards": (
        "<ul>",
        "<li class=c><h3><a href=/{n}>Kettle {n} blue</a></h3><p>Code: AB-{n:05}</p>"
        "<b>${price}</b><time>{day}</time>",
    ),
}


def seconds(form: str, rows: int, names: str) -> float:
    opening, row = FORMS[form]
    html = opening + "".join(
        row.format(n=n, price=f"{n % 977}.50", day=f"{1 + n % 28} March {1990 + n % 37}")
        for n in range(rows)
    )
    started = time.process_time()
    document = parse_document(html.encode(), {}, URL)
    fields = make_task({"urls": URL, "fields": names}).fields or propose_fields(document, "many")
    found = extract(document, fields, (), Options(records="many"))
    if len(found.records) != rows:
        raise SystemExit(f"{form}: {len(found.records)} of {rows} rows")
    return time.process_time() - started


def main() -> None:
    for form in FORMS:
        for names in ("", "name, code, price, date"):
            times = (f"{rows:,} rows {seconds(form, rows, names):.2f} s" for rows in (1000, 10_000))
            print(f"{form}, {'names' if names else 'no fields'}:", ", ".join(times))


if __name__ == "__main__":
    main()
