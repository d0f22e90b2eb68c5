"""From tables of measurements to binary time series, in three steps.

1. `layout` describes a table: its `header`, its `orientation` and the `roles` of its columns. Each part rests
   on what the user `stated`, or on evidence: the header's words (`vocabulary`) or the cells (`patterns`).
   Without either it asks. `header_rows` finds a header of several rows, and `column_labels` makes one row of
   it. `gene_rows` turns a matrix with a gene a row, `long_form` and `midas` describe those forms, and
   `summaries` and `statistics` drop what is no level, as the words for `quantities` show.
2. `measurements` applies a layout, with the `wells` of a qPCR plate. `labelling` gives each sample its series
   and time, from its name or from a `sheet`, which may be the `inferelator`'s.
3. `assembly` joins the files: the `scale`, the `courses` in the order of the `clock` with their `gaps`
   filled, `merging` of repeats, and `binarize`.
"""
