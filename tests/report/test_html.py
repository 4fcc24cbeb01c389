"""The last changes to a page leave users' text, and the names in its drawings, as they were."""

import pytest

from informe.report.html import finish_body


def glossary(**meanings):
    entries = (f'<dt id="term-{key}">x</dt><dd>{meaning}</dd>' for key, meaning in meanings.items())
    return f"<dl>{''.join(entries)}</dl>"


@pytest.mark.parametrize(
    "markup",
    [
        "<p>«&lt;script&gt; --a &amp;amp; &lt;!--f1--&gt;»</p>",
        '<p title="&#34;a&#34;">1&nbsp;%&#39;</p>',
        '<p class="note prose"><b>a</b> --mío</p>',
        '<table><tr><th scope="row">--clase</th></tr></table>',
        '<svg viewBox="0 0 1 1"><clipPath id="a"></clipPath><text>--a</text></svg>',
    ],
)
def test_what_is_not_the_reports_own_prose_is_unchanged(markup):
    assert finish_body(markup) == markup


def test_text_around_a_flag_keeps_its_order_and_stays_text():
    assert finish_body("<p>--a y --b <b>c</b> --d «&lt;i&gt;\ufffe» --e.</p>") == (
        "<p><code>--a</code> y <code>--b</code> <b>c</b> <code>--d</code> «&lt;i&gt;\ufffd» "
        "<code>--e</code>.</p>"
    )


def test_the_glossary_keeps_the_terms_of_figures_and_of_the_entries_that_it_keeps():
    figure = "<svg><text>Gini</text></svg>"
    kept = {"gini": "Sale del AUC.", "auc": "Un área."}
    assert finish_body(figure + glossary(**kept, psi="Como el KS.", ks="y")) == figure + glossary(**kept)


def test_with_no_glossary_a_link_to_it_leaves_its_words():
    assert finish_body('<p>El <a href="#term-auc">AUC</a> sube.</p>') == "<p>El AUC sube.</p>"
