"""Made-up product pages, in the shapes that shop software gives them and in many languages."""

import json

import pytest

from researchbot.extraction import updated_rules
from tests.extraction.pages import answer, many, one, run

SPEC = "price, sku, availability"
MENU = "<nav><a href=/>Home</a><a href=/cart class=cart>0,00 €</a></nav>"


def shop(body, lang="en", head=""):
    return f"<html lang={lang}><title>Aurora 200 | Shop</title>{head}{MENU}<main>{body}</main>"


def json_ld(*items):
    return "".join(f'<script type="application/ld+json">{json.dumps(i)}</script>' for i in items)


def product(**properties):
    return {"@type": "Product", "name": "Aurora 200", **properties}


def teasers(heading, button):
    card = "<div><a href=/p{0}>Lamp {0}</a><b class=price>{0},90 €</b><button>{1}</button></div>"
    return f"<div><h2>{heading}</h2>{''.join(card.format(n, button) for n in (11, 12, 13))}</div>"


PLATFORMS = {
    "woocommerce": """<div class=summary><h1 class=product_title>Aurora 200</h1><p class=price>
        <del><bdi>59,00&nbsp;<span>€</span></bdi></del>
        <ins><bdi>49,90&nbsp;<span>€</span></bdi></ins>
        <form class=cart><button name=add-to-cart value=8812>Bæta í körfu</button></form>
        <span class=sku_wrapper>Vörunúmer: <span class=sku>AU-200</span></span></div>""",
    "shopify": json_ld(product(offers=[{"sku": "39281736450121", "price": "49.90"}]))
    + """<h1>Aurora 200</h1><div class=price><s class=price-item--regular>€59,00</s>
        <span class=price-item--sale>€49,90</span></div><span class=badge hidden>Ausverkauft</span>
        <p>Art.-Nr.: AU-200</p><form action=/cart/add>
        <input type=hidden name=id value=39281736450121>
        <button type=submit>Hinzufügen</button></form>""",
    "magento": """<h1 class=page-title><span>Aurora 200</span></h1>
        <div class="price-box price-final_price" data-product-id=7741><span class=old-price>
        <span class=price-label>Prezzo predefinito</span><span class=price>59,00 €</span></span>
        <span class=special-price><span class=price>49,90 €</span></span></div>
        <div class="stock available"><span>Disponibile</span></div>
        <div class="product attribute sku"><strong class=type>Cod.</strong>
        <div>AU-200</div></div>""",
    "prestashop": """<h1>Aurora 200</h1><div class=product-prices><span class=regular-price>59,00 €
        </span><div class=current-price><span>49,90 €</span><span>Économisez 9,10 €</span></div>
        <p>Dont 0,50 € d'éco-participation</p></div><input type=hidden name=id_product value=31>
        <button class=add-to-cart>Ajouter au panier</button>
        <div><label>Référence</label><span>AU-200</span></div>""",
    "opencart": """<h1>Aurora 200</h1><ul><li>Производитель: <a href=/m>Lux</a>
        <li>Код товара: AU-200<li>Наличие: Есть в наличии</ul>
        <ul><li><h2>49,90 €</h2><li>Без НДС: 41,58 €</ul><button id=button-cart>Купить</button>""",
    "shopware": """<h1>Aurora 200</h1><p class=product-detail-price>49,90 €*</p>
        <p>Inhalt: 0.5 Liter (99,80 € / 1 Liter)</p><p>Sofort verfügbar, Lieferzeit 1-3 Tage</p>
        <button class=btn-buy>In den Warenkorb</button>
        <div><span>Produktnummer:</span><span>AU-200</span></div>""",
    "utility classes": """<div class="flex gap-2"><h1 class=text-xl>Aurora 200</h1>
        <p class=text-sm>Ref.AU-200</p><p class="text-sm line-through">59,00 €</p>
        <p class=font-bold>49,90 €</p><p>o 3 x 16,63 €</p>
        <button>Añadir a la cesta</button></div>""",
}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_shapes_of_shop_software(platform):
    html = shop(PLATFORMS[platform] + teasers("Lampen", "Kaufen"))
    assert one(html, SPEC) == {"price": "49.90", "sku": "AU-200", "availability": "InStock"}


@pytest.mark.parametrize(
    "line",
    [
        *("Bestellnummer: {}", "Réf. : {}", "Cód. {}", "Código do produto: {}", "Kod produktu: {}"),
        *("Varenr.: {}", "Termékkód: {}", "Κωδικός προϊόντος: {}", "Stok Kodu : {}", "Арт. {}"),
        *("Mã sản phẩm: {}", "商品コード：{}", "상품코드 : {}", "מק״ט: {}", "Nº artículo: {}"),
        *("(Ref. {})", "<dl><dt>Šifra proizvoda<dd>{}</dl>", "รหัสสินค้า : {}"),
    ],
)
def test_the_code_that_the_page_shows_beats_a_hidden_one(line):
    hidden = json_ld(product(sku="39281736450121"))
    html = shop(f"<h1>Aurora 200</h1><p>{line.format('48213')}</p>", head=hidden)
    assert answer(html, "sku").value == "48213"


def test_a_rule_about_data_does_not_outvote_what_the_page_shows():
    rules = []
    for n in range(6):
        html = shop(f"<h1>Aurora 200</h1><i>A-{n}0</i>", head=json_ld(product(sku=f"A-{n}0")))
        rules = updated_rules(rules, run(html, "sku", rules))
    other = shop("<h1>Aurora 200</h1><p>Item no. B-7</p>", head=json_ld(product(sku="99120")))
    assert rules
    assert one(other, "sku", rules) == {"sku": "B-7"}


def test_a_number_in_the_address_is_a_doubtful_code_of_a_thing_for_sale():
    url = "https://shop.example/aurora-lamp-482130.html"
    found = run(shop("<h1>Aurora 200</h1><p class=price>$5</p>"), "sku", url=url).records[0]
    assert found.values == {"sku": "482130"}
    assert found.answers["sku"].confidence < 0.5
    assert run(shop("<h1>Aurora 200</h1><p>A history of lamps</p>"), "sku", url=url).records == []


@pytest.mark.parametrize(
    ("notice", "state"),
    [
        *((text, "OutOfStock") for text in ("Derzeit nicht auf Lager", "Niet meer leverbaar")),
        *((text, "OutOfStock") for text in ("Ei varastossa", "Nincs raktáron", "غير متوفر")),
        *((text, "OutOfStock") for text in ("Stokta yok", "Hết hàng", "ไม่มีสินค้า", "已售完")),
        *((text, "InStock") for text in ("Nu op voorraad", "Raktáron", "În stoc", "متوفر")),
    ],
)
def test_stock_notices_in_other_languages(notice, state):
    assert answer(shop(f"<h1>Aurora 200</h1><p>{notice}</p>"), "availability").value == state


@pytest.mark.parametrize(
    ("rest", "state"),
    [
        ("<button>Reply to seller</button>", "InStock"),
        ("<button class=add-to-cart disabled>…</button><button>Share</button>", None),
        ("", None),
    ],
)
def test_a_price_and_a_button_are_a_doubtful_sign_of_stock(rest, state):
    found = answer(shop(f"<h1>Aurora 200</h1><p class=price>$5</p>{rest}"), "availability")
    assert found.value == state
    assert found.confidence < 0.5


@pytest.mark.parametrize(
    "html",
    [
        "<div class=price>49<sup>€90</sup></div>",
        "<div class=price><span>49€</span><sup>,90</sup></div>",
        "<div class=price><div>49</div><div class=up><div>90</div><div>zł</div></div></div>",
        "<p class=price>41,58 € HT</p><p class=price>49,90 € TTC</p>",
        "<p class=price>49,90 € inkl. MwSt.</p><p class=price>41,93 € exkl. MwSt.</p>",
        "<p>De: R$ 59,90</p><p>Por: R$ 49,90</p><p>ou 10x de R$ 4,99 sem juros</p>",
        "<p class=price>49,90 €</p><p class=price>(24,95 €/kg)</p>",
        "<button>Add to cart – $49.90</button>",
        "<select><option>Small - $49.90<option>Large - $69.90</select><button>Add to cart</button>",
        "<div class=price data-price=49.90></div>",
        "<p class=price>49,90 €</p><div><h3><a href=/bulb>Bulb</a></h3><i>29,90 €</i></div>",
    ],
)
def test_the_ways_in_which_shops_set_a_price(html):
    assert one(shop(f"<h1>Aurora 200</h1>{html}"), "price") == {"price": "49.90"}


def specified(*specifications):
    return product(offers={"@type": "Offer", "priceSpecification": list(specifications)})


MEMBERS = {"price": 29, "validForMemberTier": {"@id": "https://shop.example/club#gold"}}
CROSSED_OUT = {"price": 59, "priceType": "https://schema.org/StrikethroughPrice"}
BY_THE_LITRE = {"price": 78, "referenceQuantity": {"value": 1, "unitCode": "LTR"}}


@pytest.mark.parametrize(
    "data",
    [
        json_ld(product(offers=[{"@id": "#o"}]), {"@id": "#o", "@type": "Offer", "price": 39}),
        json_ld(
            {
                "@graph": [
                    {"@type": "WebPage", "@id": "#page", "mainEntity": {"@id": "#p"}},
                    {"@id": "#s", "@type": "UnitPriceSpecification", "price": 39},
                    {
                        "@id": "#o",
                        "priceSpecification": {"@id": "#s"},
                        "itemOffered": {"@id": "#p"},
                    },
                    product(offers="#o", mainEntityOfPage={"@id": "#page"}) | {"@id": "#p"},
                    {"@id": "#other", "@type": "Offer", "name": "Spare bulb", "price": 3},
                ]
            }
        ),
        json_ld(specified(MEMBERS, CROSSED_OUT, BY_THE_LITRE, {"price": 39})),
        json_ld(product(offers={"price": 39, "priceSpecification": MEMBERS})),
        json_ld(product(offers=[{"name": "Member price", "price": 29}, {"price": 39}])),
        json_ld(product(offers=[{"price": 9, "itemCondition": "UsedCondition"}, {"price": 39}])),
        json_ld(
            product(offers=[{"price": 9, "eligibleQuantity": {"minValue": 50}}, {"price": 39}])
        ),
        json_ld(product(offers=[{"price": 29}, {"price": 39}])) + "<p class=price>$39</p>",
        json_ld(product(offers=[{"price": 29, "availability": "SoldOut"}, {"price": 39}])),
        json_ld({"schema:name": "Aurora 200", "schema:offers": {"schema:price": {"@value": 39}}}),
        json_ld(product(offers={"price": 32.5})) + "<p class=price>$39</p>",
        "<div itemscope itemtype=//schema.org/Offer itemref=p></div><p id=p itemprop=price>39</p>",
        "<div vocab=//schema.org/ typeof=Offer><meta property=price content=39></div>",
        "<p class=price>Members: $29</p><p class=price>$39</p>",
    ],
)
def test_the_public_price_however_schema_org_is_written(data):
    assert one(shop(f"<h1>Aurora 200</h1>{data}"), "price") == {"price": "39"}


def test_prices_on_special_terms_can_be_asked_for():
    html = shop("<h1>Aurora 200</h1>" + json_ld(specified(MEMBERS, CROSSED_OUT, {"price": 39})))
    assert one(html, "price, member_price, old_price") == {
        "price": "39",
        "member_price": "29",
        "old_price": "59",
    }


def test_the_address_picks_the_variant():
    offers = [
        {"url": f"/item?size={size}", "price": price, "sku": f"AU-{price}", "availability": state}
        for size, price, state in (("s", 29, "InStock"), ("l", 39, "OutOfStock"))
    ]
    html = shop("<h1>Aurora 200</h1>" + json_ld(product(offers=offers)))
    assert one(html, SPEC, url="https://shop.example/item?size=l") == {
        "price": "39",
        "sku": "AU-39",
        "availability": "OutOfStock",
    }


def test_items_that_all_refer_to_each_other_do_not_multiply():
    names = [{"@id": f"#{n}"} for n in range(40)]
    graph = [name | {"@type": "Thing", "knows": names} for name in names]
    html = shop(
        "<h1>Aurora 200</h1>" + json_ld({"@graph": [product(offers={"price": 39}), *graph]})
    )
    assert one(html, "price") == {"price": "39"}


@pytest.mark.parametrize(
    ("lang", "price", "elsewhere", "amount"),
    [
        ("en", "€1.459/l", "", "1.459"),
        ("''", "€1.459/l", "", "1.459"),
        ("de", "1,459 €/l", "", "1.459"),
        ("de", "1,459 €", "", "1.459"),
        ("de", "1.459 €", "", "1459"),
        ("en", "€1,459", "", "1459"),
        ("en", "€1.459", "Delivery €4,90", "1459"),
        ("de", "€1.459", "Versand €4.90", "1.459"),
        ("de-CH", "CHF 1.459", "", "1.459"),
        ("es-CL", "$3.340", "", "3340"),
        ("en", "Rp 150.000", "", "150000"),
        ("en", "1.459 Ft", "Rated 4.5", "1459"),
        ("no-such-tongue", "€1.459", "", "1459"),
        ("ar", "١٢٩ ر.س", "", "129"),
    ],
)
def test_the_page_says_how_its_numbers_are_written(lang, price, elsewhere, amount):
    html = shop(f"<h1>Aurora 200</h1><p class=price>{price}</p><p>{elsewhere}</p>", lang)
    assert one(html.replace(MENU, ""), "price") == {"price": amount}


def test_a_dash_between_a_name_and_its_price_is_no_minus():
    html = "<ul><li>Kettle -$5.00<li>Mug –6,00 €<li>Refund −$7.00</ul>"
    assert many(html, "name, price") == [("Kettle", "5.00"), ("Mug", "6.00"), ("Refund", "-7.00")]
    assert one("<h1>Kettle</h1><p>Kettle -$5.00</p>", "price") == {"price": "5.00"}
