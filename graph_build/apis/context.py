"""The third step of the cascade: what the two operations say about a pair, weighed by a logistic classifier."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from graph_build.apis.candidates import MIN_COSINE
from graph_build.apis.catalogue import RESULT, Catalogue
from graph_build.apis.vocabulary import Phrase, phrase

# Each feature's weight before there are verdicts, and how it is put to a reader.
FEATURES = {
    "bias": (-3.6, ""),
    "name": (3.6, "the names match"),
    "specific": (0.8, "the name has several words"),
    "primary": (0.6, "the output identifies its own object"),
    "described": (2.2, "the input's description names the output"),
    "meaning": (1.5, "the embeddings are close"),
    "cited": (2.0, "the input's description names the operation"),
    "domain": (1.5, "the operations are about the same things"),
    "handle": (1.4, "the input is an identifier"),
    "optional": (-1.0, "the input is optional"),
    "foreign": (-0.7, "the services differ"),
    "outranked": (-1.2, "another output matches by name"),
    "converted": (-0.3, "the types differ"),
    "depth": (-0.25, "the output is nested"),
    "circular": (-0.8, "the operation needs such a value itself"),
    "implied": (-0.4, "the output is implied by the operation's name"),
    "updates": (-0.8, "the operation changes something"),
}
# How many verdicts' worth of trust the starting weights get.
PRIOR_STRENGTH = 1.0
# Reviewers mostly mark mistakes, from which alone every edge would look like one. So a pair that nobody reviewed
# speaks for its starting label, as one verdict, and all of them together as at most so many verdicts.
MAX_UNREVIEWED_TRUST = 200
NEWTON_STEPS = 25
# Of an operation's name, a description must repeat this share to be citing it.
CITED = 0.5


def add_features(pairs: pl.DataFrame, catalogue: Catalogue) -> pl.DataFrame:
    source, target, output, taken = (pairs[name].to_numpy() for name in ("source", "target", "output", "input"))
    apis, inputs, outputs = catalogue.apis, catalogue.inputs, catalogue.outputs
    names = catalogue.names
    holders = Counter(word for name in names for word in set(name))
    columns = {word: column for column, word in enumerate(sorted(holders))}
    rarity = np.log1p(len(names) / np.array([holders[word] for word in columns], float))
    topics = _marks(names, columns) @ sparse.diags_array(rarity)
    topics = sparse.diags_array(1 / np.sqrt(np.maximum(topics.power(2).sum(axis=1), 1e-9))) @ topics
    texts, text_of = _distinct(inputs["description"].gather(taken))
    # The words of the input's own name do not count: a movie_id is bound to be described with "movie".
    own, own_of = _distinct(inputs["path"].gather(taken))
    said = _marks(list(map(phrase, texts)), columns)[text_of].multiply(topics.power(2)[source])
    cited, echoed = said.sum(axis=1), said.multiply(_marks(list(map(phrase, own)), columns)[own_of]).sum(axis=1)
    compound = pl.Series([len(phrase(name.rpartition(".")[2])) > 1 for name in own], dtype=pl.Boolean)
    must_be_known = inputs["required"] & (inputs["role"] != "handle")
    actions = np.array([subject.action for subject in catalogue.subjects])
    types = pl.col("output_type"), pl.col("input_type")
    return pairs.with_columns(
        bias=1.0,
        described=pl.col("described") * (1 - pl.col("name")),
        meaning=((pl.col("cosine") - MIN_COSINE) / (1 - MIN_COSINE)).clip(0),
        cited=pl.Series(np.where((cited >= CITED) & (cited > echoed + 1e-9), cited, 0.0)),
        domain=pl.Series(topics[source].multiply(topics[target]).sum(axis=1)),
        handle=inputs["role"]
        .gather(taken)
        .replace_strict({"handle": 1.0, "label": 0.3}, default=0.0, return_dtype=pl.Float64),
        outranked=(pl.col("name") + pl.col("described") == 0) & (pl.col("name").max().over("input") > 0),
        primary=pl.col("primary") & (outputs["path"].gather(output) != RESULT),
        specific=pl.col("name") * compound.gather(own_of) * must_be_known.gather(taken),
        optional=~inputs["required"].gather(taken),
        foreign=apis["service"].gather(source) != apis["service"].gather(target),
        converted=(types[0] != types[1]) & (types[0] != "") & (types[1] != ""),
        depth=outputs["depth"].gather(output),
        implied=outputs["path"].gather(output) == RESULT,
        updates=pl.Series(actions[source] == "update"),
    ).with_columns(pl.col(*FEATURES).cast(pl.Float64))


def _distinct(texts: pl.Series) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct texts, and each text's place among them."""
    return texts.unique().sort().to_list(), texts.rank("dense").to_numpy().astype(np.intp) - 1


def _marks(phrases: Sequence[Phrase], columns: dict[str, int]) -> sparse.csr_array:
    found = [sorted({columns[word] for word in stems if word in columns}) for stems in phrases]
    indices = np.array([column for row in found for column in row], np.int32)
    starts = np.cumsum([0, *map(len, found)])
    return sparse.csr_array((np.ones(len(indices)), indices, starts), (len(phrases), len(columns)))


def train(pairs: pl.DataFrame) -> NDArray[np.float64]:
    """Logistic regression on the pairs' `truth`, which is null without a verdict. No verdicts change nothing."""
    start = np.array([weight for weight, _ in FEATURES.values()])
    reviewed = pairs["truth"].is_not_null().to_numpy()
    if not reviewed.any():
        return start
    from scipy.special import expit

    features = pairs.select(*FEATURES).to_numpy()
    truth = np.where(reviewed, pairs["truth"].to_numpy(), expit(features @ start))
    trust = np.where(reviewed, 1, min(1, MAX_UNREVIEWED_TRUST / len(features)))
    # A bound on the curvature makes every step a descent, however one-sided the verdicts are.
    curvature = (features.T * trust) @ features / 4 + PRIOR_STRENGTH * np.eye(len(start))
    weights = start
    for _ in range(NEWTON_STEPS):
        slope = features.T @ (trust * (expit(features @ weights) - truth)) + PRIOR_STRENGTH * (weights - start)
        weights = weights - np.linalg.solve(curvature, slope)
    return weights.round(4)


def probability(weights: NDArray[np.float64]) -> pl.Expr:
    logit = pl.sum_horizontal(pl.col(name) * float(weight) for name, weight in zip(FEATURES, weights, strict=True))
    return (1 / (1 + (-logit).exp())).round(4)


def evidence() -> pl.Expr:
    said = [pl.when(pl.col(name) >= 0.3).then(pl.lit(text)) for name, (_, text) in FEATURES.items() if text]
    return pl.concat_str(said, separator="; ", ignore_nulls=True)
