"""Train the weights of the splitter and of the classifier.

python training/train.py CORPORA
"""

import argparse
import zlib
from collections.abc import Sequence
from pathlib import Path

from corpus import LabelledNote, invented_notes, read_corpus
from measures import closest
from memdraft.classify import linear_model
from memdraft.ingest.read_note import read_note
from memdraft.ingest.splitting import boundaries
from memdraft.ingest.splitting.boundaries import GapModel
from train_classifier import Found, invented_examples, real_examples, train_classifier
from train_splitter import gaps, invented_gaps, train_splitter

FOLDS = 4
HEADER = "# Written by training/train.py. A feature, a tab, and its weight in hundredths.\n"


def fold(repository: str) -> int:
    """Deal a repository into one of the folds."""
    return zlib.crc32(repository.encode()) % FOLDS


def split_unseen(corpora: Path) -> tuple[dict[str, int], list[Found], list[Found]]:
    """Return the splitter's weights, the memories of the notes in `train`, and the labelled ones in `excerpts`.

    Each note is split with weights that never saw its repository, so that the classifier meets fragments as often as
    it will in use.
    """
    notes = read_corpus(corpora / "train")
    examples = [example for note in notes for example in gaps(note)]
    examples += [example for note in invented_notes() for example in invented_gaps(note)]
    unseen = ([example for example in examples if fold(example.repository) != number] for number in range(FOLDS))
    blind = [GapModel(train_splitter(others)) for others in unseen]
    in_excerpts = _memories(read_corpus(corpora / "excerpts"), blind)
    labelled = [found for found in in_excerpts if closest(found.span, found.note.labels)]
    return train_splitter(examples), _memories(notes, blind), labelled


def _memories(notes: Sequence[LabelledNote], model_of_fold: Sequence[GapModel]) -> list[Found]:
    found = []
    for note in notes:
        memories, _ = read_note(note.note, model=model_of_fold[fold(note.repository)])
        found += [Found(note, memory) for memory in memories]
    return found


def main() -> None:
    """Train both models, and write their weights into the package."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that training/fetch.py wrote")
    weights, whole, excerpted = split_unseen(parser.parse_args().corpora)
    found = [*whole, *excerpted]
    lines = "".join(f"{name}\t{weight}\n" for name, weight in weights.items())
    boundaries.WEIGHTS.write_text(HEADER + lines, "utf-8", newline="\n")
    examples = [example for memory in found for example in real_examples(memory)]
    splitter = GapModel(weights)
    examples += [example for note in invented_notes() for example in invented_examples(note, splitter)]
    linear_model.WEIGHTS.write_text(train_classifier(examples), "utf-8", newline="\n")
    print(f"Trained on {len(found)} memories of real notes.")


if __name__ == "__main__":
    main()
