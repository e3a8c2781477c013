"""Tell a claim from a label, and find the whole claim that a paragraph opens with."""

import re
from collections.abc import Iterator
from functools import lru_cache

from memdraft.ingest.headings import topic_words
from memdraft.ingest.labels import first_word, role_of
from memdraft.ingest.word_lists import IMPERATIVES
from memdraft.lazy_regex import lazy
from memdraft.markdown.inline import width, without_code

GOOD_WIDTH = 110
"""A sentence up to this wide is a title as it stands."""
LONG_TITLE = GOOD_WIDTH + 20
MAX_WIDTH = 180
"""No title is wider. The canon reads a bold lead of up to 200 characters."""
WIDE_LETTER = r"[^\x00-\u2e7f\U00010000-\U0010ffff]"
"""From U+2E80 to U+FFFF. Written as that range, it takes four times as long to compile."""

LABEL_WORDS = frozenset(
    """absolute action actions actual added additional advanced after also analysis another answer applied apply
    approach attention background bad before behavior behaviour big bonus brief bug bugs careful carefully catch
    cause caution caveat caveats change checklist conclusion confirmed consequence consequences constraint
    constraints correct correction cost criteria crucial danger description detail did discovered discoveries
    discovery dr durable error errors essential event evidence exception expected extra fact failure final finding
    first fix fixed fixes follow format from fundamental future fyi gaps goal goals golden good guardrails happened
    hard hard-won heads-up here high highest hint historical how idea impact implication incident insight invariant
    invariants is issue it items learnings major mandatory matters meta minor mistake mistakes more most myself
    napkin nb need next non-negotiable non-negotiables non-obvious notable notice observation observations observed
    one option options outcome pitfall please point policy preference preferred principle priority pro problem
    process project-specific purpose question rationale real reason recommendation recommendations recommended
    recurring related reminder repeated required requirement resolution resolved result results review right root
    scope second setup solution step steps strict structure substance symptom symptoms takeaway takeaways that these
    this tip tl trap two update updated updates usage use verified very warning way went when where which who why
    with workaround worked workflow works wrong
    already architectural broke choice chosen discrepancy established full happens realization remembering reusable
    strategic tech working worth identified logged particular potential""".split()
)
"""With `word_lists.GENERIC`, the words that say what sort of text follows, and not what it is about."""
DIARY_WORDS = frozenset(
    """accomplished accomplishments achievements approval approved archived completed day days monday tuesday wednesday
    thursday friday saturday sunday done earlier highlights late later latest marathon meeting milestone night
    ongoing phase proactive progress recap retro retrospective reviewer runbook sprint squad standup third
    tonight week weekly wrap-up yesterday actuel actuels changements réalisés récents travail actual cambios hoy
    sesión trabajo hoje mudanças sessão trabalho""".split()
)
"""The words that say when or at what occasion something was noted."""
FOREIGN_LABEL = lazy(
    r"(?:[的之与和及・の]|核心|关键|關鍵|重要|主要|常见|常見|常用|今日|最佳|技术|技術|架构|架構|设计|設計"
    r"|通用|基本|其他|项目|开发|"
    r"原则|原則|规则|規則|规范|規範|约定|约束|决策|決策|决定|決定|问题|問題|症状|症狀|现象|現象|原因|根因"
    r"|根本|背景|结论|結論|教训|教訓|"
    r"经验|經驗|总结|總結|注意|事项|事項|要点|说明|說明|备注|方案|解决|解決|修复|修復|修正|发现|發現|进展"
    r"|实践|记录|記錄|踩坑|坑|"
    r"已知|风险|提示|本次|情境|bug|"
    r"事实|实现|描述|使用|方式|方法|内容|示例|方針|概要|対策|対応|課題|補足|学び|ルール|メモ|ポイント|点|문제|원인"
    r"|해결|교훈|주의|중요|핵심|규칙|결정|사항)+"
    r"|(?:context|probl[eè]m|erreur|erro|decisi|décisi|decis|le[cç]on|lecci|liç|lezion|regl|règl|regol|regr|regel"
    r"|important|soluci|soluç|soluzion|caus|aprendizaj|aprendizad|clav|hinweis|wichtig|entscheidung|kontext|fehler"
    r"|sympt|connu|recomm?[ae]nda[ct]|descoberta|técnica|çözüm|sorun|инцидент"
    r"|проблем|решени|правил|важн|урок|ошибк|контекст|вывод)\w{0,4}|de|del|des|du|les?|la|el|y|et|und"
    r"|not(?:as?|iz|izen)|observée?s?|was|passiert|ist|(?:fehler)?ursache|lösung|qu[eé]|pasó|aconteceu|что|случилось|произошло|причина"
)
"""A word like those of `LABEL_WORDS` in another language."""
PLAIN_ASIDE = lazy(r"\((?![^()]*[a-z][A-Z])[^()`]*\)|（[^（）`]*）|'s\b")
"""Brackets that hold no identifier, or a possessive."""
SLUG = lazy(r"[a-z\d]+(?:-[a-z\d]+){2,}|best_practice|knowledge_gap|[\w./-]+\.mdc?")
"""A heading that only files a memory: a key, a category, or the name of the note."""
VERB = lazy(
    r"(?i)\b(?:is|are|was|were|has|have|had|does|do|did|can|cannot|must|should|will|may|not|no|never|always|only"
    r"|\w+n['’]t|needs?|requires?|uses?|means|breaks|fails|lives?|runs|returns|goes|go|beats|over|before|after|first"
    r"|instead|via)\b|[=≠→]|->|必须|禁止|不要|不能|不得|需要|使用|必ず"
)
"""A word or sign that shows a text to be a statement, and not just a topic."""
PAST_EVENT = lazy(r"(?:The|An?|Our|My) \S+ (?:[a-z]+ed|broke|ran|lost|hung|took|left) \S")
SUBORDINATE = lazy(
    r"(?i)(?:when(?:ever)?|if|unless|before|after|while|once|because|since|although|despite|for|to|in|on|during|with"
    r"|without|as|given|even|quand|si|cuando|wenn|если)\b(?!-)|如果|当|若"
)
"""The opening of a condition or a circumstance, such as "When" or "Before"."""
OPEN_END = lazy(
    r"(?i)\b(?:a|an|the|that|are|is|be|was|were|with|for|of|to|by|in|on|as|at|from|into|via|and|or|like"
    r"|following|these"
    r"|this|includes?|contains?|should|must|has|have|uses?|needs?|requires?|means|defines|because|when|if|not|always"
    r"|never|follows?|below|e\.g)\W*$|(?:如下|以下|包括|包含|发现|は|が|を)$"
)
"""A last word that leaves a sentence unfinished, such as "must" or "with"."""
SENTENCE_END = lazy(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!\bcf)(?<!\bincl)(?<!\bapprox)"
    r"(?<!\.\.)(?<![ (]\d)[.!?](?: +|$)|[。！？] *"
)
"""A full stop or the like, except after an abbreviation or a number in a list."""
CLAUSE_END = lazy(r"[;:] +| +(?:[—–]|--?|\|) +|—+|[；：] *")
SOFT_END = lazy(
    r",? +(?=(?:because|so that|otherwise|to (?:avoid|prevent|ensure|keep)|parce que|porque|weil) )"
    r"|, +(?=(?:so|since|but|which|as|e\.g\.|i\.e\.|such as|especially|even|while) )"
    r"|，(?=因为|否则|导致|所以|避免|以免|因此|而|但)"
)
"""The gap before a clause that reads well after a dash, such as "because ...". A participle does not."""
LAST_RESORT_END = lazy(r",? +(?=(?:but|rather than|instead of|so) )|, +(?=(?:and|not|then) )| +(?=→ )|，")
ENCLOSED = lazy(r'\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|"[^"]*"|“[^”]*”|（[^（）]*）|「[^「」]*」|&#?\w+;|\*\w[^*]*\*')
"""Brackets, quotes, an entity or emphasis, inside which no title may end."""
LOWER_CASE_NAMES = frozenset(
    """apt asyncio bun cargo conda curl dotnet esbuild eslint ffmpeg git grep mypy nginx node numpy pandas pip
    pytest ruff sed sudo systemd tmux uv vite vitest webpack yarn""".split()
)


def word_count(text: str) -> int:
    """Count words. A code span is one, and so are two characters of a script without spaces."""
    plain = without_code(text)
    spaced = re.findall(r"\S*\w\S*", plain if plain.isascii() else re.sub(WIDE_LETTER, " ", plain))
    return len(spaced) + (width(plain) - len(plain)) // 2


@lru_cache(maxsize=1024)
def subject_words(text: str) -> tuple[str, ...]:
    """Return the words of a heading or label that name something, in lower case."""
    words = topic_words(PLAIN_ASIDE.sub(" ", text))
    unlisted = (word for word in words if word not in LABEL_WORDS and word not in DIARY_WORDS)
    named = (word for word in unlisted if not FOREIGN_LABEL.fullmatch(word))
    return tuple(word for word in named if len(word) > 1 or not word.isascii())


def is_label(text: str) -> bool:
    """Tell whether a text says only what sort of thing follows, as "Why bad" and "Key insight" do."""
    if SLUG.fullmatch(text):
        return True
    if "`" in text or (word_count(text) > 3 and VERB.search(text) and first_word(text) in IMPERATIVES):
        return False
    return not subject_words(text) or (bool(role_of(text)) and "(" not in text)


def is_claim(text: str) -> bool:
    """Tell whether a text says something by itself, and does not just name a topic or set a condition."""
    count = word_count(text)
    if count < 2 or is_label(text) or _is_only_a_condition(text):
        return False
    bare = _masked(text)
    is_order = count > 2 and first_word(text) in IMPERATIVES
    return bool(VERB.search(bare) or PAST_EVENT.match(bare)) or is_order or word_count(bare) > 4


def _is_only_a_condition(text: str) -> bool:
    if not SUBORDINATE.match(text):
        return False
    bare = _masked(text)
    has_order = any(word in ("always", "never", "must", "use", "should") for word in bare.lower().split()[2:])
    return not has_order and not re.search(r"[,，:：→—]", bare)


def is_open_ended(text: str) -> bool:
    """Tell whether a text breaks off before its object, as "Every page must start with" does."""
    return bool(OPEN_END.search(without_code(text)[-24:]))


def first_sentence(text: str) -> tuple[str, str]:
    """Split a paragraph into its first sentence, without the full stop, and the rest."""
    return next(_cuts(text, SENTENCE_END), (text, ""))


def opening_claim(text: str) -> tuple[str, str] | None:
    """Split a paragraph into the whole claim that it opens with and the rest, or return None if that is too long.

    No word is lost, and no cut falls in code, brackets or quotes.
    """
    sentence, rest = first_sentence(text)
    if rest and word_count(sentence) < 3 and not is_claim(sentence):
        second, rest = first_sentence(rest)
        sentence = f"{sentence}: {second}"
        text = f"{sentence}. {rest}".strip()
    size = width(sentence)
    if cut := _first_whole_cut(text, sentence, CLAUSE_END):
        return cut
    if size > GOOD_WIDTH and (cut := _first_whole_cut(text, sentence, SOFT_END, 6) or _before_aside(text, sentence)):
        return cut
    if size <= MAX_WIDTH:
        return sentence.rstrip(":：; "), rest
    return _first_whole_cut(text, sentence, LAST_RESORT_END, 8)


def _first_whole_cut(text: str, sentence: str, mark: re.Pattern[str], fewest: int = 3) -> tuple[str, str] | None:
    for head, rest in _cuts(text, mark):
        if len(head) >= len(sentence) or width(head) > MAX_WIDTH:
            break
        announces = text[len(head)] in ":：" and (is_open_ended(head) or not _has_verb(head))
        if word_count(head) >= fewest and is_claim(head) and not announces and not _parts_a_list(head, rest):
            return head, rest
    return None


def _parts_a_list(head: str, rest: str) -> bool:
    """Tell whether a cut falls before the last item of "a, b, and c". The comma after a condition is no list's."""
    return rest.startswith("and ") and _masked(head).count(",") > bool(SUBORDINATE.match(head))


def _has_verb(text: str) -> bool:
    return bool(VERB.search(_masked(text))) or first_word(text) in IMPERATIVES or word_count(_masked(text)) > 6


def _before_aside(text: str, sentence: str) -> tuple[str, str] | None:
    """Cut a sentence before the brackets that end it, unless they hold too little to follow a dash."""
    start = _masked(sentence, "\0").rstrip("\0").rfind(" ") + 1
    head, aside = sentence[:start].rstrip(), sentence[start:]
    if aside[:1] + aside[-1:] != "()" or width(head) > MAX_WIDTH or not is_claim(head) or is_open_ended(head):
        return None
    if word_count(aside) < 3 and width(sentence) <= MAX_WIDTH:
        return None
    return head, aside[1:-1].rstrip(".") + text[len(sentence) :]


def without_asides(sentence: str) -> str:
    """Return a sentence without what it has in brackets."""
    for aside in reversed(list(re.finditer(r" \((?:[^()]|\([^()]*\))*\)|（[^（）]*）", without_code(sentence)))):
        sentence = sentence[: aside.start()] + sentence[aside.end() :]
    return sentence


def _cuts(text: str, mark: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    for match in mark.finditer(_masked(text[:1200])):
        question = match[0][0] if match[0][0] in "?？" else ""
        if head := text[: match.start()].rstrip():
            yield head + question, text[match.end() :].lstrip()


def _masked(text: str, filler: str = "x") -> str:
    """Replace code, brackets and quotes with as many letters."""
    text = without_code(text)
    for _ in range(2):
        text = ENCLOSED.sub(lambda match: filler * len(match[0]), text)
    return text


def capitalized(text: str) -> str:
    """Start a text with a capital, unless its first word is a name that is written without one, such as npm."""
    word = re.match(r"[a-z']+(?=[ ,])", text)
    is_plain = word and re.search("[aeiouy]", word[0]) and word[0] not in LOWER_CASE_NAMES
    return text[0].upper() + text[1:] if is_plain else text
