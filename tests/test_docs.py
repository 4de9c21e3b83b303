import re

import pytest

PAGES = ("README.md", "README.ko.md", "docs/python.md")
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PRINTED = re.compile(r"print\(.*\)  # (.+)")


@pytest.mark.parametrize("name", PAGES)
def test_the_python_examples_run_and_print_what_they_say(name, environment, checkout, monkeypatch, capsys):
    """A page's blocks run in order, as one program."""
    monkeypatch.chdir(checkout)
    text, names = (checkout / name).read_text(encoding="utf-8"), {"__name__": "__main__"}
    blocks = list(BLOCK.finditer(text))
    assert blocks, f"{name} has no Python example"
    for block in blocks:
        # Padded, so that a traceback gives the line of the page.
        exec(compile("\n" * text.count("\n", 0, block.start(1)) + block[1], name, "exec"), names)
        assert set(PRINTED.findall(block[1])) <= set(capsys.readouterr().out.splitlines())
