"""Group the words that people use for one thing, so that a search for one finds the others.

The groups of `similarity` hold words that mean the same. Those added here are looser, as a search can
afford.
"""

from memdraft.similarity.lexicon import SYNONYMS

LOOSE = """
user audience stakeholder customer reader consumer; goal purpose objective mission aim; success criteria outcome
chat conversation thread dialog; title name heading label caption; naming casing camelcase pascalcase snake kebab
binary executable artifact bundle; size big large small kb mb gb budget; length long line loc
speed fast slow performance latency optimize optimization bottleneck overhead; build compile compiler compilation
setup install configure onboarding prerequisite requirement; input enter prompt form; output print display render
allow permit forbid prohibit ban; mention say state tell explain; assert assertion invariant precondition guarantee
error exception failure fail crash throw panic; fallback backup alternative; cleanup tidy refactor refactoring
method function signature; comment docstring jsdoc documentation docs readme; type annotation hint typing
test spec testing; fixture factory seed; skip disable ignore exclude omit; lint linter eslint ruff clippy
format formatter formatting prettier indentation whitespace; space whitespace blank empty; brace bracket parenthesis
release publish deploy ship rollout; version semver bump; dependency package library crate module
import require include; folder directory path layout structure location; database sql sqlite postgres table query
transaction atomic rollback; cache memoize caching; concurrent parallel async asynchronous thread background
lock mutex race deadlock; security vulnerability injection exploit attack; sanitize escape clean validate
secret credential password token; login auth authentication signin session; permission authorization role access
api endpoint route; request fetch call http network; date time timestamp timezone clock; schedule cron periodic
ui interface frontend screen view component; color colour theme highlight; image picture screenshot icon
os platform macos linux windows; ci pipeline workflow; review feedback; commit push; compatible compatibility breaking
memory leak allocation; log logging trace; monitor metric telemetry; spreadsheet excel csv
language locale i18n translation; cost price billing; rule convention guideline policy standard
conflict disagree precedence override
"""


def groups() -> list[str]:
    """Return each group of synonyms as one string of words."""
    lines = (SYNONYMS + LOOSE).replace("\n", ";").split(";")
    found = ([word for word in line.split() if word.isalnum()] for line in lines)
    return [" ".join(words) for words in found if len(words) > 1]
