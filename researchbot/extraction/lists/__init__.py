"""Pages that hold many records.

1. Find the repeated units from the DOM alone: `tables`, `cards`, `preformatted`, `scripted`.
   Each gives `PageList`s, and `ranking` orders them. A new kind is one file and one line there.
2. Align each unit's parts into columns: `parts`, with `sections` for the headings above rows.
3. Give the columns to fields, all at once: `matching`, on the evidence in `wishes` and `meaning`.

`reader` does all three for given fields, `proposal` names every column when there are none, and
`examples` turns an example row into rules that name columns.
"""
