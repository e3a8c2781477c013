"""Recognise the wording by which a note takes something back, such as "no longer" or "Correction:"."""

from memdraft.lazy_regex import lazy

CORRECTION = lazy(
    r"\W*(?:(?:update|edit|correction|erratum|amendment|korrektur|nachtrag|corrección|actualización|correção"
    r"|mise à jour|поправка|更正|訂正|追記|정정)(?:[ (\[]+\d[\d./-]+[)\]]?)?\**[:：]|actually,|scratch that\b)"
)
"""An opening that says that what follows amends something earlier."""

PREFERENCE = lazy(r"\b(?:[Ii]nstead of|[Rr]ather than|in favou?r of)\b")
"""Wording that turns one way down, which overturns only a text that chose that way."""

ENGLISH = lazy(
    r"\b(?:no longer|any ?more|turn(?:s|ed) out|dropped|abandoned|revert(?:ed|ing)|rolled back|supersede[sd]"
    r"|(?:switched|moved|migrated|ported|changed|raised|lowered|bumped|(?:up|down)graded|(?:in|de)creased|reduced"
    r"|renamed)\b[^.;]{0,40}\b(?:from|to|off|away)|replaced|relaxed|unpinned|fixed upstream"
    r"|(?:is|are) (?:gone|now|outdated|obsolete|archived)|now(?=\.)|now (?:uses?|lives?|runs?|goes|go|takes?)"
    r"|was (?:wrong|a mistake|removed)|removed|misdiagnosed|still (?:got|failed|crashed|happened)"
    r"|correction|(?:real|actual|true) (?:cause|fix|culprit)|red herring|nothing to do with|made no difference"
    r"|(?:did not|didn't|does not|doesn't|can't) (?:help|fix)|came back|only (?:hid|masked)|as of|from now on"
    r"|(?:let|lets|slip(?:s|ped))\b[^.;]{0,30}\bthrough|bypassed|(?:is|was)(?: not enough|n't enough| insufficient)"
    r"|not (?:by|because|due to|caused by)"
    r"|deprecated|retired|reversed|restored|previously|(?<!\bbe )(?<!\bis )(?<!\bare )used to|after all)\b"
)
"""Wording that reports a change or a mistake, such as "no longer" or "turned out". It matches lower case."""

OTHER_LANGUAGES = lazy(
    r"\b(?:nicht (?:mehr|länger)|kein\w*\b[^.;]{1,30} mehr|umgestellt|ersetzt|abgelöst|abgeschafft|entfernt"
    r"|gewechselt|veraltet|ab (?:sofort|jetzt)|war falsch"  # German
    r"|n(?:e |['’])\w+ plus|désormais|dorénavant|remplacée?s?|abandonnée?s?|obsolète|migrée?s?"  # French
    r"|ya no|reemplaza(?:d[oa]s?|mos)|sustitui(?:d[oa]s?|mos)|a partir de (?:ahora|agora)|obsolet[oa]s?"  # Spanish
    r"|não \w+ mais|já não|substituíd[oa]s?|migra(?:mos|d[oa]s?)|deixamos de"  # Portuguese
    r"|non \w+ più|sostituit[oaie]|niet (?:meer|langer)|vervangen"  # Italian, Dutch
    r"|больше не|замен(?:или|[её]н[аоы]?)|отказались|перешли|устарел[аио]?|оказалось)\b"  # Russian
    r"|不再|改[为為用成]|[废廢弃棄][弃棄用]|已(?:移除|过时)|迁移到|替换为"  # Chinese
    r"|廃止|に(?:移行|変更)(?!する)|置き換えた|をやめ|なくなった|誤りだった"  # Japanese
    r"|더 이상|폐기|로 (?:변경|교체|전환)"  # Korean
)


def takes_back(text: str) -> bool:
    """Tell whether a text has wording that overturns something earlier."""
    lowered = text.lower()  # Several times as fast as a pattern that ignores case.
    if ENGLISH.search(lowered) or is_correction(text):
        return True
    return " the " not in lowered and bool(OTHER_LANGUAGES.search(lowered))


def is_correction(text: str) -> bool:
    """Tell whether a text opens as an amendment, as with "Update:"."""
    return bool(CORRECTION.match(text[:60].lower()))
