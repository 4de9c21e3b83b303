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

MAX_ONNX_TOKENS = 512


def load_embedder(settings: Embedder) -> Embed:
    """A sentence-transformers model, or else an ONNX export. Neither may bring code of its own."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        if _find(settings.model, "modules.json"):
            return _sentence_transformer(settings.model)
        return _onnx(settings)
    except ImportError as error:
        extra = "torch" if error.name in ("sentence_transformers", "torch") else "onnx"
        raise InputError(
            f'The embedder "{settings.model}" needs {error.name}. Install graph-build with the extra `{extra}`.'
        ) from None


def _find(model: str, name: str) -> str | None:
    """A file of the model, or None if it has no such file. A copy on disk wins, so vectors stay comparable."""
    if Path(model).is_absolute():
        return str(path) if (path := Path(model, name)).exists() else None
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    try:
        if (cached := try_to_load_from_cache(model, name)) is not None:
            return cached if isinstance(cached, str) else None
        return str(hf_hub_download(model, name))
    except errors.RemoteEntryNotFoundError:
        return None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise InputError(f'Hugging Face has no model "{model}". For a folder, write ./{model}.') from None
    except (errors.HfHubHTTPError, errors.LocalEntryNotFoundError):
        raise ServiceError(f'The embedder "{model}" could not be downloaded. Check its name and the network.') from None


def _sentence_transformer(name: str) -> Embed:
    from sentence_transformers import SentenceTransformer

    try:
        model = SentenceTransformer(name, local_files_only=True)
    except (OSError, ValueError):
        model = SentenceTransformer(name)
    return lambda texts: np.asarray(model.encode(list(texts), show_progress_bar=False), np.float32)


def _onnx(settings: Embedder) -> Embed:
    import onnxruntime
    from tokenizers import Tokenizer

    weights = _find(settings.model, "onnx/model.onnx") or _find(settings.model, "model.onnx")
    vocabulary, configuration = (_find(settings.model, name) for name in ("tokenizer.json", "config.json"))
    if not (weights and vocabulary and configuration):
        raise InputError(f'"{settings.model}" is neither a sentence-transformers model nor an ONNX export of one.')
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
