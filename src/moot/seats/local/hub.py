"""Downloads from the Hugging Face hub, whose client draws the progress bars on stderr."""

import logging
from pathlib import Path

import httpx2
import huggingface_hub
from huggingface_hub import constants, errors

from moot.core.base import MootError
from moot.seats.local import convert

QUANTIZATIONS = ("Q4_K_M", "Q4_0", "Q8_0", "")
"""In order of preference."""
PATIENCE = 15
CONVERTIBLE = "HuggingFaceTB/SmolLM2-"


def download(name: str, converted: Path) -> Path:
    """The GGUF file for `OWNER/REPOSITORY[:QUANTIZATION]`. One that has to be made goes to `converted`."""
    repository, _, wanted = name.partition(":")
    constants.HF_HUB_DISABLE_TELEMETRY = True
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        # Unlike list_repo_files, this gives up at once when offline.
        listed = huggingface_hub.model_info(repository, timeout=PATIENCE).siblings
        files = [file.rfilename for file in listed or ()]
        if not wanted and repository.startswith(CONVERTIBLE) and set(convert.FILES) <= set(files):
            paths = [huggingface_hub.hf_hub_download(repository, file) for file in convert.FILES]
            convert.convert(Path(paths[0]).parent, converted)
            return converted
        return Path(huggingface_hub.hf_hub_download(repository, pick(repository, files, wanted)))
    except errors.HFValidationError as error:
        raise MootError(
            f"local:{name} is not a model. Write local:OWNER/REPOSITORY or local:PATH.gguf."
        ) from error
    except errors.HfHubHTTPError as error:
        raise MootError(
            f"The model hub refused {repository} (HTTP {error.response.status_code}).\n"
            "Check the name, or set HF_TOKEN if the model is gated."
        ) from error
    except (httpx2.HTTPError, errors.OfflineModeIsEnabled, errors.LocalEntryNotFoundError) as error:
        raise MootError(
            f"The model hub could not be reached for {repository}.\n"
            "Go online once to download it, or name a file: --seat local:PATH.gguf"
        ) from error


def pick(repository: str, files: list[str], wanted: str) -> str:
    """The one file to run: not a vision projector, a draft model or a shard."""
    whole = [
        file
        for file in sorted(files, key=len)
        if file.endswith(".gguf") and not any(mark in file for mark in ("mmproj", "mtp-", "imatrix", "-of-0"))
    ]
    for quantization in (wanted,) if wanted else QUANTIZATIONS:
        for file in whole:
            if quantization.lower() in file.lower():
                return file
    raise MootError(
        f"{repository} has no single GGUF file{f' that matches {wanted}' if wanted else ''}.\n"
        "Name a repository that has one, such as local:unsloth/Qwen3.5-4B-GGUF:Q4_K_M"
    )
