import pytest
from hypothesis import given
from hypothesis import strategies as st

from ngram.inputs import pages
from ngram.inputs.coverage import Coverage


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ('<p>a<svg><path d="m"><p>b</p>c', ["a", "b", "c"]),
        ("<div>a<svg><text>icon</div>b", ["a", "b"]),
        ("<p>a<svg/>b", ["ab"]),
        ('<p hidden>a<p style="DISPLAY: none">b<p hidden="until-found">c', ["c"]),
        ('<body style="display:none"><p>a', ["a"]),
        ("<html><title>t</title><p>a</html><html><title>u</title><p>b</html>", ["a", "b"]),
        ("<button>a</button><button>b</button>", ["a", "b"]),
        ("<p>a <math><mi>x<p>b <math><mi>y</mi></math><p>c", ["a x", "b", "c"]),
        ("<p>a <math><mi>x and b</p></body></html>", ["a x and b"]),
        ('<html><head><title/><script src="a.js"/></head><body><p>a', ["a"]),
        ('<p>a<iframe src="x" /><p>b<video/><p>c<script>$("<script/>"); d</script>', [*"abc"]),
        ("<p>a<textarea>b", ["a", "b"]),
        ("<frameset><frame></frameset>", []),
        ("<span>" * 5000 + "deep", ["deep"]),
        ("<p>a\0Qb&#0;<select><option>c<option>d</select>", ["aQb\ufffd", "c", "d"]),
    ],
    ids=range(15),
)
def test_a_page_is_read_as_a_browser_shows_it(page, shown):
    assert list(pages.page_passages([page])) == shown


def test_unseen_lines_are_counted():
    coverage = Coverage()
    assert list(pages.page_passages(["<p>a<script>b\nc</script>"], coverage)) == ["a"]
    assert (coverage.read, coverage.left_out) == (1, 2)


PARTS = {
    "<p>one <b>two</b></p>": ["one two"],
    "<table><tr><td>a<td>b<tr><td>c<td>d</table>": ["a", "b", "c", "d"],
    "<script>write('<p>code<div>more')</script>": [],
    "<!-- <p>old<p>older -->": [],
    "<math><mi>x</mi></math>": [],
    "<div hidden><p>x<p>y</div>": [],
    '<p title="<p>tip">z</p>': ["z"],
    "<pre>e<br>f\ng</pre>": ["e", "f", "g"],
}


@given(st.lists(st.sampled_from(list(PARTS)), max_size=20), st.integers(1, 40))
def test_a_long_page_may_be_cut_anywhere(parts, size):
    page = "".join(parts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pages, "_PORTION_CHARACTERS", size)
        found = list(pages.page_passages(page[at : at + size] for at in range(0, len(page), size)))
    assert found == [passage for part in parts for passage in PARTS[part]]


def test_a_span_that_is_styled_as_a_block_parts_words():
    page = '<span style="display:block">One</span><b style="display: block">Tw<i>o</i></b>Three'
    assert list(pages.page_passages([page])) == ["One", "Two", "Three"]
