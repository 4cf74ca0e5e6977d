"""The phrases with which shops say whether a thing can be bought."""

import re

OUT_OF_STOCK = re.compile(
    r"\bout[ _-]?of[ _-]?stock|\bsold[ _-]?out|\bunavailable|\bdiscontinued|^oos$|\bno stock"
    r"|\b(?:not|no longer|isn.t) (?:currently |yet )?(?:available|in stock|for sale)"
    r"|(?<![\d,.])0 (?:items? |units? )?(?:in stock|available|left)|in stock:? \(?0\b"
    r"|(?:notify|e-?mail|alert|tell) me when|notified\b.{0,40}\b(?:stock|available)"
    r"|back in stock soon|listing (?:has|was) ended"
    r"|ausverkauft|vergriffen|nicht (?:mehr )?(?:verfügbar|lieferbar|auf lager|vorrätig)"
    r"|rupture de stock|épuisé|indisponible|agotado|sin (?:stock|existencias)|no disponible"
    r"|esaurito|non (?:è )?disponibile|esgotado|indisponível|uitverkocht|niet (?:op voorraad|"
    r"leverbaar|beschikbaar)|slut i lager|ikke på lager|udsolgt|utsolgt|niedostępny|vyprodáno"
    r"|není skladem|нет в наличии|немає в наявності|stokta yok|tükendi|在庫切れ|在庫なし|売り切れ"
    r"|缺货|售罄|품절",
    re.IGNORECASE,
)
IN_STOCK = re.compile(
    r"\bin[ _-]?stock|\bavailable\b|limited ?availability|(?:online|instore)only|\blow stock"
    r"|\bpre[ -]?(?:order|sale)|\bback[ -]?order|madetoorder|\bonly \d+ left|ready to ship"
    r"|usually (?:ships|dispatched)|auf lager|lieferbar|verfügbar|vorrätig|en stock|disponib[il]"
    r"|em estoque|disponível|op voorraad|leverbaar|\bi lager|på lager|dostępny|skladem"
    r"|в наличии|в наявності|stokta|在庫あり|有货",
    re.IGNORECASE,
)
BUY = re.compile(
    r"\badd(?: item)? to (?:my |your )?(?:shopping )?(?:cart|basket|bag|trolley|order)"
    r"|\bbuy (?:it )?now|^buy$|in den (?:warenkorb|einkaufswagen)|ajouter au panier"
    r"|(?:añadir|agregar) (?:al carrito|a la cesta)|aggiungi al carrello|adicionar ao carrinho"
    r"|^comprar$|in winkel(?:wagen|mand)|lägg i (?:varu|kund)|læg i kurv|do koszyka|do košíku"
    r"|в корзину|^купить$|sepete ekle|カートに入れる|加入购物车",
    re.IGNORECASE,
)
_BARE = {
    **dict.fromkeys(("yes", "true", "y"), "InStock"),
    **dict.fromkeys(("no", "false", "n", "0", "none"), "OutOfStock"),
}


def read_availability(text: str) -> str | None:
    """InStock or OutOfStock. What can be ordered now for later delivery counts as in stock."""
    bare = text.strip(" :.").lower()
    if bare in _BARE:
        return _BARE[bare]
    if OUT_OF_STOCK.search(text):
        return "OutOfStock"
    return "InStock" if bare.isdecimal() or IN_STOCK.search(text) or BUY.search(text) else None
