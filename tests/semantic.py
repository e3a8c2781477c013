"""Mark the tests that need the optional encoder, and switch it on in a repository."""

import os
from importlib.util import find_spec

import pytest

from memdraft.encoder import GRAPHS, PINNED

SEMANTIC = "semantic:\n  enabled: true\n"


def _at_hand():
    """Tell whether the extra is installed and the model is on this machine. Only CI downloads it."""
    if not all(map(find_spec, ("huggingface_hub", "numpy", "onnxruntime", "tokenizers"))):
        return False
    from huggingface_hub import try_to_load_from_cache

    return all(isinstance(try_to_load_from_cache(name, GRAPHS[0], revision=pin), str) for name, pin in PINNED.items())


needs_encoder = pytest.mark.skipif(
    not (os.environ.get("MEMDRAFT_TEST_ENCODER") or _at_hand()), reason="the semantic extra or its model is absent"
)
