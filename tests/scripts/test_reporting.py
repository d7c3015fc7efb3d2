from reporting import print_table, shown_margin, shown_mean, shown_ratio


def test_a_table_is_markdown(capsys):
    print_table(["Search", "SHD"], [["hc", 4]])
    assert capsys.readouterr().out == "\n| Search | SHD |\n| --- | --- |\n| hc | 4 |\n"


def test_a_mean_has_students_interval():
    # The 97.5% quantile with two degrees of freedom is 4.303, and the standard error is 0.577.
    assert shown_mean([1, 2, 3], "+.2f") == "+2.00 (-0.48 to +4.48)"
    assert shown_margin([1, 2, 3]) == "2.000 ± 2.484"


def test_what_the_data_cannot_give_is_left_out():
    assert shown_mean([2]) == "2.0"
    assert shown_margin([2]) == "2.000"
    assert shown_ratio([1], [2]) == "0.50"
    assert shown_ratio([1, 2], [0, 0]) == "undefined"
