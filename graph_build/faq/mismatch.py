"""Find answers that are about something other than their question."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from graph_build.faq.terms.entities import Entities
from graph_build.faq.text.sequence import WordSequence
from graph_build.faq.weights import strongest
from graph_build.korean.keys import number_strings
from graph_build.korean.lexicon import FUNCTION_NOUNS

# An answer's fit to a question is their cosine, as a share of the best that each of them reaches with anything.
POOR_FIT, DOUBTFUL_FIT = 0.3, 0.6
# Where many answers fit poorly, that is the FAQ's style. A few in a small FAQ are not yet a style.
SMALL_CORPUS = 100
# Where more answers than this share no noun with their question, only those that are far from every question count.
MAX_UNRELATED_SHARE, FOREIGN_COSINE = 0.02, 0.1
# An answer from elsewhere: the rest of the FAQ knows less than this share as many of its nouns as is usual.
ALIEN_SHARE = 0.25
# A smaller FAQ than this says too little about its own wording to judge a borderline case, and most clean ones have
# one. There, borderline cases count only beside one whose log odds are clear.
LARGE_CORPUS, CLEAR_ODDS = 250, 1
MIN_QUESTION_NOUNS, MIN_ANSWER_NOUNS = 2, 5
SIMILAR_QUESTIONS = 5
# A noun in more texts than this points at none of them, and would make the comparisons quadratic.
MAX_SPREAD = 500
_BLOCK = 2_000


class _Suspect(NamedTuple):
    document: int
    detail: str
    is_clear: bool


_Suspects = Iterator[_Suspect]


def _nouns(sequence: WordSequence, documents: int) -> tuple[pl.Series, sparse.csr_array, sparse.csr_array]:
    """The nouns, and document-by-noun counts for the questions and for the answers."""
    forms = sequence.readings.select(form=pl.col("morphemes").str.extract_all(r"[^\s]{2,} (?:NN[GP]|SL|XR) "))
    forms = forms.with_row_index("reading").explode("form").drop_nulls()
    forms = forms.with_columns(pl.col("form").str.split_exact(" ", 0).struct[0].str.to_lowercase())
    forms = forms.filter(~pl.col("form").is_in(FUNCTION_NOUNS))
    nouns, noun = number_strings(forms["form"])
    shape = (sequence.readings.height, max(len(nouns), 1))
    places = forms["reading"].to_numpy().view(np.int32), noun.to_numpy().view(np.int32)
    of_reading = sparse.csr_array((np.ones(len(noun), np.int32), places), shape=shape)

    def count(part: pl.Series) -> sparse.csr_array:
        words = sequence.words.select("document", "reading").filter(part)
        bounds = np.searchsorted(words["document"].to_numpy(), np.arange(documents + 1, dtype=np.uint32))
        cells = (np.ones(words.height, np.int32), words["reading"].to_numpy().view(np.int32), bounds.astype(np.int32))
        return sparse.csr_array(cells, shape=(documents, shape[0])) @ of_reading

    in_title = sequence.words["in_title"]
    return nouns, count(in_title), count(~in_title & ~sequence.words["boilerplate"])


def _spread(matrix: sparse.csr_array) -> np.ndarray:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def _unit_rows(matrix: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    row = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    lengths = np.sqrt(np.bincount(row, weights**2))
    return sparse.csr_array((weights / lengths[row], matrix.indices, matrix.indptr), shape=matrix.shape)


def _telling_columns(matrix: sparse.csr_array, wanted: np.ndarray | bool = True) -> sparse.csr_array:
    """Transposed, and with only the wanted nouns that are not too widespread."""
    kept = (wanted & (_spread(matrix) <= MAX_SPREAD))[matrix.indices]
    bounds = np.append(0, np.cumsum(kept))[matrix.indptr]
    return sparse.csr_array((matrix.data[kept], matrix.indices[kept], bounds), shape=matrix.shape).T.tocsr()


class _Comparison:
    """Questions and answers as unit TF-IDF vectors of their nouns, and how well they go together."""

    def __init__(self, questions: sparse.csr_array, answers: sparse.csr_array) -> None:
        size = questions.shape[0]
        asked, answered = _spread(questions), _spread(answers)
        shared = (questions * answers).astype(np.bool_)
        echoed = _spread(shared)
        rarity = np.log((size + 1) / (asked + answered - echoed + 0.5))
        self.questions = _unit_rows(questions, rarity[questions.indices])
        rarity = np.log((size + 1) / (answered + 0.5))
        self.answers = _unit_rows(answers, np.log1p(answers.data) * rarity[answers.indices])
        self._rivals = _telling_columns(self.answers, asked > 0)

        own = (self.questions * self.answers).sum(axis=1)
        self._best_answer, self.best_question = np.maximum(own, 1e-9), np.maximum(own, 1e-9)
        for at in range(0, size, _BLOCK):
            cells = (self.questions[at : at + _BLOCK] @ self._rivals).tocoo()
            np.maximum.at(self._best_answer, cells.row + at, cells.data)
            np.maximum.at(self.best_question, cells.col, cells.data)
        self.fit = own / np.sqrt(self._best_answer * self.best_question)
        self.filled = np.diff(answers.indptr) > 0
        self.poor_share = np.sum(self.fit < POOR_FIT) / max(size, SMALL_CORPUS)

        # The log odds of the nouns that an answer repeats and omits, if it belongs to its question and if it does not.
        # Answers nearly always repeat the 오토리스 of a question, and seldom its 문의.
        usual = np.minimum((echoed + 3 * echoed.sum() / max(asked.sum(), 1)) / (asked + 3), 0.95) + 1e-9
        chance = np.minimum(np.exp(-rarity), usual)
        omitted = np.log((1 - usual) / (1 - chance))
        self.echo = questions.astype(np.bool_) @ omitted + shared @ (np.log(usual / chance) - omitted)

    def fits(self, documents: np.ndarray, least: float) -> sparse.csr_array:
        """Of the answers of some documents (columns) to their questions (rows), where it is `least` or more."""
        rows, columns = (
            sparse.diags_array(best[documents] ** -0.5) for best in (self._best_answer, self.best_question)
        )
        questions, answers = (rows @ self.questions[documents]).tocsr(), self._rivals[:, documents] @ columns
        blocks = (questions[at : at + _BLOCK] @ answers for at in range(0, len(documents) or 1, _BLOCK))
        return sparse.vstack([block * (block >= least) for block in blocks], format="csr")

    def precedents(self, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How near the nearest other question is, and how far a near question has a like answer too."""
        cells = (self.questions[documents] @ _telling_columns(self.questions)).tocoo()
        pairs = pl.DataFrame({"source": cells.row, "target": cells.col, "weight": cells.data.round(9)})
        source, target, near = strongest(pairs.filter(documents[cells.row] != cells.col), SIMILAR_QUESTIONS)
        alike = (self.answers[documents[source]] * self.answers[target.to_numpy()]).sum(axis=1)
        nearest, precedent = np.zeros((2, len(documents)))
        np.maximum.at(nearest, source.to_numpy(), near.to_numpy())
        np.maximum.at(precedent, source.to_numpy(), np.sqrt(near.to_numpy() * alike))
        return nearest, precedent


# The factors in the next two functions are logistic regressions on real FAQs in which answers had been moved.
def _exchanged(compared: _Comparison, ids: pl.Series) -> _Suspects:
    """Two answers each fit the other's question and not their own."""
    doubtful = np.flatnonzero((compared.fit < DOUBTFUL_FIT) & compared.filled)
    worth, against = 6, 5 * compared.poor_share + 0.5
    # No fit is above 1, so a pair with a lesser one cannot reach even odds.
    fits = compared.fits(doubtful, (against / worth) ** 2)
    mutual = (fits * fits.T).sqrt().tocoo()
    one, other = doubtful[mutual.row], doubtful[mutual.col]
    odds = (worth * mutual.data - 8 * (compared.fit[one] + compared.fit[other]) - against).round(9)
    likely = np.flatnonzero(odds > 0)
    likely = likely[np.lexsort((other[likely], odds[likely]))]
    best = dict(zip(one[likely].tolist(), likely.tolist(), strict=True))
    partners = {document: int(other[pair]) for document, pair in best.items()}
    for document, partner in partners.items():
        if partners.get(partner) == document:
            detail = f"The answer seems to have changed places with that of {ids[partner]}."
            yield _Suspect(document, detail, odds[best[document]] > CLEAR_ODDS)


def _astray(compared: _Comparison) -> _Suspects:
    """An answer misses its question, and is unlike the answers to similar questions."""
    odds = -5 * compared.fit - 0.16 * np.maximum(compared.echo, -10) - 5 * compared.poor_share - 0.2
    suspects = np.flatnonzero((odds > -1) & compared.filled)
    nearest, precedent = compared.precedents(suspects)
    for document, likelihood in zip(suspects.tolist(), odds[suspects] + nearest - 6 * precedent, strict=True):
        if likelihood > 0:
            yield _Suspect(document, "The answer is about something else than the question.", likelihood > CLEAR_ODDS)


def _copied(compared: _Comparison, documents: pl.DataFrame) -> _Suspects:
    """An answer that does not fit here also stands under a question that it fits."""
    rows = documents.select("id", answer=pl.col("text").hash(), fit=compared.fit).with_row_index("row")
    homes = rows.filter(pl.col("fit") >= DOUBTFUL_FIT).unique("answer", keep="first")
    # An answer that many questions share, such as a referral to a call centre, is meant for all of them.
    strays = rows.filter(pl.col("fit") < POOR_FIT / 2, pl.len().over("answer") == 2)
    for document, home in strays.join(homes, on="answer").select("row", "id_right").rows():
        yield _Suspect(document, f"The answer is a copy of that of {home}, and does not fit this question.", True)


def _unrelated(compared: _Comparison, nouns: pl.Series, documents: pl.DataFrame, among: np.ndarray) -> Iterator[int]:
    bounds = compared.questions.indptr
    telling = (np.diff(bounds) >= MIN_QUESTION_NOUNS) & (np.diff(compared.answers.indptr) >= MIN_ANSWER_NOUNS)
    for document in np.flatnonzero(among & telling & (compared.fit == 0)).tolist():
        # Kiwi may read a compound whole in the question and in parts in the answer.
        asked = nouns.gather(compared.questions.indices[bounds[document] : bounds[document + 1]])
        answer = documents["text"][document].lower()
        if not any(noun[:2] in answer or noun[-2:] in answer for noun in asked):
            yield document


def _is_alien(questions: sparse.csr_array, answers: sparse.csr_array) -> np.ndarray:
    known = answers.astype(np.bool_) @ (_spread(questions + answers) > 1).astype(np.float64)
    known /= np.maximum(np.diff(answers.indptr), 1)
    return np.asarray(known < ALIEN_SHARE * np.median(known))


def misplaced_answers(sequence: WordSequence, documents: pl.DataFrame) -> dict[int, str]:
    nouns, questions, answers = _nouns(sequence, documents.height)
    compared = _Comparison(questions, answers)
    found = [*_astray(compared), *_copied(compared, documents), *_exchanged(compared, documents["id"])]
    unsuspected = ~np.isin(np.arange(documents.height), [suspect.document for suspect in found])
    most = max(1, int(MAX_UNRELATED_SHARE * documents.height))
    for among in (unsuspected, unsuspected & (compared.best_question < FOREIGN_COSINE)):
        rows = list(islice(_unrelated(compared, nouns, documents, among), most + 1))
        if 0 < len(rows) <= most:
            alien = _is_alien(questions, answers)
            found += [_Suspect(row, "The answer has no noun in common with the question.", alien[row]) for row in rows]
            break
    if documents.height < LARGE_CORPUS and not any(suspect.is_clear for suspect in found):
        return {}
    return {suspect.document: suspect.detail for suspect in found}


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
