"""The formats, in the order in which they are tried. A new one is a module and a line here."""

from aggregator.formats import annotator_table, gold_table, item_tables, long, paired, wide
from aggregator.formats.platforms import (
    appen,
    argilla,
    doccano,
    forms,
    label_studio,
    mturk,
    prodigy,
    toloka,
    zooniverse,
)

# These read nested JSON. Any other JSON is made a table first.
JSON_FORMATS = (
    label_studio.TASKS,
    prodigy.FORMAT,
    argilla.RECORDS,
)
TABLE_FORMATS = (
    annotator_table.FORMAT,
    item_tables.CLUSTERINGS,
    item_tables.VECTORS,
    mturk.FORMAT,
    toloka.FORMAT,
    appen.FORMAT,
    zooniverse.FORMAT,
    label_studio.TABLE,
    argilla.TABLE,
    forms.QUALTRICS,
    item_tables.ITEMS,
    gold_table.FORMAT,
    doccano.FORMAT,
    paired.FORMAT,
    forms.FORM,
    forms.TABLE,
    wide.FORMAT,
    long.FORMAT,
)
