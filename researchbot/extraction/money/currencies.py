"""The signs and codes of currencies."""

import re

CODES = (
    "USD|EUR|GBP|JPY|CNY|RMB|INR|AUD|CAD|NZD|CHF|SEK|NOK|DKK|PLN|CZK|HUF|RON|BGN|RUB|UAH|TRY|BRL"
    "|MXN|ARS|CLP|COP|ZAR|KRW|HKD|SGD|TWD|THB|IDR|MYR|PHP|VND|AED|SAR|ILS|EGP|NGN|KES|PKR|BDT"
    "|ISK|PEN|UYU|RSD|KZT|QAR|MAD|LKR|GHS|KWD|BHD|OMR|JOD|TND|BYN|HRK|MDL|MKD|AZN|UZS|DZD|NPR"
)
_SYMBOLS = {
    **{"€": "EUR", "£": "GBP", "₹": "INR", "₽": "RUB", "₩": "KRW", "₺": "TRY", "₴": "UAH"},
    **{"₪": "ILS", "₫": "VND", "฿": "THB", "₱": "PHP", "₦": "NGN", "₸": "KZT", "₾": "GEL"},
    **{"₼": "AZN", "֏": "AMD", "৳": "BDT", "₡": "CRC", "₲": "PYG", "円": "JPY", "元": "CNY"},
    **{"원": "KRW", "บาท": "THB", "¥": "¥", "￥": "¥"},
}
_WORDS = {
    **dict.fromkeys(("Euro", "euro", "Euros", "euros", "Eur", "eur"), "EUR"),
    **dict.fromkeys(("kr", "Kr"), "kr"),
    **{"zł": "PLN", "Kč": "CZK", "руб": "RUB", "грн": "UAH", "Ft": "HUF", "lei": "RON"},
    **{"Lei": "RON", "TL": "TRY", "Rp": "IDR", "RM": "MYR", "лв": "BGN", "SFr": "CHF", "Rs": "Rs"},
    **{"kn": "HRK", "дин": "RSD", "тг": "KZT", "р": "р", "đ": "VND", "VNĐ": "VND", "KSh": "KES"},
    **{"ر.س": "SAR", "د.إ": "AED", "ج.م": "EGP", "ريال": "ريال", "تومان": "تومان", "dollars": "$"},
}
_NAMES = {
    **_SYMBOLS,
    **_WORDS,
    **{"US$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "NZ$": "NZD"},
    **{"R$": "BRL", "HK$": "HKD", "S$": "SGD", "NT$": "TWD", "MX$": "MXN", "S/": "PEN"},
    "Fr": "CHF",
}
CURRENCY = re.compile(
    rf"(?:(?:US|AU|CA|NZ|HK|NT|MX|[ACRS]) ?)?\$|{'|'.join(_SYMBOLS)}"
    rf"|(?<![^\W\d])(?:{CODES}|{'|'.join(map(re.escape, _WORDS))})(?![^\W\d])\.?"
)


def currency_name(sign: str) -> str:
    """The ISO code where the sign has only one, and otherwise the sign."""
    sign = sign.replace(" ", "").rstrip(".")
    return _NAMES.get(sign, sign)


def is_code(currency: str | None) -> bool:
    return bool(currency and re.fullmatch("[A-Z]{3}", currency))


def same_currency(first: str | None, second: str | None) -> bool:
    """False only for two different ISO codes: a sign such as $ may stand for several."""
    return first == second or not (is_code(first) and is_code(second))
