"""Find answers that are about something other than their question."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy import sparse

from graph_build.faq.entities import Entities
from graph_build.faq.sequence import WordSequence
from graph_build.korean.lexicon import FUNCTION_NOUNS

# An answer's fit is its similarity to a question, as a share of the best that any answer reaches.
POOR_FIT = 0.36
# Two poor answers were exchanged if each fits the other's question. The more poor ones, the likelier that is by chance.
MIN_EXCHANGED_FIT, CHANCE_MARGIN, MAX_EXCHANGED_FIT = 0.37, 0.26, 0.85
# In a smaller corpus, even a large share is too few poor answers to pair up by chance.
SMALL_CORPUS = 300
# Where more answers than this share no noun with their question, that is the FAQ's style and no defect.
MAX_UNRELATED_SHARE = 0.02
MIN_QUESTION_NOUNS, MIN_ANSWER_NOUNS = 2, 5
# A noun in more answers than this points at none of them, and would make the comparison quadratic.
MAX_SPREAD = 500
_BLOCK = 2_000


def _nouns(sequence: WordSequence, documents: int) -> tuple[pl.Series, sparse.csr_array, sparse.csr_array]:
    """The nouns, and document-by-noun counts for the questions and for the answers."""
    forms = sequence.readings.select(form=pl.col("morphemes").str.extract_all(r"[^\s]{2,} (?:NN[GP]|SL|XR) "))
    forms = forms.with_row_index("reading").explode("form").drop_nulls()
    forms = forms.with_columns(pl.col("form").str.split_exact(" ", 0).struct[0].str.to_lowercase())
    forms = forms.filter(~pl.col("form").is_in(FUNCTION_NOUNS))
    noun = forms["form"].rank("dense").to_numpy() - 1
    shape = (sequence.readings.height, int(noun.max(initial=0)) + 1)
    of_reading = sparse.csr_array((np.ones(len(noun)), (forms["reading"].to_numpy(), noun)), shape=shape)

    def count(part: pl.Series) -> sparse.csr_array:
        words = sequence.words.select("document", "reading").filter(part)
        bounds = np.searchsorted(words["document"].to_numpy(), np.arange(documents + 1, dtype=np.uint32))
        cells = (np.ones(words.height), words["reading"].to_numpy().view(np.int32), bounds.astype(np.int32))
        return sparse.csr_array(cells, shape=(documents, shape[0])) @ of_reading

    in_title = sequence.words["in_title"]
    return forms["form"].unique().sort(), count(in_title), count(~in_title & ~sequence.words["boilerplate"])


def misplaced_answers(sequence: WordSequence, documents: pl.DataFrame) -> Iterator[tuple[int, str]]:
    ids = documents["id"]
    nouns, questions, answers = _nouns(sequence, len(ids))
    spread = np.bincount(answers.indices, minlength=answers.shape[1])
    rarity = np.log((len(ids) + 1) / (spread + 0.5))
    questions.data = rarity[questions.indices]
    answers.data = np.log1p(answers.data) * rarity[answers.indices]
    sizes = np.diff(answers.indptr)
    answers.data /= np.repeat(np.sqrt((answers * answers).sum(axis=1)), sizes)
    own = (questions * answers).sum(axis=1)

    rivals = (sparse.diags_array((spread <= MAX_SPREAD) * 1.0) @ answers.T).tocsr()
    blocks = range(0, len(ids), _BLOCK)
    best = np.concatenate([_row_maxima(questions[at : at + _BLOCK] @ rivals) for at in blocks])
    poor = np.flatnonzero((own < POOR_FIT * best) & (sizes > 0))
    fits = sparse.diags_array(1 / best[poor]) @ questions[poor] @ rivals[:, poor]
    mutual = (fits * fits.T).sqrt().tocoo()
    # The better two answers fit where they are, the less speaks for an exchange.
    present = own[poor] / best[poor]
    gain = (mutual.data - (present[mutual.row] + present[mutual.col]) / 4).round(9)
    needed = np.clip(CHANCE_MARGIN + len(poor) / max(len(ids), SMALL_CORPUS), MIN_EXCHANGED_FIT, MAX_EXCHANGED_FIT)
    strong = np.lexsort((mutual.col, gain))[np.sort(gain) >= needed]
    partners = dict(zip(poor[mutual.row[strong]].tolist(), poor[mutual.col[strong]].tolist(), strict=True))
    partners = {document: partner for document, partner in partners.items() if partners.get(partner) == document}
    for document, partner in partners.items():
        yield document, f"The answer seems to have changed places with that of {ids[partner]}."

    telling = (np.diff(questions.indptr) >= MIN_QUESTION_NOUNS) & (sizes >= MIN_ANSWER_NOUNS)
    unrelated = []
    for document in set(np.flatnonzero(telling & (own == 0)).tolist()) - partners.keys():
        # Kiwi may read a compound whole in the question and in parts in the answer.
        asked = nouns.gather(questions.indices[questions.indptr[document] : questions.indptr[document + 1]])
        answer = documents["text"][document].lower()
        if not any(noun[:2] in answer or noun[-2:] in answer for noun in asked):
            unrelated.append(document)
    if len(unrelated) <= max(1, MAX_UNRELATED_SHARE * len(ids)):
        yield from ((document, "The answer has no noun in common with the question.") for document in unrelated)


def _row_maxima(matrix: sparse.csr_array) -> np.ndarray:
    # scipy's own `max` sorts every row first.
    filled = np.diff(matrix.indptr) > 0
    maxima = np.zeros(matrix.shape[0])
    maxima[filled] = np.maximum.reduceat(matrix.data, matrix.indptr[:-1][filled])
    return maxima


def other_products(entities: Entities, documents: pl.DataFrame) -> Iterator[tuple[int, str]]:
    """The question names one product, and the answer only another, which has questions of its own."""
    table = entities.table.with_row_index("entity")
    products = table.filter(pl.col("type") == "product", ~pl.col("key").str.contains("서비스$|솔루션$"))
    mentions = entities.mentions.select("entity", "document", "in_title", "nested")
    mentions = mentions.filter(pl.col("entity").is_in(products["entity"].implode()), ~pl.col("nested"))
    mentions = mentions.join(products.select("entity", "key", "text"), on="entity", maintain_order="left")
    asked = mentions.filter("in_title").unique(["document", "entity"]).filter(pl.len().over("document") == 1)
    answered = mentions.filter(~pl.col("in_title")).filter(pl.col("entity").n_unique().over("document") == 1)
    answered = answered.unique("document", keep="first").join(asked, on="entity", how="semi")
    pairs = asked.join(answered, on="document", suffix="_answered").filter(
        pl.col("entity") != pl.col("entity_answered")
    )
    for document, key, name, other_key, other in pairs.select(
        "document", "key", "text", "key_answered", "text_answered"
    ).rows():
        # 전세대출 and 전세자금대출 are one product, and a 주택담보대출 is a 담보대출.
        if key[:2] not in documents["text"][document].lower() and other_key not in key and key not in other_key:
            yield document, f"The question is about {name}, and the answer about {other}."
