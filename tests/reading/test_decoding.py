import pytest

from researchbot.reading.parsing import decode

TEXT = "Crème brûlée — €9"


@pytest.mark.parametrize("content_type", ["text/html", "text/html; charset=utf-8"])
@pytest.mark.parametrize(
    ("stray", "shown"),
    [
        (b"We\x92re", "We’re"),
        (b"\xa35", "£5"),
        (b"caf\xc3.", "caf\ufffd."),
        (b"\xe2\x80.", "\ufffd."),
    ],
)
def test_a_stray_byte_does_not_spoil_utf8(content_type, stray, shown):
    assert decode(TEXT.encode() + stray, {"content-type": content_type}) == TEXT + shown


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TEXT, "cp1252"),
        ("Часы работы библиотеки изменились с понедельника", "cp1251"),
        ("図書館の開館時間は月曜日から変わります。", "shift_jis"),
        ("图书馆的开放时间从星期一起有所改变，请大家注意。", "gbk"),
        ("도서관 이용 시간이 월요일부터 바뀝니다", "euc-kr"),
    ],
)
def test_another_undeclared_encoding_is_not_taken_for_utf8(text, encoding):
    assert decode(text.encode(encoding), {}) == text


def test_a_declared_encoding_is_believed():
    assert decode("é".encode(), {"content-type": "text/html; charset=latin1"}) == "Ã©"
