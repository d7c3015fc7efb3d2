from click.testing import CliRunner

import benchmark_commands


def test_patterns_pick_the_rows_and_each_has_a_time_and_a_size(monkeypatch):
    monkeypatch.setattr(benchmark_commands, "compile_everything", lambda: None)
    monkeypatch.setattr(benchmark_commands, "MOST_REPEATS", 1)
    patterns = ["^init", "to_frame 8 nodes"]
    result = CliRunner().invoke(benchmark_commands.main, patterns, catch_exceptions=False)
    command, call = (line.strip("| ").split(" | ") for line in result.stdout.splitlines()[3:])
    assert (command[0], call[0]) == ("`init`", "`LearnedGraph.to_frame`")
    assert min(map(float, (*command[2:], call[2]))) > 0
