import polars as pl

from graph_build.quality.ranking import measure_ranking
from graph_build.search.evaluation import evaluate
from graph_build.search.golden import GOLDEN, Question, resolve_golden
from graph_build.search.results import Result

DOCUMENTS = pl.DataFrame(
    {
        "id": ["1", "2", "a,b"],
        "title": ["상환", "분실", ""],
        "text": ["중도상환수수료는 3년이 지나면 면제됩니다.", "카드를 잃어버리면 앱에서 바로 정지하세요.", "ATM"],
    }
)


class Scripted:
    """Puts each question's answer at the ranks that the question spells out, one for each stage."""

    def search(self, question, k, *, explain):
        ranks = zip(("lexical", "graph"), map(int, question.split()[1:]), strict=True)
        return Result([], stages={stage: ["other"] * (rank - 1) + ["gold"] if rank else [] for stage, rank in ranks})


def evaluated(*ranks):
    questions = [Question(f"q{at} {before} {after}", frozenset({"gold"})) for at, (before, after) in enumerate(ranks)]
    return evaluate(Scripted(), [*questions, Question("stale", frozenset())])


def test_gold_is_found_by_id_or_by_the_text_of_the_answer():
    rows = [
        ("id", "2", ""),
        ("ids", "1, 2", ""),
        ("comma", "a,b", ""),
        ("gone", "9", ""),
        ("respaced", "", "중도 상환 수수료는 3년이 지나면 면제돼요"),
        ("case", "", "atm"),
        ("absent", "", "해외 송금은 영업점에서만 됩니다."),
        ("blank", "", ""),
    ]
    gold = dict(resolve_golden(pl.DataFrame(rows, GOLDEN, orient="row"), DOCUMENTS))
    assert list(gold.values()) == [{"2"}, {"1", "2"}, {"a,b"}, set(), {"1"}, {"a,b"}, set(), set()]


def gold_of(column, *cells):
    rows = [{"question": str(at), "document": "", "answer": "", column: cell} for at, cell in enumerate(cells)]
    return [set(question.gold) for question in resolve_golden(pl.DataFrame(rows, GOLDEN), DOCUMENTS)]


def test_ids_are_listed_in_any_usual_way_or_given_by_title():
    assert gold_of("document", "1\n2", "1 2", "1/2", "1번, 2.0", "2; 9") == [*[{"1", "2"}] * 4, {"2"}]
    assert gold_of("document", "분실?", "GET /1", "-") == [{"2"}, set(), set()]


def test_a_column_of_answers_is_read_as_ids_only_if_most_are():
    assert gold_of("answer", "2", "1, 2", "3") == [{"2"}, {"1", "2"}, set()]
    assert gold_of("answer", "2", "바로 정지하세요") == [set(), {"2"}]


def test_a_short_answer_is_not_found_by_its_ending():
    assert gold_of("answer", "안 됩니다", "면제됩니다", "3") == [set(), {"1"}, set()]


def test_each_stage_has_its_figures_and_the_questions_that_it_broke():
    report = evaluated((1, 1), (1, 4), (2, 1), (3, 0)).as_json()
    graph = report["stages"][1]
    assert [graph[name] for name in ("hit@1", "hit@3", "mrr@10", "all@10")] == [0.5, 0.5, 0.5625, 0.75]
    assert [(row["before"], row["after"]) for row in graph["broke"]] == [(1, 4), (3, None)]
    assert (report["questions"], report["unanswerable"]) == (4, ["stale"])


def test_a_few_fallen_questions_are_noise_and_many_are_a_loss():
    steady = [(1, 1)] * 20
    assert measure_ranking(evaluated(*steady, *[(1, 0)] * 3), None)["graph_ranking_loss"].value == 0
    loss = measure_ranking(evaluated(*steady, *[(1, 3)] * 10), None)["graph_ranking_loss"]
    assert loss.value > 0.05
    assert loss.offenders[0].endswith("(#1 → #3)")


def test_an_answer_that_left_the_corpus_counts_against_the_new_build():
    taken = measure_ranking(evaluated(*[(1, 1)] * 10), evaluated(*[(1, 1)] * 25))
    assert taken["ranking_loss"].value > 0.25
    assert taken["golden_mrr"].value == 1
