from graph_build.cli.previews import excerpt


def test_an_excerpt_shows_the_start_of_a_text_without_spaces():
    assert (excerpt("만기" * 500, 5), excerpt("한\n 줄", 5)) == ("만기만기만…", "한 줄")
