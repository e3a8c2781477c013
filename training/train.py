"""Train the weights of the splitter and of the classifier.

python training/train.py CORPUS
"""

import argparse
import zlib
from collections.abc import Sequence
from pathlib import Path

from corpus import LabelledNote, invented_notes, read_corpus
from memdraft.classify import linear_model
from memdraft.ingest.note import read_note
from memdraft.ingest.splitting import boundaries
from train_classifier import Found, invented_examples, real_examples, train_classifier
from train_splitter import gaps, invented_gaps, train_splitter

FOLDS = 4
HEADER = "# Written by training/train.py. A feature, a tab, and its weight in hundredths.\n"


def fold(repository: str) -> int:
    """Deal a repository into one of the folds."""
    return zlib.crc32(repository.encode()) % FOLDS


def split_unseen(notes: Sequence[LabelledNote]) -> tuple[dict[str, int], list[Found]]:
    """Return the splitter's weights, and each note's memories as a splitter that never saw its repository finds them.

    The classifier learns from those, so that it meets fragments as often as it will in use.
    """
    examples = [example for note in notes for example in gaps(note)]
    examples += [example for note in invented_notes() for example in invented_gaps(note)]
    blind = [train_splitter([e for e in examples if fold(e.repository) != number]) for number in range(FOLDS)]
    found = []
    for note in notes:
        memories, _ = read_note(note.note, weights=blind[fold(note.repository)])
        found += [Found(note, memory) for memory in memories]
    return train_splitter(examples), found


def main() -> None:
    """Train both models, and write their weights into the package."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder `train` that training/fetch.py wrote")
    weights, found = split_unseen(read_corpus(parser.parse_args().corpus))
    lines = "".join(f"{name}\t{weight}\n" for name, weight in weights.items())
    boundaries.WEIGHTS.write_text(HEADER + lines, "utf-8", newline="\n")
    examples = [example for memory in found for example in real_examples(memory)]
    examples += [example for note in invented_notes() for example in invented_examples(note, weights)]
    linear_model.WEIGHTS.write_text(train_classifier(examples), "utf-8", newline="\n")
    print(f"Trained on {len(found)} memories of real notes.")


if __name__ == "__main__":
    main()
