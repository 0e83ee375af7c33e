from engine.support.steady_use import SteadyUse


def test_the_whole_is_made_once_its_parts_have_cost_as_much_and_is_one_users():
    use, made = SteadyUse(), iter(["first", "second"])
    answers = []
    for user in "aaaab":
        answers.append(use.whole(user, lambda: next(made)))
        use.count_part(0.5)
    assert answers == [None, None, "first", "first", None]
