//! Whether a product can be bought, however the shop marks that it cannot.

use tabroost_base::text::has_words;

use super::prices::is_aside;
use crate::content::Node;
use crate::content::tree::STRUCK;

const SOLD_OUT: &str = "sold out|soldout|out of stock|not in stock|no stock|0 in stock|unavailable|not available|no longer available|\
    notify me|email me when|back in stock soon|coming soon|join the waitlist|ausverkauft|nicht verfügbar|nicht lieferbar|\
    nicht auf lager|vergriffen|benachrichtigen|épuisé|rupture de stock|indisponible|agotado|sin stock|no disponible|esaurito|\
    non disponibile|esgotado|indisponível|uitverkocht|niet op voorraad|niet leverbaar|slutsåld|slut i lager|udsolgt|utsolgt|\
    loppuunmyyty|niedostępny|wyprzedane|vyprodáno|нет в наличии|немає в наявності|tükendi|stokta yok";
/// In scripts without spaces.
const SOLD_OUT_PARTS: [&str; 9] = ["売り切れ", "在庫切れ", "在庫なし", "完売", "缺货", "缺貨", "售罄", "无货", "품절"];
const IN_STOCK: &str =
    "in stock|available|auf lager|lieferbar|verfügbar|en stock|disponible|disponibile|op voorraad|в наличии";
const BUYING: &str = "add to cart|add to basket|add to bag|add to trolley|buy|order now|warenkorb|kaufen|au panier|acheter|\
    al carrito|a la cesta|comprar|al carrello|acquista|ao carrinho|winkelwagen|do koszyka|в корзину|купить|sepete ekle";
const BUYING_PARTS: [&str; 4] = ["カートに", "購入", "购物车", "장바구니"];
const CLASSES: [&str; 7] = ["soldout", "outofstock", "unavailable", "notavailable", "nostock", "crossed", "disabled"];

fn says(text: &str, phrases: &str, parts: &[&str]) -> bool {
    let text = text.to_lowercase();
    parts.iter().any(|part| text.contains(part))
        || phrases.split('|').any(|phrase| text.contains(phrase) && has_words(&text, phrase))
}

pub(super) fn has_sold_out_class(node: Node) -> bool {
    let classes = node.get("class").to_lowercase().replace(['-', '_'], "");
    // `disabled:opacity-50` only says how it would look.
    classes.split(' ').any(|class| !class.contains(':') && CLASSES.iter().any(|mark| class.ends_with(mark)))
}

fn is_disabled(node: Node) -> bool {
    node.attribute("disabled").is_some() || node.get("aria-disabled") == "true" || has_sold_out_class(node)
}

#[derive(Default)]
struct Signs {
    says_sold_out: bool,
    /// A control is disabled, or a word struck out.
    is_barred: bool,
    can_buy: bool,
    cannot_buy: bool,
}

fn survey(node: Node, is_page: bool, signs: &mut Signs) {
    if is_page && is_aside(node) {
        return;
    }
    let is_button = matches!(node.tag(), "button" | "a" | "input") || node.role() == "button";
    let words = if node.is_text() {
        node.record().name.clone()
    } else if is_button || node.tag() == "select" {
        node.label()
    } else {
        String::new()
    };
    signs.says_sold_out |= words.len() < 200 && says(&words, SOLD_OUT, &SOLD_OUT_PARTS);
    let is_struck = node.has(STRUCK) && super::numbers::numbers_in(&node.text()).iter().all(|it| it.currency.is_none());
    signs.is_barred |= is_disabled(node) || is_struck;
    if is_button && says(&words, BUYING, &BUYING_PARTS) {
        *(if is_disabled(node) { &mut signs.cannot_buy } else { &mut signs.can_buy }) = true;
    }
    node.children().for_each(|child| survey(child, is_page, signs));
}

/// Whether there is any sign, one way or the other.
pub(super) fn is_told(roots: &[Node], is_page: bool, declared: &[String]) -> bool {
    let mut signs = Signs::default();
    roots.iter().for_each(|root| survey(*root, is_page, &mut signs));
    let is_said = || signs.is_barred || roots.iter().any(|root| says(&root.text(), IN_STOCK, &[]));
    signs.says_sold_out || signs.can_buy || signs.cannot_buy || if is_page { !declared.is_empty() } else { is_said() }
}

/// `declared` is what the page's structured data says of each offer. It counts only where it agrees with what is shown.
pub fn is_in_stock(roots: &[Node], is_page: bool, declared: &[String]) -> bool {
    let mut signs = Signs::default();
    roots.iter().for_each(|root| survey(*root, is_page, &mut signs));
    let is_offered = |state: &String| {
        ["instock", "limitedavailability", "onlineonly"]
            .iter()
            .any(|it| state.to_lowercase().replace(' ', "").ends_with(it))
    };
    let is_declared = (!declared.is_empty() && is_page).then(|| declared.iter().any(is_offered));
    match signs {
        Signs { can_buy: true, says_sold_out, .. } => !says_sold_out || is_declared == Some(true),
        Signs { says_sold_out: true, .. } | Signs { cannot_buy: true, .. } => false,
        _ if is_page => is_declared != Some(false),
        // A region may be one size of several.
        Signs { is_barred, .. } => !is_barred,
    }
}
