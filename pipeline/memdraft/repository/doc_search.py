"""Find the line at which a page of documentation says all that a memory does.

Each step costs more than the one before, and sees less:

1. `Search.candidates` picks the memories whose pairs of neighbouring words a page has.
2. `Page.may_say` looks for a memory's words close together, still in the raw text.
3. `Page.line_saying` parses the page, and judges the memory sentence by sentence.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain, pairwise

from memdraft.ingest.headings import needed_context, plain_heading
from memdraft.lazy_regex import lazy
from memdraft.markdown.inline import STOP_WORDS
from memdraft.repository.docs import Passage, context_of, page_text, read_passages
from memdraft.similarity.restatement import restates, substance
from memdraft.similarity.v1.stems import stem

MIN_PAIRS = 0.25
"""The share of a memory's pairs of words that a page must have to be looked at."""
MIN_WORDS = 0.6
"""The share of a text's words that must stand together for the two to be compared."""
MIN_OPENING = 0.15
"""The share of them that the first sentence of a run must have."""
MIN_CLAIM = 3
"""A memory with fewer words, and but one of substance, only names something."""
MAX_UNSAID = 0.1
"""The share of a long memory that a page may lack."""
MAX_RUN = 3
"""How many sentences of a page may stand for one of a memory."""
MAX_TRIES = 12
FEW_MEMORIES = 10
"""For so few, as after `remember`, it pays to look for their letters before a page is split into words."""

SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
WIDE_WORD = lazy(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
OUTDATED = lazy(r"(?i)(?:outdated|obsolete|superseded|rejected|no longer|myths?|(?:bad|wrong|incorrect)\W*$)")
RETRACTION = lazy(
    r"(?i)(?:but |however,? )?(?:this|that|it)(?: rule| advice)?(?: is| was|['’]s)? "
    r"(?:no longer|not true|not so|wrong|outdated|obsolete|a myth|a mistake)"
)
FILLERS = STOP_WORDS | frozenset("always must should all any every you your our its s t do does will please".split())


class Stems(dict[bytes, tuple[str, ...]]):
    """Remembers the stems in each run of letters. A script without spaces has one for each character."""

    def __missing__(self, run: bytes) -> tuple[str, ...]:
        text = run.decode("utf-8", "replace").lower()
        words = [text] if text.isascii() else WIDE_WORD.findall(text)
        self[run] = stems = tuple(stem(word) for word in words if word not in FILLERS)
        return stems

    def of(self, text: str) -> list[str]:
        """Return a text's stems in order."""
        runs = text.encode("utf-8", "replace").translate(SEPARATORS).split()
        return list(chain.from_iterable(map(self.__getitem__, runs)))


class Claim:
    """Holds what one memory says: its text, and the heading without which that makes no sense."""

    def __init__(self, text: str, context: str, stems: Stems) -> None:
        self.text, self.context = text, context
        words = stems.of(text)
        self.words, self.pairs = set(words), set(pairwise(words))

    def has_letters_in(self, lowered: str) -> bool:
        """Tell whether a text has the openings of enough of the words. Stemming changes only a word's end."""
        openings = (word.removesuffix("y")[: max(3, len(word) - 2)] for word in self.words)
        return sum(opening in lowered for opening in openings) >= MIN_WORDS * len(self.words)

    @cached_property
    def sentences(self) -> list[tuple[str, bool]]:
        """List the sentences that say something, each with whether it is a line of code."""
        found = [(text, passage.is_code) for passage in read_passages(self.text) for _, text in passage.sentences]
        return [(text, is_code) for text, is_code in found if any(map(str.isalnum, text))]


class Page:
    """Holds one page of documentation, which is parsed only if it may say a memory."""

    def __init__(self, text: str, stems: Stems) -> None:
        self.text, self.stems = text, stems
        self.words = stems.of(text)

    def may_say(self, claim: Claim) -> bool:
        """Tell whether most of a memory's words stand close together somewhere."""
        places = sorted((place, word) for word in claim.words for place in self._places.get(word, ()))
        width, needed = 40 + 4 * len(claim.pairs), MIN_WORDS * len(claim.words)
        latest: dict[str, int] = {}
        for place, word in places:
            latest.pop(word, None)
            latest[word] = place
            while latest[oldest := next(iter(latest))] < place - width:
                del latest[oldest]
            if len(latest) >= needed:
                return True
        return False

    def line_saying(self, claim: Claim) -> int:
        """Return the line at which the page says a memory, or 0 if it lacks more than a trifle of it."""
        sizes = [max(substance(text), 1) for text, _ in claim.sentences]
        spare = MAX_UNSAID * sum(sizes)
        lines: list[int] = []
        for (text, is_code), size in zip(claim.sentences, sizes, strict=True):
            if line := self._line_of(text, claim.context, is_code, is_first=not lines):
                lines.append(line)
            elif (spare := spare - size) < 0 or not lines:
                return 0
        return lines[0] if lines and (sum(sizes) > 1 or len(claim.words) >= MIN_CLAIM) else 0

    def _line_of(self, text: str, context: str, is_code: bool, is_first: bool) -> int:
        """Return the line of the run of sentences that states one sentence, or 0."""
        words = set(self.stems.of(text))
        runs = sorted(self._runs(words, is_code))
        for _, length, index, start in runs[:MAX_TRIES]:
            passage = self._passages[index]
            run = passage.sentences[start : start + length]
            after = passage.sentences[start + length : start + length + 1]
            if after and RETRACTION.match(after[0].text):
                continue
            told = " ".join(sentence.text for sentence in run)
            headings = passage.headings
            if is_first:
                sides = (told, context_of(told, needed_context(told, headings), headings)), (text, context)
            else:
                sides = (told, "" if context or start else context_of(told, "", headings)), (text, "")
            if restates(*sides, ". ".join(headings)):
                return run[0].line
        return 0

    def _runs(self, words: set[str], is_code: bool) -> Iterator[tuple[int, int, int, int]]:
        """Yield each run of sentences with most of these words: how many it lacks, its length, passage and start.

        Prose is not looked for in code, where it is only an example.
        """
        starts = Counter(place for word in words for place in self._sentences_with.get(word, ()))
        for (index, start), count in starts.items():
            is_example = self._passages[index].is_code and not is_code
            if is_example or count < MIN_OPENING * len(words):
                continue
            lacking = words
            for length, found in enumerate(self._sentence_words[index][start : start + MAX_RUN], 1):
                if not lacking.isdisjoint(found):
                    lacking = lacking - found
                    if len(lacking) <= (1 - MIN_WORDS) * len(words):
                        yield len(lacking), length, index, start

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, word in enumerate(self.words):
            places[word].append(place)
        return places

    @cached_property
    def _passages(self) -> list[Passage]:
        passages = read_passages(self.text)
        return [one for one in passages if not any(OUTDATED.match(plain_heading(text)) for text in one.headings)]

    @cached_property
    def _sentence_words(self) -> list[list[set[str]]]:
        return [[set(self.stems.of(text)) for _, text in passage.sentences] for passage in self._passages]

    @cached_property
    def _sentences_with(self) -> dict[str, list[tuple[int, int]]]:
        index = defaultdict(list)
        for number, sentences in enumerate(self._sentence_words):
            for start, words in enumerate(sentences):
                for word in words:
                    index[word].append((number, start))
        return index


class Search:
    """Looks for some memories, each a text and its context by a key, in one page after another."""

    def __init__(self, memories: Mapping[str, tuple[str, str]]) -> None:
        self.memories, self.stems = memories, Stems()

    @cached_property
    def claims(self) -> dict[str, Claim]:
        """Return the memories with their words, which are not read until a page needs them."""
        return {key: Claim(text, context, self.stems) for key, (text, context) in self.memories.items()}

    @cached_property
    def with_pair(self) -> dict[tuple[str, str], list[str]]:
        """Map each pair of neighbouring words, in either order, to the memories that have it."""
        index = defaultdict(list)
        for key, claim in self.claims.items():
            for pair in claim.pairs | {(second, first) for first, second in claim.pairs}:
                index[pair].append(key)
        return index

    def lines(self, path: str, data: bytes) -> dict[str, int]:
        """Map each memory that a page says to the line at which it does."""
        if not self.memories:
            return {}
        text = page_text(path, data)
        if len(self.memories) <= FEW_MEMORIES:
            lowered = text.lower()
            if not any(claim.has_letters_in(lowered) for claim in self.claims.values()):
                return {}
        page = Page(text, self.stems)
        lines = {key: page.line_saying(self.claims[key]) for key in self.candidates(page)}
        return {key: line for key, line in lines.items() if line}

    def candidates(self, page: Page) -> list[str]:
        """List the memories that share enough of their words with a page to be worth parsing it for."""
        shared = self.with_pair.keys() & pairwise(page.words)
        counts = Counter(chain.from_iterable(map(self.with_pair.__getitem__, shared)))
        likely = (key for key, count in counts.items() if count >= MIN_PAIRS * len(self.claims[key].pairs))
        return [key for key in likely if page.may_say(self.claims[key])]
