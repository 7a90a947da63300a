import pytest
from huggingface_hub import constants

from moot.core.base import MootError
from moot.seats.local.hub import pick
from moot.seats.local.model import fetch

FILES = ["README.md", "mmproj-Q8_0.gguf", "m-BF16-00001-of-00002.gguf", "m-Q8_0.gguf", "m-Q4_K_M.gguf"]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)


@pytest.mark.parametrize(("wanted", "file"), [("", "m-Q4_K_M.gguf"), ("q8_0", "m-Q8_0.gguf")])
def test_the_quantization_picks_the_file(wanted, file):
    assert pick("lab/m", FILES, wanted) == file


@pytest.mark.parametrize(("files", "wanted"), [(FILES, "BF16"), (["model.safetensors"], "")])
def test_shards_and_other_formats_are_refused(files, wanted):
    with pytest.raises(MootError, match="no single GGUF file"):
        pick("lab/m", files, wanted)


@pytest.mark.parametrize(
    ("name", "said"),
    [("lab/model", "could not be reached"), ("a/b/c d", "is not a model"), ("missing.gguf", "Cannot read")],
)
def test_a_model_that_cannot_be_had_is_a_plain_error(name, said):
    with pytest.raises(MootError, match=said):
        fetch(name)


@pytest.mark.parametrize("content", [b"", b"<html>Sign in</html>", b"GGUF\3\0\0\0\7"])
def test_a_file_that_is_not_a_model_is_a_plain_error(tmp_path, content):
    (tmp_path / "model.gguf").write_bytes(content)
    with pytest.raises(MootError, match="not a whole GGUF"):
        fetch(str(tmp_path / "model.gguf"))
