import pytest

from annotations.content import describe


@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [
        ("url", "https://example.org/a.JPG?size=2", "image"),
        ("photo", "https://example.org/4711", "image"),
        ("clip", "calls/7.mp3", "audio"),
        ("file", "my cat.png", "image"),
        ("x", "data:image/png;base64,AAAA", "image"),
        ("x", "data:text/html;base64,AAAA", "text"),
        ("link", "https://example.org/4711", "text"),
        ("image", "javascript:alert(1)", "text"),
        ("image", "http://[broken", "text"),
        ("text", "Please look at report.png", "text"),
    ],
)
def test_a_field_is_shown_as_what_it_is(name, value, kind):
    assert describe(1, name, value)["type"] == kind
