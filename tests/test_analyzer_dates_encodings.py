"""The analyzer, dates and encodings."""

import base64
import math
import random
import unicodedata
from datetime import date

import chardet
import pytest

from recall.errors import UnusableFileError, UsageError
from recall.parsing.inline import without_blobs
from recall.search import formulas
from recall.system.encoding import decode
from recall.system.escaping import printable, unescape
from recall.text.analyzer import analyze, folded_words
from recall.text.dates import DateStyle, find_date
from recall.text.languages import detect
from recall.text.periods import find_period, read_bound

WEDNESDAY = date(2026, 5, 20)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Running dogs", "run dog"),
        ("OPS-0217", "ops-0217 ops0217 op 0217"),
        ("load_config.py", "load_config.py load_config load config py"),
        ("v3.11.4", "3.11.4 v3 11 4"),
        ("C++ and C#", "c++ c and c# c"),
        ("parseHeader", "parsehead pars header"),
        ("Marta’s", "marta"),
        ("ＡＰＩキー", "api きー"),
        ("用nginx备份", "用 nginx 备 备份 份"),
        ("ﾊﾞｽ パス", "ばす ぱす"),
    ],
)
def test_terms(text, terms):
    assert analyze(text, "english") == terms


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("We moved the meeting to the morning.", "english"),
        ("La reunión se movió a la mañana por el tren.", "spanish"),
        ("Wir haben das Treffen auf den Morgen verschoben.", "german"),
        ("会議を朝に移した。", "japanese"),
        ("Redis 的缓存已经清理", "chinese"),
        ("회의를 옮겼다", "korean"),
        ("tar -e -y -o archive", None),
    ],
)
def test_language(text, language):
    assert detect(text, folded_words(text)) == language


@pytest.mark.parametrize(
    "spelling",
    ["2026-03-04", "2026_03_04", "20260304", "2026/3/4", "2026年3月4日", "4 March 2026", "March 4th, 2026",
     "4 de marzo de 2026", "Wed, 04 Mar 2026", "2026-03-04T09:30:00+01:00", "２０２６年３月４日", "4-Mar-2026"],
)  # fmt: skip
def test_date_spellings(spelling):
    assert find_date(spelling).day == date(2026, 3, 4)


def test_day_and_month_are_not_guessed():
    assert find_date("03/04/2026").day is None
    assert find_date("03/04/2026", DateStyle("dmy")).day == date(2026, 4, 3)
    assert find_date("03/04/2026", DateStyle("mdy")).day == date(2026, 3, 4)
    assert find_date("25/04/2026").day == date(2026, 4, 25)
    assert find_date("2026-13-45") is None


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("what happened last week", "2026-05-11", "2026-05-17"),
        ("上周的会议", "2026-05-11", "2026-05-17"),
        ("先週の会議", "2026-05-11", "2026-05-17"),
        ("qué pasó ayer", "2026-05-19", "2026-05-19"),
        ("the trip in March", "2026-03-01", "2026-03-31"),
        ("the trip in November", "2025-11-01", "2025-11-30"),
        ("3月の予算", "2026-03-01", "2026-03-31"),
        ("on 7 May 2023", "2023-05-07", "2023-05-07"),
        ("three days ago", "2026-05-17", "2026-05-17"),
        ("hace dos meses", "2026-03-01", "2026-03-31"),
        ("in the last 10 days", "2026-05-10", "2026-05-20"),
        ("last friday", "2026-05-15", "2026-05-15"),
        ("during 2024", "2024-01-01", "2024-12-31"),
    ],
)
def test_time_in_a_question(question, first, last):
    assert tuple(map(str, find_period(question, WEDNESDAY).ranges[0])) == (first, last)


@pytest.mark.parametrize("question", ["may I march on", "the media player", "ahoy", "port 2024"])
def test_words_that_only_look_like_times(question):
    assert find_period(question, WEDNESDAY) is None


def test_bounds():
    assert read_bound("2026-02", "--until", WEDNESDAY) == (date(2026, 2, 1), date(2026, 2, 28))
    assert read_bound("7d", "--since", WEDNESDAY)[0] == date(2026, 5, 13)
    assert read_bound("yesterday", "--since", WEDNESDAY)[0] == date(2026, 5, 19)
    assert read_bound("999999999y", "--since", WEDNESDAY)[0].year == 1
    for wrong in ("soon", "2026-13", "2026-03-45", "03/04/2026"):
        with pytest.raises(UsageError, match="--since"):
            read_bound(wrong, "--since", WEDNESDAY)


SPANISH = "# Compra\n\n¿Qué compró la señora? “Jamón” — 12 €.\n"
JAPANESE = "# 会議\n\n来週の会議で予算を見直す。\n"
CHINESE = "# 会议\n\n下周开会讨论预算问题。\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((SPANISH, name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        *((JAPANESE, name) for name in ("shift_jis", "utf-16", "utf-16-le")),
        *((CHINESE, name) for name in ("gb18030", "utf-16")),
        ("予算\n", "shift_jis"),
        ("来月の旅行では温泉に行くことにした。\n", "euc_jp"),
        ("下週開會討論預算問題。\n", "big5"),
        ("Redis 缓存已经清理\n", "gb18030"),
        ("다음 주 회의에서 예산을 검토합니다.\n", "euc_kr"),
        *(("На следующей неделе обсудим бюджет.\n", name) for name in ("koi8_r", "cp1251")),
        ("café\n", "cp1252"),
        ("plain\n", "utf-16-le"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings(text, encoding, line_end):
    assert decode(text.replace("\n", line_end).encode(encoding)) == text


def test_damaged_text_keeps_its_words_and_lines():
    assert decode(unicodedata.normalize("NFD", SPANISH).encode()) == SPANISH
    assert decode(b"a" * 300_000 + "é東京".encode()).endswith("é東京")
    assert decode(JAPANESE.encode()[:-2]).startswith(JAPANESE[:-2])
    assert decode(b"\x1b[31merror\x1b[0m\x0cnext\xe2\x80\xa8same line") == "error next same line"
    assert decode(b"build \x1b[32mok\x1b[0m\n") == "build ok\n"
    assert decode(SPANISH.encode() + bytes(300)).strip() == SPANISH.strip()
    with pytest.raises(UnusableFileError, match="binary"):
        decode(random.Random(1).randbytes(4000))


def test_blobs_go_and_long_paths_stay():
    blob = random.Random(2).randbytes(900)
    assert without_blobs(f"a {base64.b64encode(blob).decode()} b") == "a … b"
    assert without_blobs(f"a\n{base64.encodebytes(blob).decode()}b").split() == ["a", "b"]
    path = "/srv/data/backups/nightly" * 10
    assert without_blobs(path) == path


def test_escaped_names_can_be_read_back():
    name = "a\x1b[2J\udcff\n\u202e.md"
    assert printable(name).isprintable()
    assert unescape(printable(name)) == name


def test_formulas_against_hand_calculations():
    assert formulas.idf(1, 1) == pytest.approx(math.log(4 / 3))
    assert formulas.idf(2, 100) == pytest.approx(math.log(40.4))
    assert formulas.saturation(1, 1) == pytest.approx(1)
    assert formulas.saturation(3, 2) == pytest.approx(6.6 / 5.1)
    assert formulas.reciprocal_rank(62) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("euc-kr", "회의에서 다음 달부터 새 사무실로 옮기기로 결정했습니다. 이사 비용은 회사가 부담합니다."),
        ("koi8-r", "На собрании решили переехать в новый офис в следующем месяце. Расходы оплачивает компания."),
        ("cp932", "会議で来月から新しい事務所に移ることを決めました。場所は C:\\docs にあります。"),
        ("cp1252", "Se decidió mudar la oficina el próximo mes: costará 300 € según la “dirección”."),
        ("utf-16-le", "The office moves next month, and the company pays for it."),
    ],
)
def test_decoding_agrees_with_chardets_public_call(encoding, text):
    data = text.encode(encoding)
    assert decode(data) == data.decode(chardet.detect(data, prefer_superset=True)["encoding"]) == text
