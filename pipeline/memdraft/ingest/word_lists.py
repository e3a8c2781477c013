"""List the words that show how a note is built: fields, verbs that open a rule, empty headings."""


def _phrases(text: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in text.split(",")]


FIELD_ROLES = {
    "main": """fact, learning, learnings, lesson, lesson learned, summary, problem, the problem, issue, vulnerability,
        symptom, symptoms, decision, mistake, error, bug, what happened, what went wrong, observation, insight,
        key insight, gotcha, finding, discovery, correction, pattern, problem statement, description, what, risk,
        问题, 問題, 现象, 症状, 错误, 教训, 教訓, 決定, 决策, 概要,
        学び, 문제, 증상, problema, problème, fehler, проблема""",
    "why": """why, reason, reasons, reasoning, rationale, root cause, cause, the cause, why it matters,
        why this matters, why this works, why it works, why it failed, motivation, root cause analysis,
        原因, 根因, 根本原因, 理由, なぜ, 원인, 이유, causa, por qué, motivo, pourquoi,
        ursache, warum, grund, причина, почему""",
    "how": """how, how to apply, apply, action, suggested action, suggested fix, fix, the fix, fix applied, solution,
        the solution, prevention, prevention rule, workaround, resolution, mitigation, rule, the rule, takeaway,
        next time, do instead, instead, how to avoid, correct approach, recommendation, remedy, 解决, 解决方案,
        解决方法, 修复, 规则, 做法, 预防, 対策, 対応, 解決策, 해결, 해결책, solución, solução, lösung, решение""",
    "detail": """details, detail, context, background, example, examples, good, bad, wrong, right, correct, incorrect,
        good example, bad example, before, after, note, important, warning, impact, consequence, consequences,
        implication, implications, alternatives, alternatives considered, options considered, trade-off, trade-offs,
        tradeoff, tradeoffs, result, outcome, evidence, exception, exceptions, verification, trigger, usage, effect,
        what didn't work, investigation, implementation details, code changes, caveat, when to apply, 背景, 示例, 例""",
    "meta": """logged, priority, status, area, tags, source, related, related files, related issues, see also, date,
        severity, metadata, environment, references, reproducible, category, updated, last updated, created, author,
        deciders, pattern-key, recurrence-count, first-seen, last-seen, confidence, 日期, 状态""",
}
ROLE_OF = {name: role for role, names in FIELD_ROLES.items() for name in _phrases(names)}

# A short heading with one of these words names a field too: "Problem Description", "The Real Cause".
ROLE_OF_WORD = {
    **dict.fromkeys(("problem", "symptom", "symptoms"), "main"),
    **dict.fromkeys(("cause", "causes"), "why"),
    **dict.fromkeys(("solution", "fix", "prevention", "workaround", "resolution"), "how"),
}

IMPERATIVES = frozenset(
    """accept add adhere aim allow always annotate apply ask assert assume avoid await batch be build bump cache call
    catch check choose clean clear close commit compare configure confirm consider convert copy create declare default
    define delete deploy describe disable do document don't drop edit emit enable encode enforce ensure escape explain
    export expose extend extract fail favor favour fetch fix focus follow format generate give group guard handle
    implement import include initialize inject install invoke keep leave let leverage limit load log maintain make mark
    measure merge minimize mock move name never normalize open optimize organize pass pin place prefer prefix preserve
    prevent provide push put raise read rebuild record refer regenerate register reject rely remember remove rename
    replace report require reset resolve respect restart retry return reuse review run sanitize save select send
    separate set skip sort specify split start stop store strip take tell test throw track treat try update use utilize
    validate verify wait watch wrap write""".split()
)

# A sentence that opens with one of these leans on something said before it.
POINTERS = frozenset("it it's its they this that these those such both each otherwise so then or and here".split())
SUBJECTLESS = frozenset(
    """accepts allows are automatically breaks calls can can't cannot contains crashes creates defaults depends does
    doesn't enables expects exposes fails for generates handles has holds ignores includes is isn't keeps listens lives
    located may must needs provides reads required requires returns runs should stores supports takes throws triggered
    used useful uses will won't works writes""".split()
)

# A heading that is only one of these limits what is below it: the same rule may not hold under the next.
NAMES = frozenset(
    """production prod staging sandbox windows linux macos ios android safari chrome firefox frontend backend postgres
    postgresql mysql mariadb sqlite mongodb dynamodb redis memcached elasticsearch clickhouse kafka rabbitmq sqs s3
    nginx docker kubernetes terraform aws gcp azure stripe python typescript javascript go golang rust java kotlin
    swift ruby php c# c++ sql bash powershell react vue angular svelte""".split()
)

GENERIC = frozenset(
    """a about active additional agent agents ai all and architecture basic best changes claude code codebase coding
    common considerations context convention conventions copilot core corrections critical current cursor daily decision
    decisions details dev development do dos example examples facts failures feedback findings for general global gotcha
    gotchas guidance guide guideline guidelines important in index info information insights instructions issues journal
    key knowledge known learned learning learnings lesson lessons log long-term main memories memory misc my new note
    notes of on other our overview pattern patterns pitfalls points practice practices preferences principles project
    quick recent reference remember repo repository requirements rule rules session shared specific standard standards
    status style summary team technical the things tips to today traps useful user workspace
    open problems instead found or must know what i we learnt work morning afternoon evening todo todos references
    troubleshooting implementation tasks miscellaneous entries history recently made""".split()
)
# The same in scripts without spaces, where a heading is one run of such words.
GENERIC_RUN = (
    "(?:通用|规范|规则|注意事项|其他|基本|项目|学习|错误|编码|开发|工作|记录|日志|日誌|经验|教训|ルール|規約|メモ)+"
)
