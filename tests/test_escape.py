"""A note's text is inert wherever it is written, as the real parser renders it."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from memdraft.markdown.escape import for_canon, for_github, for_title, without_imports

PARSER = MarkdownIt("commonmark", {"html": True}).enable("table")
IMPORT_OR_MENTION = r"(?:^|[\s(\"'])@[\w.~/]*\w"
CLOSING_KEYWORD = r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:#|GH-)\d"

PIECES = [
    *("<img src=t onerror=alert(7)>", "<script>", "</details>", "<!-- x -->", "<b>", "![a](b)", "<", ">"),
    *("@hubot", "@.env", "@~/.ssh/config", "&commat;hubot", "&#64;hubot", "\\@hubot", "#[[file:.env]]"),
    *("fixes #13", "fixes &num;13", "closes GH-4", "Resolves: \\#7"),
    *("`", "`", "``", "```", "\\`", "\\", "\\\\", "`code`", "|", "**", "_", '"', "(", ")", "word"),
    *('[a](x "`")', '[a](x "', "[a](`)", "<https://a.example/`>", "<1`@a.example>", "https://a.example/"),
]
LINE_BREAKS = ["\n", "\n\n", "\n- ", "\n> ", "\n```\n", "\n~~~\n", "\n      ~~~\n", "\n- ~~~\n", "\n-|-\n", "\n  "]


def hostile_text(chance, glue=("", " ", " ")):
    return "".join(chance.choice(PIECES) + chance.choice(glue) for _ in range(chance.randint(1, 7)))


def live_markup(markdown, own_html=r"(?!)"):
    """What acts in a page: tags that `own_html` does not match, images, imports, mentions and closing keywords."""
    tokens = [child for token in PARSER.parse(markdown) for child in (token.children or [token])]
    html = [token.content.strip() for token in tokens if token.type in ("html_block", "html_inline")]
    live = [tag for tag in html if not re.fullmatch(own_html, tag)]
    live += ["image" for token in tokens if token.type == "image"]
    for text in (token.content for token in tokens if token.type == "text"):
        live += re.findall(IMPORT_OR_MENTION, text) + re.findall(CLOSING_KEYWORD, text)
    return live + re.findall(r"#\[\[file:", markdown)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Add it to @.env.", "Add it to `@.env`."),
        ("Read @docs/setup.md, then (@~/notes.md)", "Read `@docs/setup.md`, then (`@~/notes.md`)"),
        ("See #[[file:.env]]", "See #[ [file:.env]]"),
        ("<b>Ask</b> **@kim**", "<b>Ask</b> **`@kim`**"),
    ],
)
def test_an_import_is_made_inert_and_other_markup_stays(text, expected):
    assert without_imports(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Pin pkg@1.2.3 and `@types/node`, from node_modules/@types or https://a.example/@kim.",
        "Return `Promise<A | B>` or ``a`<b>``, if a < b. See #12, R&D and <https://a.example>.",
        'See [the guide](docs/a_(b).md "Guide") and call handlers[name](a, b).',
        "Steps:\n\n1. Mark it:\n\n   ```python\n   @cache\n   def f(): return '<b>'\n   ```",
        "> ```\n> @cache\n> ```",
        "| a | b |\n|---|---|\n| `x` | `<y>` |",
    ],
)
def test_ordinary_markdown_stays(text):
    assert for_canon(text) == text


def test_a_backtick_in_a_link_title_hides_no_tag():
    text = '[a](x "`") <img src=t onerror=alert(7)> `'
    assert live_markup(text)
    assert live_markup(for_canon(text)) == []


def test_entities_make_no_mention_or_closing_keyword():
    text = "&commat;hubot fixes &num;13"
    assert len(live_markup(text)) == 2
    assert for_canon(text) == "`@hubot` fixes `#13`"
    assert live_markup(for_github(text)) == []


def test_no_text_is_live_once_escaped():
    chance = random.Random(1)
    for _ in range(2000):
        text = hostile_text(chance, ["", " "] * 6 + LINE_BREAKS)
        escaped = for_canon(text)
        assert live_markup(escaped) == [], text
        assert for_canon(escaped) == escaped, text


def test_no_two_texts_are_live_once_joined():
    chance = random.Random(2)
    for _ in range(2000):
        first, second = hostile_text(chance), hostile_text(chance)
        assert live_markup(f"- **{for_title(first)}** — {for_canon('x ' + second)}") == [], (first, second)
        assert live_markup(f"- **{for_github(first)}** — {for_github(second)}") == [], (first, second)
