import io
import sys

from grainscope.runtime.work import of_many
from grainscope_app.cli.terminal import progress_bar, say


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_the_bar_shows_before_any_work_and_results_still_go_to_their_file(monkeypatch):
    terminal, file = Terminal(), io.StringIO()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(sys, "stdout", file)
    with progress_bar("Analysing") as progress:
        assert "Analysing" in terminal.getvalue()
        advance = of_many(progress, 4)
        for number, share in (0, 0.5), (7, 1), (0, 1):
            advance(number, share)
        say("a result")
    assert "50%" in terminal.getvalue()
    assert file.getvalue() == "a result\n"
