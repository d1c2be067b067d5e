"""Times in a question, in the four languages."""

from datetime import date

import pytest

from recall.text.periods import find_period

NOW = date(2026, 3, 20)  # a Friday
QUESTIONS = {
    ("2026-03-18", "2026-03-18"): ["what broke last Wednesday?", "¿qué pasó el miércoles pasado?"],
    ("2026-03-11", "2026-03-11"): ["上周三发生了什么", "先週の水曜日に何があった"],
    ("2026-03-09", "2026-03-15"): [
        "what broke in the week of the 9th?",
        "¿qué pasó la semana del 9?",
        "9号那周发生了什么",
        "9日の週に何があった",
    ],
    ("2026-01-01", "2026-02-28"): [
        "what broke between January and February?",
        "¿qué pasó entre enero y febrero?",
        "1月到2月发生了什么",
        "1月から2月までに何があった",
    ],
}


@pytest.mark.parametrize(("question", "days"), [(each, days) for days, asked in QUESTIONS.items() for each in asked])
def test_a_period_is_read(question, days):
    assert days in [tuple(map(str, each)) for each in find_period(question, NOW).ranges]


@pytest.mark.parametrize(
    "question", ["what broke before March?", "¿qué pasó antes de marzo?", "3月之前发生了什么", "3月より前に何があった"]
)
def test_before_a_month_ends_on_its_eve(question):
    assert max(last for _, last in find_period(question, NOW).ranges) == date(2026, 2, 28)


@pytest.mark.parametrize("question", ["may we march on?", "what lies between the hall and the roof?"])
def test_other_words_are_no_period(question):
    assert find_period(question, NOW) is None
