"""Make wrapper/weights/token_vectors.npz from a pretrained multilingual model. See docs/training.md.

Each common token is run through the model alone, and the signs of its vector are kept. The product then
needs a table look-up and no neural runtime. The model is small enough to run with numpy here too.
"""

import json
import re
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TARGET = Path(__file__).parent.parent / "wrapper/weights/token_vectors.npz"
LAYERS, HEADS, START, END = 12, 12, 0, 2
# The commonest tokens of each script that are kept. Together they take under 3 MB.
SCRIPTS = {r"[a-zà-ɏ]+": 33_000, r"[぀-ヿ㐀-鿿]+": 14_000, r"[가-힣]+": 3_000, r"[а-яёіїєґ]+": 5_000}
BATCH = 512


def chosen_tokens() -> dict[str, int]:
    """In lower case, each with the number of its commonest spelling. ▁ marks the start of a word."""
    vocabulary = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_bytes())["model"]["vocab"]
    numbers: dict[str, int] = {}
    for number, (token, _) in sorted(enumerate(vocabulary), key=lambda each: -each[1][1]):
        numbers.setdefault(token.lower(), number)
    return {
        token: numbers[token]
        for script, count in SCRIPTS.items()
        for token in [each for each in numbers if re.fullmatch(f"▁?{script}", each)][:count]
    }


def vectors_of(numbers: np.ndarray, weights: dict[str, np.ndarray]) -> np.ndarray:
    """The mean of a BERT encoder's outputs for each token between the start and end marks."""

    def dense(x: np.ndarray, name: str) -> np.ndarray:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normed(x: np.ndarray, name: str) -> np.ndarray:
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    tokens = np.stack([np.full_like(numbers, START), numbers, np.full_like(numbers, END)], 1)
    word, position, kind = (
        weights[f"embeddings.{each}_embeddings.weight"] for each in ("word", "position", "token_type")
    )
    x = normed(word[tokens] + position[:3] + kind[0], "embeddings").reshape(tokens.size, -1)
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        query, key, value = (
            dense(x, f"{layer}.attention.self.{each}").reshape(len(numbers), 3, HEADS, -1).swapaxes(1, 2)
            for each in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
        scores = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = (scores / scores.sum(-1, keepdims=True) @ value).swapaxes(1, 2).reshape(x.shape)
        x = normed(x + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        inner *= 0.5 * (1 + np.tanh(inner * (0.7978846 + 0.0356774 * inner * inner)))  # GELU
        x = normed(x + dense(inner, f"{layer}.output.dense"), f"{layer}.output")
    return x.reshape(len(numbers), 3, -1).mean(1)


def main() -> None:
    tokens, weights = chosen_tokens(), load_file(hf_hub_download(MODEL, "model.safetensors"))
    numbers = np.array(list(tokens.values()))
    vectors = np.vstack(
        [vectors_of(numbers[at : at + BATCH], weights) for at in range(0, len(numbers), BATCH)]
    )
    # Fragments of words all lie near the mean, so the distance from it says how much a token means.
    vectors -= vectors.mean(0)
    np.savez_compressed(
        TARGET,
        tokens=np.frombuffer("\n".join(tokens).encode(), np.uint8),
        signs=np.packbits(vectors > 0, axis=1),
        lengths=np.linalg.norm(vectors, axis=1).astype(np.float16),
    )


if __name__ == "__main__":
    main()
