"""Chinese, Japanese, Korean, Thai and their neighbours, read as character bigrams between grammatical markers."""

import re
from functools import cache

from memdraft.similarity.terms import term
from memdraft.similarity.vocabulary import Word

_RANGES = ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7AF))
_NEGATIONS = (
    "不要|不得|不能|不可|不应|不應|不允许|禁止|严禁|避免|请勿|切勿|无需|没有|沒有|不|勿|"
    "ない|ません|避け|않|금지|마세요|ไม่|ห้าม|อย่า"
)
_MODALS = (
    "必须|必須|应该|應該|需要|务必|一律|请|請|必ず"  # These stand where a negation would, so they part bigrams too.
)
_FILLERS = "所有|使用|的|了|之|都"


def is_unspaced(character: str) -> bool:
    code = ord(character)
    return code >= 0x0E00 and any(first <= code <= last for first, last in _RANGES)


def unspaced_words(run: str) -> list[Word]:
    words = []
    for place, part in enumerate(_negations().split(run)):
        if place % 2:
            words.append(Word(part, cue="negate"))
        else:
            words += _bigrams(re.sub(_MODALS, " ", re.sub(_FILLERS, "", part)))
    return words


@cache
def _negations() -> re.Pattern[str]:
    return re.compile(f"({_NEGATIONS})")


def _bigrams(text: str) -> list[Word]:
    """Hiragana between other characters is grammar, and is dropped."""
    runs = re.findall("[^ \u3040-\u309f]+", text) or text.split()
    grams = [run[start : start + 2] for run in runs for start in range(max(len(run) - 1, 1))]
    return [Word("", term(gram)) for gram in grams]
