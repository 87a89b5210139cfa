from tests.formats.files import LONG, VOTES, reading, refused, table, text, votes


def batch(name, words, field="text"):
    return text(f"id,{field},worker,label\n1,{words},1,cat", name)


def test_files_about_the_same_items_are_joined():
    assert votes([table(LONG[:3], "one.csv"), table([LONG[0], *VOTES[2:]], "two.csv")]) == VOTES
    assert votes([batch("a.csv", "Purr  on"), batch("b.csv", "Purr on")]) == [("1", "1", "cat")]


def test_a_key_with_different_content_is_never_merged():
    files = [batch("may.csv", "Purr"), batch("june.csv", "Hiss")]
    assert refused(files, "june.csv, line 2: .*may.csv, line 2.*--prefix").option == "prefix"
    assert votes(files, prefix=True) == [("june:1", "june:1", "cat"), ("may:1", "may:1", "cat")]
    refused([batch("a.csv", "Purr"), batch("b.csv", "b.png", "image")], "--prefix")


def test_files_with_one_name_stay_apart():
    files = [batch("export.csv", "Purr"), batch("export.csv", "Hiss")]
    refused(files, "--prefix")
    assert [item for item, _, _ in votes(files, prefix=True)] == ["export (2):1", "export:1"]


def test_row_numbers_belong_to_their_file():
    items = reading([text("text\nPurr", "a.csv"), text("text\nHiss", "b.csv")], "items").items
    assert items.select("item", "numbered").rows() == [("a:1", True), ("b:1", True)]
    form = "Timestamp,Purr,Woof\n3/2/2026 10:15:00,cat,dog"
    annotators = reading([text(form, "a.csv"), text(form, "b.csv")]).annotators
    assert annotators.select("worker", "numbered").rows() == [("a:1", True), ("b:1", True)]


def test_one_file_an_annotator():
    ann, bob = (
        text("item,label\na,cat\nb,dog", "ann.csv"),
        text("id,label\na,dog\nb,dog", "bob.csv"),
    )
    assert votes([ann, bob]) == VOTES
    refused([ann, text("item,label\na,cat", "gold.csv")], "gold.csv: no column names the annotator")
