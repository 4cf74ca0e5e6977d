"""Typed values: reading them from text, and telling when two are the same."""

import re
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from price_parser import Price

from researchbot.extraction.dates import DATE, read_date
from researchbot.extraction.dom.document import Document
from researchbot.extraction.models import FieldType
from researchbot.extraction.stock import read_availability
from researchbot.extraction.words import name_key

MAX_TYPED_CHARS = 300
"""A longer text is prose, and is not searched for a typed value."""

_CODES = (
    "USD|EUR|GBP|JPY|CNY|RMB|INR|AUD|CAD|NZD|CHF|SEK|NOK|DKK|PLN|CZK|HUF|RON|BGN|RUB|UAH|TRY|BRL"
    "|MXN|ARS|CLP|COP|ZAR|KRW|HKD|SGD|TWD|THB|IDR|MYR|PHP|VND|AED|SAR|ILS|EGP|NGN|KES|PKR|BDT"
    "|ISK|PEN|UYU|RSD|KZT|QAR|MAD|LKR|GHS|KWD|BHD|OMR|JOD|TND"
)
_SIGNS = {
    **{"€": "EUR", "£": "GBP", "₹": "INR", "₽": "RUB", "₩": "KRW", "₺": "TRY", "₴": "UAH"},
    **{"₪": "ILS", "₫": "VND", "฿": "THB", "₱": "PHP", "₦": "NGN", "zł": "PLN", "Kč": "CZK"},
    **{"US$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "NZ$": "NZD"},
    **{"R$": "BRL", "HK$": "HKD", "S$": "SGD", "NT$": "TWD", "円": "JPY", "元": "CNY"},
    **{"руб": "RUB", "грн": "UAH", "Ft": "HUF", "lei": "RON", "TL": "TRY", "Rp": "IDR"},
    **{"RM": "MYR", "лв": "BGN", "원": "KRW", "Euro": "EUR", "euro": "EUR"},
    **{"Euros": "EUR", "euros": "EUR", "dollars": "$", "MX$": "MXN", "S/": "PEN", "￥": "¥"},
    **{"Fr": "CHF", "SFr": "CHF"},
}
_CURRENCY = (
    r"(?:(?:US|AU|CA|NZ|HK|NT|MX|[ACRS]) ?)?\$|[€£¥￥₹₽₩₺₴₪₫฿₱₦円元원]"
    rf"|(?<![^\W\d])(?:{_CODES}|zł|Kč|руб|грн|лв|Ft|lei|TL|Rp|RM|Rs|[Kk]r|[Ee]uros?|dollars"
    r"|SFr)(?![^\W\d])\.?"
)
_AMOUNT = r"\d{1,3}(?:[ '’]\d{3}(?!\d)){1,4}(?:[.,]\d{1,2})?|\d(?:[\d.,]{0,18}\d)?"
CURRENCY = re.compile(_CURRENCY)
# These are also a weekday, a model and a size, so they count only before an amount with cents.
_WEAK_SIGN = r"(?<![\w/])(?:Fr\.?|R|S/\.?)(?= ?\d[\d ',]{0,12}\.(?:\d\d(?![\d.:])|[-–]))"
# A dash is a minus if it touches the amount and nothing before it, unlike in "$5-$9" or "Fig - $5".
_MINUS = r"(?<![^\s(\[：=])(?:[-–]|− ?)"
MONEY = re.compile(
    rf"(?P<minus>{_MINUS})?(?P<before>{_CURRENCY}|{_WEAK_SIGN}) ?"
    # RM-500 is a model.
    rf"(?P<inner>(?<![A-Za-z])[-−])?(?P<amount>{_AMOUNT}|\.\d\d)"
    rf"(?: ?(?P<code>{_CODES})\b)?"
    rf"|(?P<alone>^|(?<=: ))?(?P<leading>(?<!\d ){_MINUS})?"
    rf"(?<![\d.,])(?P<sum>{_AMOUNT})(?:[.,][-–])?"
    # After a word, as in "Size 2 - 20 €", a spaced dash parts a name from its price.
    rf"(?:(?:[-–]|(?(alone)(?: [-–] | to )|(?!)))(?P<upper>{_AMOUNT}))?"
    rf" ?(?P<after>{_CURRENCY})(?!\d{{3}}|\d+[.,]\d)(?P<cents>(?<=\d€)\d\d\b)?"
)
_SMALL_CHANGE = re.compile(r"([-−]?)(\d\d?) ?([p¢])")
_NOT_MONEY = re.compile(
    r"(?i)%|\d ?(?:left|in stock|sold|items?|reviews?|hours?|days?|weeks?|months?|years?)\b"
)
_THOUSANDTHS = ("KWD", "BHD", "OMR", "JOD", "TND")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９，．＄", "0123456789,.$")
NUMBER = re.compile(rf"(?:(?<!\w)[-−])?(?:{_AMOUNT}|(?<!\w)\.\d+)")
EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}")
PHONE = re.compile(
    r"(?<![\w.,/-])(?:\+\d{1,3}[ .-]?)?(?:\( ?\d{1,5} ?\)[ .-]?)?"
    r"\d{1,12}(?:[ ./-]\d{2,8}){0,5}(?!\w)"
)
_PLAIN_NUMBER = re.compile(r"-?\d{1,18}(?:\.\d{1,18})?")
SCALE = re.compile(r"(?: (?=[a-zA-Z]{2}))?([kKM]|thousand|[Mm]illion|[Bb]illion|bn)\b")
_POWERS = {"k": 3, "t": 3, "m": 6, "b": 9}
_PLACEHOLDERS = frozenset({"", "n/a", "null", "undefined", "-", "--", "–", "—", "?"})


@dataclass(frozen=True, slots=True)
class Value:
    """A value in its output form. `doubt` is below 1 when the text had another reading."""

    text: str
    currency: str | None = None
    doubt: float = 1.0


def read_value(
    raw: str, type_: FieldType, document: Document | None = None, machine: bool = False
) -> Value | None:
    """Read a value of the type from a text, or None. `machine` texts use a decimal point."""
    raw = " ".join(raw.split())
    if type_ == "text":
        text = raw.lstrip(":：| ").rstrip("| ")
        blank = text.lower() in _PLACEHOLDERS or (text.isascii() and not name_key(text))
        return None if blank else Value(text)
    if type_ in ("url", "image"):
        return _url(raw, document)
    if len(raw) > MAX_TYPED_CHARS:
        return None
    language = document.language if document else ""
    raw = narrowed(raw)
    match type_:
        case "price":
            return _price(raw, machine, language)
        case "number":
            return _number(raw, machine, language)
        case "date":
            date = read_date(raw, document)
            return date and Value(date[0], doubt=date[1])
        case "availability":
            state = read_availability(raw)
            return Value(state) if state else None
        case "email":
            email = EMAIL.search(raw)
            return Value(email[0]) if email else None
    phones = (m[0] for m in PHONE.finditer(raw) if 7 <= sum(map(str.isdigit, m[0])) <= 15)
    return next(map(Value, phones), None)


def narrowed(text: str) -> str:
    """The text with East Asian full-width digits as ordinary ones."""
    return text if text.isascii() else text.translate(_FULL_WIDTH)


def as_written(raw: str, type_: FieldType, document: Document) -> str | None:
    """The part of a text that is a value of the type, spelled as it is there."""
    if type_ in ("url", "image"):
        return raw
    value = read_value(raw, type_, document)
    if value is None:
        return None
    if type_ in ("phone", "email"):
        return value.text
    form = {"price": MONEY, "date": DATE}.get(type_)
    match = form.search(raw) if form else None
    return match[0] if match else raw


def value_key(value: str, type_: FieldType) -> str:
    """Equal for two output values of the type that mean the same."""
    if type_ in ("price", "number"):
        try:
            return format(Decimal(value).normalize(), "f")
        except InvalidOperation:
            return value
    if type_ == "date":
        return value[:10]
    if type_ in ("url", "image", "email"):
        return value.rstrip("/")
    # Marks between digits matter: 1.5 is not 15.
    return name_key(re.sub(r"(?<=\d)\.(?=\d)", "p", value) if type_ == "text" else value) or value


def same_value(first: str, second: str, type_: FieldType = "text") -> bool:
    """Whether two texts, as written on pages or as output, give the same value of the type."""
    one, other = (read_value(text, type_, machine=True) for text in (first, second))
    if one is None or other is None:
        return first == second
    return value_key(one.text, type_) == value_key(other.text, type_) and same_currency(
        one.currency, other.currency
    )


def same_currency(first: str | None, second: str | None) -> bool:
    """False only for two different ISO codes: a sign such as $ may stand for several."""
    return first == second or not (is_code(first) and is_code(second))


def is_code(currency: str | None) -> bool:
    return bool(currency and re.fullmatch("[A-Z]{3}", currency))


def currency_name(sign: str) -> str:
    """The ISO code where the sign has only one, and otherwise the sign."""
    sign = sign.replace(" ", "").rstrip(".")
    return _SIGNS.get(sign, sign)


def is_negative(money: re.Match[str]) -> bool:
    return bool(money["minus"] or money["inner"] or money["leading"])


def _price(raw: str, machine: bool, language: str) -> Value | None:
    currency = None
    if small := _SMALL_CHANGE.fullmatch(raw):
        return Value(f"{small[1] and '-'}0.{small[2]:0>2}", "GBP" if small[3] == "p" else "$")
    if money := MONEY.search(raw):
        amount = "-" * is_negative(money) + _amount_of(money)
        currency = currency_name(money["code"] or money["before"] or money["after"])
        # $3.459 is three thousand only where thousands are written so.
        machine = currency in _THOUSANDTHS or (currency in ("$", "GBP") and language[:2] == "en")
    else:
        numbers = NUMBER.findall(raw)
        if len(numbers) != 1 or _NOT_MONEY.search(raw) or sum(map(str.isalpha, raw)) > 12:
            return None
        amount = numbers[0]
    number = _decimal(amount, machine)
    if number is None:
        return None
    number = number if Decimal(number) else number.lstrip("-")
    whole, _, cents = _scaled(number, raw[money.end() :] if money else "").partition(".")
    return Value(f"{whole}.{cents.rstrip('0').ljust(2, '0')}" if cents else whole, currency)


def _amount_of(money: re.Match[str]) -> str:
    if money["upper"] and not money["leading"]:
        low, high = (Decimal(_decimal(money[end], False) or 0) for end in ("sum", "upper"))
        return money["sum" if low < high else "upper"]
    if money["cents"] and money["sum"].isdecimal():
        return f"{money['sum']}.{money['cents']}"
    return money["amount"] or money["sum"]


def _number(raw: str, machine: bool, language: str) -> Value | None:
    match = NUMBER.search(raw)
    # On its own, 3.142 is three thousand only in a language that writes thousands so.
    number = match and _decimal(match[0], machine or language[:2] in ("", "en", "ja", "zh", "ko"))
    return Value(_scaled(number, raw[match.end() :])) if match and number else None


def _scaled(number: str, rest: str) -> str:
    """1.2 followed by "million" is 1200000."""
    scale = SCALE.match(rest)
    return format(Decimal(number).scaleb(_POWERS[scale[1][0].lower()]), "f") if scale else number


def _decimal(amount: str, point: bool) -> str | None:
    sign = "-" if amount[0] in "-−" else ""
    amount = re.sub("[-− '’]", "", amount)
    if (point or amount.startswith("0.")) and _PLAIN_NUMBER.fullmatch(amount):
        return sign + format(Decimal(amount), "f")
    number = Price.fromstring(amount).amount
    return None if number is None else sign + format(number, "f")


def _url(raw: str, document: Document | None) -> Value | None:
    if raw.startswith("www."):
        raw = f"http://{raw}"
    if not raw or raw.startswith("#"):
        return None
    url = document.absolute(raw) if document else raw
    return Value(url) if url else None
