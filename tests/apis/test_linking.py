import json

import numpy as np
import pytest

from graph_build.errors import InputError
from graph_build.kind import Models
from tests.apis.tools import Built, fields, get, listing, openapi, tool, write

VERDICTS = "source_api,output_param,target_api,input_param,verdict\n"
CITIES = [tool("locate", gives=fields("city")), tool("forecast", ["city"])]
CITY = ("locate", "city", "forecast", "city")


def test_a_bare_id_feeds_only_the_inputs_of_its_own_resource(shop):
    sources = {pair[:2] for pair in shop.feeds if pair[2] == "GET /books/{id}/reviews"}
    assert sources == {
        ("GET /books/search", "results.id"),
        ("GET /books/bestsellers", "results.id"),
        ("GET /authors/{id}/bibliography", "results.id"),
    }


def test_an_operation_that_hands_back_the_id_it_was_given_feeds_nothing(shop):
    assert not [pair for pair in shop.feeds if pair[0] == "GET /books/{id}"]


def test_flags_paging_and_timestamps_are_pruned(shop):
    labels = set(shop.graph.nodes["label"])
    assert "GET /books/search → results.title" in labels
    assert not labels & {"GET /books/search → success", "GET /books/search → totalPages", "GET /orders → createdAt"}
    assert set(shop.graph.findings["pruned_outputs"]["reason"]) == {"flag", "paging", "timestamp"}


def test_a_link_joins_parameters_that_share_no_word(shop):
    edge = shop.feeds["POST /orders", "paperwork", "GET /receipts/{serial}", "serial"]
    assert (edge["strength"], edge["evidence"]) == ("strong", "an OpenAPI link")


def test_one_service_feeds_another(shop):
    assert shop.feeds["GET /orders", "trackingNumber", "track_parcel", "tracking_number"]["weight"] >= 0.5


def test_an_input_prefers_its_own_service(tmp_path):
    for title in "AB":
        paths = {f"/{title}/users": get(listing("users", "id")), f"/{title}/users/{{userId}}": get()}
        write(tmp_path / f"{title}.json", openapi(paths, title))
    assert set(Built(tmp_path).requires) == {(f"GET /{t}/users/{{userId}}", f"GET /{t}/users") for t in "AB"}
    assert len(Built(tmp_path).feeds) == 2


def test_an_object_is_known_by_its_fields(built):
    paths = {
        "/people": get(listing("results", "id", "born", "portrait")),
        "/films/{film_id}/cast": get(listing("actors", "id", "born", "portrait", "role")),
        "/people/{person_id}": get(),
    }
    assert ("GET /films/{film_id}/cast", "actors.id", "GET /people/{person_id}", "person_id") in built(
        openapi(paths)
    ).feeds


def test_without_schemas_a_name_implies_the_output(built):
    graph = built([tool("list_gists"), tool("delete_gist", ["gist_id"]), tool("get_gist", ["gist_id"])])
    assert set(graph.feeds) == {("list_gists", "", name, "gist_id") for name in ("delete_gist", "get_gist")}


def test_among_many_vendors_a_tool_signs_in_to_its_own(built):
    vendors = [f"vendor{first}{second}" for first in "abcdefgh" for second in "klmnop"]
    tools = [one for name in vendors for one in (tool(f"login_to_{name}"), tool(f"buy_{name}", ["session_id"]))]
    assert set(built(tools).requires) == {(f"buy_{name}", f"login_to_{name}") for name in vendors}


def test_the_id_of_a_new_thing_is_not_looked_up(built):
    assert not built([tool("list_pets", gives=listing("pets", "id")), tool("create_pet", ["id"])]).requires


@pytest.mark.parametrize(
    ("sentence", "needed"),
    [
        ("Call open_vault first.", True),
        ("Use it before calling open_vault.", False),
        ("First use open_vault instead.", False),
    ],
)
def test_prose_names_a_prerequisite(built, sentence, needed):
    assert bool(built([tool("open_vault"), tool("peek", description=sentence)]).requires) == needed


def test_the_cascade_accounts_for_every_pair(built):
    choice = {"properties": {"unit": {"enum": ["C", "F"]}, "city": {"type": "string"}}, "required": ["city"]}
    cascade = built([tool("locate", gives=fields("city", "unit")), tool("forecast", choice)]).graph.findings["cascade"]
    assert cascade.rows() == [("all pairs", 0, 4), ("rules", 2, 2), ("similarity", 1, 1), ("context", 0, 1)]


def test_candidates_grow_linearly_when_everything_matches_everything(built):
    def candidates(count):
        tools = [tool(f"give{n}", gives=fields("user_id")) for n in range(count)]
        tools += [tool(f"take{n}", ["user_id"]) for n in range(count)]
        return built(tools).graph.findings["cascade"]["left"][2]

    assert 0 < candidates(500) <= 10 * candidates(50)


@pytest.mark.parametrize(("cosine", "candidates"), [(0.45, 0), (0.95, 1)])
def test_embeddings_pair_names_that_share_no_word(built, cosine, candidates):
    def embed(texts):
        return np.array([[cosine, (1 - cosine**2) ** 0.5] if text == "town" else [1, 0] for text in texts], np.float32)

    graph = built([tool("locate", gives=fields("town")), tool("forecast", ["city"])], Models(embed, embed)).graph
    assert graph.findings["cascade"]["left"][2] == candidates


def test_a_verdict_wins_over_features_declarations_models_and_use(built):
    assert CITY in built(CITIES).feeds
    graph = built(
        CITIES,
        Models(ask=lambda *_: '{"verdict": "strong"}'),
        verdicts=VERDICTS + "locate,city,forecast,city,No\n",
        dependencies="prerequisite\ttool\tinput_param\nlocate\tforecast\tcity\n",
        sequences='["locate", "forecast"]\n' * 20,
    )
    assert not graph.feeds
    assert not graph.requires


def test_verdicts_train_the_classifier_for_pairs_that_nobody_reviewed(built):
    names = [f"field{letter}" for letter in "abcdefghij"]
    tools = [one for name in names for one in (tool(f"give{name}", gives=fields(name)), tool(f"take{name}", [name]))]
    assert len(built(tools).feeds) == len(names)
    verdicts = VERDICTS + "".join(f"give{name},{name},take{name},{name},none\n" for name in names[:5])
    assert not built(tools, verdicts=verdicts).feeds


def test_a_few_refusals_leave_the_edges_that_nobody_reviewed(built):
    names = [f"field{letter}_id" for letter in "abcdefghijklmnopqrtu"]
    tools = [one for name in names for one in (tool(f"give{name}", gives=fields(name)), tool(f"take{name}", [name]))]
    verdicts = VERDICTS + "".join(f"give{name},{name},take{name},{name},none\n" for name in names[:2])
    assert {output for _, output, _, _ in built(tools, verdicts=verdicts).feeds} == set(names[2:])


def test_a_verdict_on_a_parameter_that_is_gone_is_reported_and_makes_no_edge(built):
    graph = built(CITIES, verdicts=VERDICTS + "locate,town,forecast,city,strong\n")
    assert set(graph.feeds) == {CITY}
    assert graph.graph.findings["unknown_names"]["name"].to_list() == ["locate town → forecast city"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"verdicts": VERDICTS + "locate,city,forecast,city,maybe\n"}, '"maybe" is no verdict'),
        (
            {"verdicts": VERDICTS + "locate,city,forecast,city,yes\nlocate,city,forecast,city,no\n"},
            "different verdicts",
        ),
        ({"dependencies": "from\tto\na\tb\n"}, 'It needs "prerequisite" and "tool"'),
        ({"dependencies": "prerequisite\ttool\na\tb\n"}, "names no operation of this collection"),
        ({"sequences": '{"steps": 3}'}, "sequence 1: write it as"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(built, files, message):
    with pytest.raises(InputError, match=message):
        built(CITIES, **files)


def test_a_model_fills_in_missing_descriptions_only(built):
    def ask(instructions, text):
        said = {"description": "Written.", "outputs": {"id": "The ID of the album", "invented": "No."}}
        return f"```json\n{json.dumps(said)}\n```"

    tools = [tool("newest", gives=fields("id")), tool("play", ["album_id"], description="Kept.")]
    assert not built(tools).feeds
    graph = built(tools, Models(ask=ask))
    assert set(graph.feeds) == {("newest", "id", "play", "album_id")}
    assert graph.ranker.documents()["text"].to_list() == ["Written.", "Kept."]


@pytest.mark.parametrize(
    ("reply", "strength"),
    [('{"verdict": "strong"}', "strong"), ('{"verdict": "none"}', None), ("{oops}", "weak"), (None, "weak")],
)
def test_a_model_settles_uncertain_pairs_and_a_bad_reply_changes_nothing(built, reply, strength):
    assert built(CITIES, Models(ask=lambda *_: reply)).feeds.get(CITY, {}).get("strength") == strength


def test_a_model_that_is_down_is_soon_left_alone(built):
    asked = []
    built([tool(f"tool{n}") for n in range(20)], Models(ask=lambda *question: asked.append(question)))
    assert len(asked) == 3


def test_use_moves_a_weight_up_and_failure_down(built):
    weights = [
        built(CITIES, sequences=json.dumps({"used": ["locate", "forecast"], "worked": worked})).feeds.get(
            CITY, {"weight": 0}
        )["weight"]
        for worked in (False, True)
    ]
    assert weights[0] < built(CITIES).feeds[CITY]["weight"] < weights[1]


@pytest.mark.parametrize(("times", "needed"), [(1, False), (6, True)])
def test_a_habit_becomes_a_requirement(built, times, needed):
    graph = built([tool("unlock"), tool("enter")], sequences='["unlock", "enter"]\n' * times)
    assert set(graph.requires) == ({("enter", "unlock")} if needed else set())


def test_services_that_only_share_a_title_take_ids_from_their_own_operations(tmp_path):
    by_id = {"parameters": [{"name": "user_id", "in": "path", "required": True}]}
    for name, path in (("crm", "/users/{user_id}/deals"), ("staff", "/users/{user_id}/salary")):
        paths = {"/users": get(listing("users", "id", name)), path: get(fields("amount"), **by_id)}
        write(tmp_path / f"{name}.json", openapi(paths, "FastAPI"))
    assert set(Built(tmp_path).requires) == {
        ("GET /users/{user_id}/deals", "crm.json FastAPI: GET /users"),
        ("GET /users/{user_id}/salary", "staff.json FastAPI: GET /users"),
    }


def test_an_identifier_comes_from_the_list_of_its_things_before_a_list_that_mentions_them(built):
    body = {"content": {"application/json": {"schema": fields("warehouse_id")}}}
    paths = {
        "/warehouses": get(listing("items", "id", "city")),
        "/shipments": get(listing("items", "id", "warehouse_id")) | {"post": {"requestBody": body}},
    }
    assert built(openapi(paths)).ranker.prerequisites("POST /shipments") == ["GET /warehouses"]


def test_a_verdict_is_not_outbid_by_the_list_of_the_things(built):
    body = {"content": {"application/json": {"schema": fields("warehouse_id")}}}
    paths = {
        "/warehouses": get(listing("items", "id"), summary="Warehouses"),
        "/warehouses/shipments": {"post": {"requestBody": body}},
        "/routes": get(listing("items", "depot")),
    }
    verdicts = "source_api,output_param,target_api,input_param,verdict\n"
    verdicts += "GET /routes,items.depot,POST /warehouses/shipments,warehouse_id,strong\n"
    assert built(openapi(paths), verdicts=verdicts).ranker.prerequisites("POST /warehouses/shipments") == [
        "GET /routes"
    ]
