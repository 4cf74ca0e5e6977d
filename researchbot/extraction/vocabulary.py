"""What well-known field names mean: their type, captions, properties and usual form."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from researchbot.extraction.models import FieldType
from researchbot.extraction.phrases import phrases
from researchbot.extraction.words import caption_key, name_key, words


@dataclass(frozen=True)
class Concept:
    """Each list is separated by commas, best first.

    names: field names that mean this, which also serve as captions and as class names.
    captions: other captions. After a semicolon come those that often mean something else.
    properties: keys in structured data.
    caption_fit: from 0 to 1, how surely a caption that is not listed announces this.
    repeats: a thing may have several, so the name in the plural asks for them all.
    form: what a value contains. `pattern`: what marks a text as a value without any caption.
    """

    names: str = ""
    type: FieldType = "text"
    captions: str = ""
    properties: str = ""
    form: str = ""
    pattern: str = ""
    caption_fit: Callable[[str], float] | None = None
    repeats: bool = False

    @property
    def id(self) -> str:
        return self.names.partition(",")[0]


def _stems(kind: str) -> frozenset[str]:
    return frozenset(name_key(phrase) for phrase in phrases(kind))


_PRODUCTS, _CODES = _stems("product"), _stems("code")
_COMPOUNDS = frozenset(
    whole for thing in _PRODUCTS for code in _CODES for whole in (thing + code, code + thing)
)
# Alone, these are as often a row's number or a visitor's id as a product's code.
_MERE_NUMBERS = frozenset("n no nr nro id number nummer numero numéro número номер".split())
_OTHER_CODES = frozenset({"model", "manufacturer", "mfr", "mfg", "of", "in", "part", "hersteller"})


def _code_caption_fit(caption: str) -> float:
    """Most languages caption a product's code with a word for "product" and one for "code"."""
    parts = words(re.sub(r"#|№|\b[Nn]\.?[º°]", " no ", caption))
    if not _OTHER_CODES.isdisjoint(parts):
        return 0.0
    if "sku" in parts or "".join(parts) in _COMPOUNDS:
        return 0.93
    has_halves = not _PRODUCTS.isdisjoint(parts) and not _CODES.isdisjoint(parts)
    if has_halves or not _COMPOUNDS.isdisjoint(parts):
        return 0.82
    return 0.72 if len(parts) == 1 and parts[0] in _CODES - _MERE_NUMBERS else 0.0


_LETTERS = r"[^\W\d_]{2}"
_NAME = r"^(?!https?:|www\.|[Bb]y$)[^\W\d_].{1,100}$"
_CONCEPTS = (
    Concept(
        "name, title, headline, heading, product name, product title, item name",
        captions="full name, job title, position title; product, item",
        properties="name, headline, title, productName",
    ),
    Concept(
        "price, cost, current price",
        "price",
        ", ".join(phrases("price")) + "; msrp, starting at, from, fee, amount, list price",
        "price, salePrice, currentPrice, finalPrice, lowPrice, productPrice;"
        " unitPrice, bulkPrice, usedPrice",
    ),
    Concept(
        "old price, list price, original price, regular price, was price, rrp, msrp",
        "price",
        "was, retail price, compare at",
        "listPrice, compareAtPrice, originalPrice, regularPrice, msrp",
    ),
    Concept("currency", properties="priceCurrency, currency, currencyCode"),
    Concept(
        "availability, in stock, stock status",
        "availability",
        "stock, verfügbarkeit, disponibilité, disponibilidad; status, available",
        "availability, inStock, isInStock, stockStatus, isAvailable, available",
    ),
    Concept(
        "sku, product code, item number, article number, item code, product number, stock code",
        captions=", ".join(phrases("sku")) + "; part number, part no, item, style, model number,"
        " model no, mpn",
        properties="sku, productSku, skuCode, itemNumber, productCode; productID, retailerItemId,"
        " mpn",
        form=r"^(?!.*[;{}=])(?=.*\d|[A-Z_./-]+$)[^\s,]+(?: [^\s,]+){0,2}$",
        caption_fit=_code_caption_fit,
    ),
    Concept(
        "gtin, ean, upc, barcode",
        properties="gtin13, gtin, gtin12, gtin14, gtin8, ean, upc, barcode",
        form=r"\d{8}",
    ),
    Concept(
        "isbn, isbn 13",
        captions="; ean, isbn 10",
        properties="isbn, isbn13, gtin13",
        form=r"\d[\d -]{8}",
        pattern=r"\b97[89](?:-?\d){10}\b",
    ),
    Concept(
        "brand, manufacturer, maker, make",
        captions="brand name, made by, manufactured by, mfr, mfg, marke, hersteller, marque, marca;"
        " vendor, by",
        properties="brand, manufacturer, brandName, vendor",
        form=_LETTERS,
    ),
    Concept("model", captions="model name", properties="model"),
    Concept(
        "author, writer, byline",
        captions="written by, autor, auteur, posted by; by",
        properties="author, creator",
        form=_NAME,
        repeats=True,
        pattern=r"^(?:(?:Written |Posted )?[Bb]y|BY):? ((?:[A-Z][\w.'’-]* ?){2,4})(?<! )",
    ),
    Concept("publisher", captions="published by, verlag, éditeur; imprint", properties="publisher"),
    Concept(
        "date, published, publication date, date published, publish date, pub date, posted,"
        " date posted, posted date, post date, posting date, release date, released",
        "date",
        "published on, posted on, first published, publication, datum, fecha; created, added",
        "datePublished, datePosted, publishedTime, releaseDate, publicationDate, date, startDate,"
        " uploadDate, dateCreated",
    ),
    Concept(
        "updated, modified, last updated, last modified, date modified",
        "date",
        "updated on",
        "dateModified, modifiedTime, updatedTime",
    ),
    Concept("description, summary, abstract", captions="; overview", properties="description"),
    Concept(
        "image, photo, picture, thumbnail, image url", "image", properties="image", repeats=True
    ),
    Concept("url, link, href", "url", properties="url"),
    Concept(
        "website, homepage, web site, web address",
        captions="web, official site; site",
        properties="website",
        form=r"\w\.\w",
        pattern=r"^(?:https?://|www\.)[\w.-]+\.[a-z]{2,}\S*$",
    ),
    Concept("email, e-mail, email address", "email", properties="email"),
    Concept(
        "phone, telephone, tel, phone number",
        "phone",
        "telefon, téléphone, teléfono, main phone; call, contact, mobile",
        "telephone, phoneNumber, phone",
    ),
    Concept(
        "address, street address, street",
        captions="adresse, dirección; location, adr",
        properties="address, streetAddress",
        form=_LETTERS,
        pattern=r"(?i)^\d{1,6}[a-z]? (?:[\w.'-]+ ){1,5}(?:st|street|ave|avenue|r(?:oa)?d|blvd"
        r"|boulevard|dr|drive|lane|ln|way|hwy|highway|pkwy|parkway|pl|place|court|square)\b.{0,60}$",
    ),
    Concept(
        "location, city, place",
        captions="job location, where, town, based in; venue, region",
        properties="jobLocation, location, addressLocality, city",
        form=_LETTERS,
    ),
    Concept(
        "company, employer, organization, organisation, company name",
        properties="hiringOrganization, company, employer, worksFor",
    ),
    Concept(
        "salary, pay", captions="compensation, pay rate, wage", properties="baseSalary, salary"
    ),
    Concept("rating, stars", captions="; score", properties="ratingValue, rating", form=r"\d"),
    Concept("review count, reviews", properties="reviewCount, ratingCount", form=r"\d"),
    Concept(
        "category, section, categories", captions="filed under", properties="category", repeats=True
    ),
    Concept("tag, keyword", captions="tagged; topics", properties="keywords, tag", repeats=True),
    Concept("genre", captions="; category", properties="genre", repeats=True),
    Concept("director", captions="directed by", properties="director", repeats=True),
    Concept("actor", captions="cast, starring", properties="actor", repeats=True),
    Concept("ingredient", properties="recipeIngredient, ingredient", repeats=True),
    Concept(
        "size",
        captions="available sizes, select size, größe, taille, talla, taglia, tamanho, maat",
        properties="size",
        repeats=True,
    ),
    Concept("cuisine", captions="food type, cuisine type; category", properties="servesCuisine"),
    Concept(
        "team, club", captions="current team", properties="memberOf, affiliation", form=_LETTERS
    ),
    Concept("height", captions="ht", properties="height", form=r"\d"),
    Concept("weight", captions="wt", properties="weight", form=r"\d"),
    Concept("colour, color", properties="color, colour", repeats=True),
    Concept("duration, runtime, running time", captions="; length", properties="duration"),
    Concept(
        "content rating, age rating, mpaa rating",
        captions="rated, mpaa, certificate, certification; rating",
        properties="contentRating",
        form=r"\b(?:[GRU]|PG|NC|NR|TV|MA)\b|(?i:rated)|^\d\d?[+A]?$",
        pattern=r"^(?:Rated )?(?:PG(?:-13)?|NC-17|TV-(?:MA|PG|14|G))$|^Rated [GR]$",
    ),
    Concept(
        "engine", captions="engine type, motor", properties="vehicleEngine", form=r"\d|lectric"
    ),
    Concept(
        "fuel economy, mpg, fuel consumption",
        captions="fuel efficiency, gas mileage",
        properties="fuelEfficiency, fuelConsumption",
        form=r"\d",
        caption_fit=lambda caption: 0.8 * ("mpg" in words(caption)),
    ),
)
_BY_NAME = {caption_key(name): c for c in _CONCEPTS for name in c.names.split(",")}
_TYPE_WORDS: dict[str, FieldType] = {
    "price": "price",
    "date": "date",
    "deadline": "date",
    "url": "url",
    "email": "email",
    "phone": "phone",
}


@lru_cache(maxsize=1000)
def concept_for(name: str) -> Concept:
    """The meaning of a field's name. Of a name such as `member_price`, only the type is known."""
    if concept := _BY_NAME.get(caption_key(name)):
        return concept
    parts = words(name) or ("",)
    if parts in (("product",), ("item",)):
        return _BY_NAME["name"]
    if parts[-1] in ("title", "name") and len(parts) == 2 and parts[0] in _THINGS:
        return _BY_NAME["name"]
    if len(parts) == 2 and parts[1] in ("at", "on") and parts[0] in _EVENTS:
        return _BY_NAME.get(parts[0], Concept(type="date"))
    return Concept(type=_TYPE_WORDS.get(parts[-1]) or ("date" if parts[0] == "date" else "text"))


def is_plural(name: str) -> bool:
    """Whether a field's name, such as `authors`, asks for every value."""
    return concept_for(name).repeats and name.lower().endswith("s")


_EVENTS = ("published", "posted", "released", "updated", "modified", "created")
_THINGS = ("book", "job", "movie", "film", "article", "page", "post", "event", "recipe", "course")


def ranked(terms: str) -> list[tuple[str, bool]]:
    """The terms of a concept's list, each with whether it is a sure one."""
    sure, _, loose = terms.partition(";")
    return [
        (term, part is sure) for part in (sure, loose) for term in re.findall(r"[^, ][^,]*", part)
    ]
