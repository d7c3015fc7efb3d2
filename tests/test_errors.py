from lsfe.errors import InputError


def test_a_message_is_one_line_whatever_it_repeats():
    assert str(InputError("no key `é\nb\x1b[2J\udc80`")) == "no key `é b [2J `"
