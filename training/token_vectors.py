"""Make wrapper/weights/token_vectors.npz from a pretrained multilingual model. See docs/training.md.

Common words, and the model's own tokens for Chinese and Japanese, are run through the model one at a time,
and the signs of each vector are kept. The product then needs a table look-up and no neural runtime. The
model is small enough to run with numpy here too.
"""

import re
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer
from wordfreq import top_n_list

from wrapper.meaning.vectors import WORD

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TARGET = Path(__file__).parent.parent / "wrapper/weights/token_vectors.npz"
LAYERS, HEADS = 12, 12
# So many of each language's commonest words are kept. With the tokens they take 3 MB.
WORDS = {"en": 14_000, "de": 5000, "pl": 5000, "ru": 5000, "zh": 7000, "ja": 6000, "ko": 3500, "fr": 3500}
WORDS |= {"es": 3500, "it": 3000, "pt": 3000, "nl": 2500, "cs": 1500, "sv": 1500, "tr": 1500}
CJK_TOKENS = 12_000
STOP_WORDS, STOP_WEIGHT = 40, 0.4  # the commonest words of a language say little
GLOSSARY = Path(__file__).with_name("judged") / "glossary.tsv"
LABEL_LENGTH = 5  # that of a telling word such as "salary"
BITS = 256
BATCH = 512


def chosen_words(tokenizer: Tokenizer) -> list[str]:
    tokens = sorted(tokenizer.get_vocab(), key=tokenizer.token_to_id)  # the commonest come first
    unspaced = [token for token in tokens if re.fullmatch(r"[぀-ヿ㐀-鿿]+", token)][:CJK_TOKENS]
    words = (word for language, count in WORDS.items() for word in top_n_list(language, count))
    return [word for word in dict.fromkeys([*words, *unspaced]) if WORD.fullmatch(word)]


def vectors_of(tokens: np.ndarray, weights: dict[str, np.ndarray]) -> np.ndarray:
    """The mean of a BERT encoder's outputs for each row of tokens."""

    def dense(x: np.ndarray, name: str) -> np.ndarray:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normed(x: np.ndarray, name: str) -> np.ndarray:
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, position, kind = (
        weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
    )
    x = normed(word[tokens] + position[: tokens.shape[1]] + kind[0], "embeddings").reshape(tokens.size, -1)
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        query, key, value = (
            dense(x, f"{layer}.attention.self.{role}").reshape(*tokens.shape, HEADS, -1).swapaxes(1, 2)
            for role in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
        scores = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = (scores / scores.sum(-1, keepdims=True) @ value).swapaxes(1, 2).reshape(x.shape)
        x = normed(x + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        inner *= 0.5 * (1 + np.tanh(inner * (0.7978846 + 0.0356774 * inner * inner)))  # GELU
        x = normed(x + dense(inner, f"{layer}.output.dense"), f"{layer}.output")
    return x.reshape(*tokens.shape, -1).mean(1)


def main() -> None:
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    weights = load_file(hf_hub_download(MODEL, "model.safetensors"))
    tokens = {word: tokenizer.encode(word).ids for word in chosen_words(tokenizer)}
    words, parts = sorted(tokens, key=lambda word: len(tokens[word])), []
    for _, alike in groupby(words, key=lambda word: len(tokens[word])):
        rows = np.array([tokens[word] for word in alike])
        parts += (vectors_of(rows[at : at + BATCH], weights) for at in range(0, len(rows), BATCH))
    # Words that mean little lie near the mean, so the distance from it says how much one means.
    vectors = np.vstack(parts) - np.vstack(parts).mean(0)
    stop_words = {word for language in WORDS for word in top_n_list(language, STOP_WORDS)}
    lengths = np.linalg.norm(vectors, axis=1) * [STOP_WEIGHT if word in stop_words else 1 for word in words]
    # The main directions are kept, and turned at random so that each sign says as much as the next.
    directions = np.linalg.eigh(vectors.T @ vectors)[1][:, -BITS:]
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(BITS, BITS)))[0]
    save(words, np.packbits(vectors @ directions @ turn > 0, axis=1), lengths.astype(np.float16))


def save(words: list[str], signs: np.ndarray, lengths: np.ndarray) -> None:
    """A label of the glossary gets the vector of its English words."""
    table = dict(zip(words, zip(signs, lengths)))
    meanings: dict[str, list[np.ndarray]] = defaultdict(list)
    for line in (line for line in GLOSSARY.read_text("utf-8").splitlines() if line[0] != "#"):
        english, labels = (part.split() for part in line.split("\t"))
        parts = [np.unpackbits(table[word][0]) - 0.5 for word in english if word in table]
        for label in [*labels, *(word for word in english if word not in table)] if parts else ():
            meanings[label].append(sum(parts))
    noise = np.random.default_rng(0).normal(0, 0.01, BITS)  # it settles ties
    table |= {label: (np.packbits(sum(words) + noise > 0), LABEL_LENGTH) for label, words in meanings.items()}
    np.savez_compressed(
        TARGET,
        tokens=np.frombuffer("\n".join(table).encode(), np.uint8),
        signs=np.array([word for word, _ in table.values()]),
        lengths=np.array([vector for _, vector in table.values()], np.float16),
    )


def apply_glossary() -> None:
    """Keep the vectors that the model gave. This takes a second, and serves when labels were only added."""
    with np.load(TARGET) as stored:
        words, signs, lengths = (
            stored["tokens"].tobytes().decode().split("\n"),
            stored["signs"],
            stored["lengths"],
        )
    save(words, signs, lengths)


if __name__ == "__main__":
    if "--glossary" in sys.argv:
        apply_glossary()
    else:
        main()
