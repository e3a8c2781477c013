"""Turn sentences into vectors with a small local model, where `semantic.enabled` asks for it.

Vectors only order search hits and point at related entries. They never merge, reject, route or
name anything. The only use of the network is the first download of the model.
"""

import functools
import hashlib
import os
import re
import sys
import zlib
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memdraft.config import Config
from memdraft.errors import ConfigError, FileError
from memdraft.files.writing import CACHE, ignored_folder, writable

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

    Vectors = NDArray[numpy.float32]

PINNED = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(@[\w.-]+)?")
VECTORS = f"{CACHE}/vectors.sqlite"
MAX_TOKENS = 192
MAX_CHARACTERS = 4000
BATCH = 200
"""How many vectors are made between two writes to the cache, and two reports of progress."""


class Model:
    """Holds a loaded tokenizer and network. `stamp` is a hash of their files."""

    def __init__(self, tokenizer: Path, graph: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.stamp = hashlib.sha256(tokenizer.read_bytes() + graph.read_bytes()).digest()
        editable = Tokenizer.from_file(str(tokenizer))
        editable.padding, editable.truncation = None, Truncation(max_length=MAX_TOKENS)
        self.tokenizer = editable.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self.session = onnxruntime.InferenceSession(str(graph), options, ["CPUExecutionProvider"])
        self.inputs = [given.name for given in self.session.get_inputs()]
        self.vector_bytes = len(self.vector("test"))

    def vector(self, text: str) -> bytes:
        """Return a text's unit vector, in half precision.

        Each text runs alone: in a quantised network, the other texts of a batch would change its vector.
        """
        import numpy

        readable = text[:MAX_CHARACTERS].encode(errors="replace").decode()
        ids = numpy.array([self.tokenizer.encode(readable).ids], dtype=numpy.int64)
        known = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        output = self.session.run(None, {name: known[name] for name in self.inputs})[0][0]
        mean = output.mean(axis=0) if output.ndim == 2 else output
        return bytes((mean / (numpy.linalg.norm(mean) or 1)).astype("<f2").tobytes())


class Encoder:
    """Encodes texts, and caches their vectors under `.memdraft/cache`."""

    def __init__(self, root: Path, model: Model, store: bool) -> None:
        self.root, self.model, self.store = root, model, store

    def encode(self, texts: Sequence[str]) -> "Vectors":
        """Return one unit vector a text, as the rows of a matrix. The product of two rows is their cosine."""
        import numpy

        keys = [hashlib.sha256(self.model.stamp + ascii(text).encode()).digest()[:16] for text in texts]
        vectors = self._cached(keys)
        missing = list({key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}.items())
        for start in range(0, len(missing), BATCH):
            fresh = {key: self.model.vector(text) for key, text in missing[start : start + BATCH]}
            vectors |= fresh
            if self.store:
                self._save(fresh)
            _show_progress(start + len(fresh), len(missing))
        flat = numpy.frombuffer(b"".join(vectors[key] for key in keys), dtype="<f2")
        return flat.astype(numpy.float32).reshape(len(keys), self.model.vector_bytes // 2)

    def _cached(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Return the cached vectors of these keys. Any doubt is a miss."""
        import sqlite3

        found = {}
        with suppress(OSError, FileError, sqlite3.Error):
            address = f"{writable(self.root, VECTORS).as_uri()}?mode=ro"
            with closing(sqlite3.connect(address, uri=True)) as database:
                for key in keys:
                    row = database.execute("SELECT vector, checksum FROM vectors WHERE key = ?", (key,)).fetchone()
                    if row and isinstance(row[0], bytes) and zlib.crc32(row[0]) == row[1]:
                        found[key] = row[0]
        return found

    def _save(self, vectors: Mapping[bytes, bytes]) -> None:
        """Add vectors to the cache. A cache that cannot be written is no error, and a damaged one is deleted."""
        import sqlite3

        rows = [(key, vector, zlib.crc32(vector)) for key, vector in vectors.items()]
        with suppress(OSError, FileError):
            ignored_folder(self.root, CACHE)
            path = writable(self.root, VECTORS)
            try:
                with closing(sqlite3.connect(path)) as database, database:
                    database.execute("PRAGMA synchronous = OFF")
                    database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector, checksum)")
                    database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
            except sqlite3.OperationalError:
                pass  # Locked, read-only or full.
            except sqlite3.Error:
                path.unlink()


def open_encoder(root: Path, config: Config, *, store: bool = True) -> Encoder | None:
    """Return the encoder, or None unless `semantic.enabled` is set.

    `store=False` leaves the cache as it is, for a run that must write nothing.
    """
    if not config.semantic:
        return None
    name = config.semantic_model
    folder = root / os.path.expanduser(name)
    try:
        return Encoder(root, _load(str(folder) if os.path.isdir(folder) else name), store)
    except ImportError as error:
        cure = "Run `pip install 'memdraft[semantic]'`, or set it to false."
        raise ConfigError(f"{config.file}: 'semantic.enabled' needs the package {error.name}. {cure}") from None
    except Exception as error:  # The three libraries share no narrower class.
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
        cure = f"Give a hub name that can be reached, or a folder with {TOKENIZER} and model.onnx."
        raise ConfigError(f"{config.file}: 'semantic.model' {name!r} cannot be loaded ({cause}). {cure}") from None


@functools.cache
def _load(name: str) -> Model:
    """Load a model from a folder or the hub, once a process."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import onnxruntime  # noqa: F401  A missing package must stop the run before any download.

    if os.path.isabs(name) and os.path.isdir(name):
        graphs = [Path(name, graph) for graph in GRAPHS if Path(name, graph).is_file()]
        if not graphs or not Path(name, TOKENIZER).is_file():
            raise FileNotFoundError("the folder lacks a file")
        return Model(Path(name, TOKENIZER), graphs[0])
    if not HUB_NAME.fullmatch(name):
        raise FileNotFoundError("there is no such folder")
    try:
        return Model(*_hub_files(name, offline=True))
    except FileNotFoundError:
        return Model(*_hub_files(name, offline=False))


def _hub_files(name: str, *, offline: bool) -> tuple[Path, Path]:
    """Return the tokenizer and network of `owner/model` or `owner/model@revision`, from the hub's cache or the hub."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    model, _, revision = name.partition("@")
    options: dict[str, Any] = {"revision": revision or PINNED.get(model), "local_files_only": offline}
    tokenizer = Path(hf_hub_download(model, TOKENIZER, **options))
    for graph in GRAPHS:
        with suppress(EntryNotFoundError):
            return tokenizer, Path(hf_hub_download(model, graph, **options))
    raise FileNotFoundError("it has no ONNX file")


def _show_progress(done: int, total: int) -> None:
    """Show how many texts have been encoded, on a terminal and in a long run only."""
    if total > BATCH and sys.stderr.isatty():
        line = f"Encoding: {done} of {total}"
        print(f"\r{line if done < total else ' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
