"""The optional encoder: loading, its cache and its errors."""

import shutil
import sys

import pytest

from memdraft import encoder
from memdraft.config import Config
from memdraft.encoder import VECTORS, open_encoder
from memdraft.errors import ConfigError
from semantic import needs_encoder

ON = Config(file="memdraft.yaml", semantic=True)
TEXTS = ["The car would not start.", "My automobile failed to turn on.", "Round money once, on the sum."]


def test_nothing_is_loaded_without_the_setting(tmp_path, monkeypatch):
    monkeypatch.setattr(encoder, "_load", pytest.fail)
    assert open_encoder(tmp_path, Config()) is None


def test_a_missing_extra_names_the_cure(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ConfigError, match=r"memdraft.yaml: .*onnxruntime.*memdraft\[semantic\]"):
        open_encoder(tmp_path, ON._replace(semantic_model=str(tmp_path)))


@needs_encoder
@pytest.mark.parametrize("name", ["./nowhere", "empty", "damaged"])
def test_a_folder_without_a_model_is_a_clear_error(tmp_path, name):
    for folder in ("empty", "damaged"):
        (tmp_path / folder).mkdir()
    for file in ("tokenizer.json", "model.onnx"):
        (tmp_path / "damaged" / file).write_text("x")
    with pytest.raises(ConfigError, match=f"'semantic.model' '{name}' cannot be loaded"):
        open_encoder(tmp_path, ON._replace(semantic_model=name))


@needs_encoder
def test_a_retelling_is_nearer_than_another_subject_whatever_else_is_encoded(tmp_path):
    model = open_encoder(tmp_path, ON, store=False)
    car, automobile, money = model.encode(TEXTS)
    assert car @ automobile > 0.5 > 0.2 > car @ money
    assert (model.encode(TEXTS[:1])[0] == car).all()
    assert model.encode([]).shape == (0, len(car))
    assert len(model.encode(["", "\ud800", "word " * 9000])) == 3
    assert not list(tmp_path.iterdir())


@needs_encoder
def test_vectors_are_cached_and_a_damaged_cache_heals(tmp_path, monkeypatch):
    model = open_encoder(tmp_path, ON)
    first = model.encode(TEXTS)
    (tmp_path / VECTORS).write_bytes(b"damaged" * 1000)
    for _ in range(2):
        assert (model.encode(TEXTS) == first).all()
    monkeypatch.setattr(encoder.Model, "vector", pytest.fail)
    assert (open_encoder(tmp_path, ON).encode(TEXTS) == first).all()


@needs_encoder
def test_a_folder_gives_the_vectors_of_the_hub(tmp_path):
    expected = open_encoder(tmp_path, ON, store=False).encode(TEXTS)
    (tmp_path / "model").mkdir()
    for file in encoder._hub_files(ON.semantic_model, offline=True):
        shutil.copy(file, tmp_path / "model")
    assert (open_encoder(tmp_path, ON._replace(semantic_model="model")).encode(TEXTS) == expected).all()
