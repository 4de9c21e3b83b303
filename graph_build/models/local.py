"""Hugging Face embedders that run in this process."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import numpy.typing as npt

from graph_build.config.models import Embedder
from graph_build.errors import InputError, ServiceError
from graph_build.kind import Embed

MODULES = "modules.json"
ONNX_FILES = ("config.json", "tokenizer.json", "onnx/model.onnx")
MAX_ONNX_TOKENS = 512


def load_embedder(settings: Embedder) -> Embed:
    """A sentence-transformers model, or else an ONNX export. Neither may bring code of its own."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        folder = _locate(settings.model)
        if (folder / MODULES).exists():
            return _sentence_transformer(settings.model)
        if all((folder / name).exists() for name in ONNX_FILES):
            return _onnx(folder, settings)
    except ImportError as error:
        extra = "torch" if error.name in ("sentence_transformers", "torch") else "onnx"
        raise InputError(
            f'The embedder "{settings.model}" needs {error.name}. Install graph-build with the extra `{extra}`.'
        ) from None
    raise InputError(f'"{settings.model}" has neither {MODULES} (sentence-transformers) nor {", ".join(ONNX_FILES)}.')


def _locate(model: str) -> Path:
    """The model's folder. A copy on disk wins over a newer one on the hub, so that vectors stay comparable."""
    if Path(model).is_absolute():
        return Path(model)
    from huggingface_hub import errors, model_info, snapshot_download, try_to_load_from_cache

    try:
        for needed in ([MODULES], ONNX_FILES):
            cached = [try_to_load_from_cache(model, name) for name in needed]
            if all(isinstance(path, str) for path in cached):
                return Path(str(cached[0])).parent
        # sentence-transformers fetches the rest of its own models.
        has_modules = any(file.rfilename == MODULES for file in model_info(model).siblings or [])
        return Path(
            snapshot_download(model, allow_patterns=[MODULES] if has_modules else [f"{n}*" for n in ONNX_FILES])
        )
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise InputError(f'Hugging Face has no model "{model}". For a folder, write ./{model}.') from None
    except Exception as error:  # of whichever HTTP library this version of the hub's client uses
        raise ServiceError(
            f'The embedder "{model}" could not be downloaded ({type(error).__name__}). Check its name and the network.'
        ) from None


def _sentence_transformer(name: str) -> Embed:
    from sentence_transformers import SentenceTransformer

    try:
        model = SentenceTransformer(name, local_files_only=True)
    except (OSError, ValueError):
        model = SentenceTransformer(name)
    return lambda texts: np.asarray(model.encode(list(texts), show_progress_bar=False), np.float32)


def _onnx(folder: Path, settings: Embedder) -> Embed:
    import onnxruntime
    from tokenizers import Tokenizer

    configuration, vocabulary, weights = (str(folder / name) for name in ONNX_FILES)
    positions = json.loads(Path(configuration).read_bytes()).get("max_position_embeddings", MAX_ONNX_TOKENS)
    tokenizer = Tokenizer.from_file(vocabulary)
    tokenizer.no_padding()
    tokenizer.enable_truncation(min(positions, (tokenizer.truncation or {}).get("max_length", MAX_ONNX_TOKENS)))
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    wanted = {given.name for given in session.get_inputs()}

    def embed(texts: Sequence[str]) -> npt.NDArray[np.float32]:
        rows = []
        # One at a time: on a CPU batches gain nothing, and padding would let a text's neighbours change its vector.
        for text in texts:
            tokens = tokenizer.encode(text)
            inputs = {
                "input_ids": tokens.ids,
                "attention_mask": tokens.attention_mask,
                "token_type_ids": tokens.type_ids,
            }
            states = session.run(None, {name: np.array([inputs[name]], np.int64) for name in wanted})[0][0]
            rows.append(states[0] if settings.pooling == "cls" else states.mean(axis=0))
        return np.array(rows, np.float32)

    return embed
