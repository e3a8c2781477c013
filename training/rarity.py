"""Count how rare each term is in real notes, for `memdraft.similarity.related`.

python training/rarity.py FOLDER...

Each FOLDER holds one folder of notes for each repository. Only hashes of terms are written.
"""

import argparse
import math
from collections import Counter, defaultdict
from pathlib import Path

from memdraft.project import open_project
from memdraft.reading import read_notes
from memdraft.similarity.profiles import MAX_CHARACTERS, RAREST, RARITY, read_words

HEADER = "# Written by training/rarity.py. A rarity, and the terms that have it."
MIN_REPOSITORIES = 5
MIN_MEMORIES, MAX_MEMORIES = 5, 200


def main() -> None:
    """Write the table. Each repository counts the same, whatever its size."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    shares: dict[int, list[float]] = defaultdict(list)
    count = 0
    for root in (root for folder in parser.parse_args().folders for root in sorted(folder.glob("*/"))):
        memories = read_notes(open_project(root), store=False).memories[:MAX_MEMORIES]
        if len(memories) >= MIN_MEMORIES:
            count += 1
            terms = Counter(term for memory in memories for term in read_words(memory.candidate.text[:MAX_CHARACTERS]))
            for term, holders in terms.items():
                shares[term].append(holders / len(memories))
    rows: dict[float, list[str]] = defaultdict(list)
    for term, found in sorted(shares.items()):
        rarity = round(-math.log(sum(found) / count), 1)
        if len(found) >= MIN_REPOSITORIES and rarity < RAREST:
            rows[rarity].append(f"{term:08x}")
    lines = [HEADER, *(f"{rarity} {' '.join(terms)}" for rarity, terms in sorted(rows.items()))]
    RARITY.write_text("\n".join(lines) + "\n", "ascii")
    print(f"{sum(map(len, rows.values()))} terms from {count} repositories")


if __name__ == "__main__":
    main()
