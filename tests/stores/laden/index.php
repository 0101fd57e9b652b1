<?php
// Holzwerk Lindner: a German store with a consent dialog and a sliding basket, in the manner of Shopware.

require __DIR__ . '/checkout.php';

function products(): array
{
    return [
        1 => product('Schaukelstuhl Buche', 48900, false),
        2 => product('Esstisch Eiche', 123450, variants: ['160 cm' => false, '180 cm' => true, '200 cm' => true]),
        3 => product('Sideboard Nussbaum', 108900),
    ];
}

function money(int $minor): string { return decimal($minor, ',', '.') . '&nbsp;€'; }

function consent(): string
{
    $close = "onclick='document.cookie = \"cookie-preference=1; path=/\"; this.closest(\".backdrop\").remove()'";
    return when(!isset($_COOKIE['cookie-preference']), "<div class='backdrop'><div role='dialog' aria-modal='true' aria-labelledby='cmp-titel'>
        <h2 id='cmp-titel'>Ihre Privatsphäre</h2><p>Wir verwenden Cookies, um unser Angebot zu verbessern.</p>
        <p><label><input type='checkbox' checked disabled> Technisch erforderlich</label> <label><input type='checkbox'> Statistik</label></p>
        <button $close>Nur notwendige</button> <button $close>Auswahl bestätigen</button> <button $close>Alle akzeptieren</button></div></div>");
}

function page(string $title, string $content, int $status = 200): never
{
    send(document('de-DE', "$title | Holzwerk Lindner", "<header class='header-main row'><a href='/' title='Zur Startseite'>Holzwerk Lindner</a>
        <form action='/suche'><input type='search' name='search' placeholder='Suchbegriff eingeben ...'> <button aria-label='Suchen'>⌕</button></form>
        <nav><a href='/moebel'>Möbel</a> <a href='/merkzettel'>Merkzettel</a></nav>
        <a class='header-cart-btn' href='/warenkorb' aria-label='Warenkorb'>" . cart_count() . ' Artikel, ' . money(subtotal()) . "*</a></header>
        <main class='content-main'>" . message("<div class='alert alert-danger' role='alert'>%s</div>") . "<h1>$title</h1>$content</main><footer class='footer-main'><hr>"
        . form('/newsletter', "<label>Newsletter <input type='email' name='email' placeholder='Ihre E-Mail-Adresse' required></label> <button>Jetzt bestellen</button>")
        . "<a href='/info/agb'>AGB</a> <a href='/info/impressum'>Impressum</a> <a href='/info/zahlung'>Versand und Zahlung</a>
        <p>* Alle Preise inkl. MwSt. Bitte beachten Sie die Versandkosten von 29,90&nbsp;€.</p>" . logos('PayPal', 'Klarna', 'Visa') . '</footer>' . consent()), $status);
}

function listing(array $products): string
{
    return "<div class='cms-listing-row row'>" . each_of($products, fn ($product, $id) => "<div class='product-box'><img src='/media/{$product['slug']}.jpg' alt=''><br>
        <a class='product-name' href='/{$product['slug']}/HL100$id'>{$product['name']}</a><p class='product-price'>" . money($product['price_minor']) . "*</p>
        <a class='btn' href='/{$product['slug']}/HL100$id'>Details</a></div>") . '</div>';
}

function product_page(string $id): never
{
    $product = products()[$id] ?? page('Artikel nicht gefunden', '', 404);
    $buy = form('/warenkorb/hinzufuegen', "<input type='hidden' name='artikel' value='$id'>"
        . when($product['variants'], "<p><label for='gruppe-1'>Länge</label> <select id='gruppe-1' name='ausfuehrung' required>"
            . variant_options($product, 'Bitte wählen', '(nicht verfügbar)') . '</select></p>')
        . "<select name='menge' aria-label='Anzahl'>" . options([1 => 1, 2, 3]) . "</select> <button class='btn btn-buy'>In den Warenkorb</button>", "class='buy-widget'");
    $slider = when(query('hinzugefuegt'), "<div class='backdrop' style='justify-items: end'><div class='offcanvas' role='dialog' aria-label='Warenkorb'>
        <button onclick='this.closest(\".backdrop\").remove()'>Weiter einkaufen</button><p>Der Artikel liegt jetzt im Warenkorb.</p>
        <p>Zwischensumme " . money(subtotal()) . "*</p><a class='btn begin-checkout-btn' href='/kasse'>Zur Kasse</a> <a href='/warenkorb'>Warenkorb bearbeiten</a></div></div>");
    page($product['name'], "<p class='product-detail-price'>" . money($product['price_minor']) . '*</p>'
        . ($product['in_stock'] ? "<p>Sofort verfügbar, Lieferzeit 5-7 Tage</p>$buy" : '<p>Dieser Artikel ist leider ausverkauft.</p>')
        . form('/merkzettel', '<p><button>Auf den Merkzettel</button></p>') . $slider);
}

function add_to_cart(): never
{
    $id = posted('artikel');
    cart_add($id, posted('ausfuehrung'), posted('menge')) ? go('/' . products()[$id]['slug'] . "/HL100$id?hinzugefuegt=1")
        : go('/warenkorb', 'Dieser Artikel ist so nicht verfügbar.');
}

function cart_page(): never
{
    if (posting()) {
        cart_update(posted('entfernen') ? [posted('entfernen') => 0] : $_POST['menge'] ?? []);
        go('/warenkorb', when(isset($_POST['gutschein']), 'Dieser Gutscheincode ist ungültig.'));
    }
    page('Warenkorb', !cart() ? '<p>Ihr Warenkorb ist leer.</p>' : form('/warenkorb', each_of(cart(), fn ($line) => "<p class='line-item'>{$line['name']}
        <input type='number' name='menge[{$line['id']}]' value='{$line['quantity']}' aria-label='Anzahl'> " . money($line['sum_minor']) . "
        <button>Aktualisieren</button> <button name='entfernen' value='{$line['id']}'>Entfernen</button></p>"))
        . form('/warenkorb', "<input name='gutschein' placeholder='Gutscheincode eingeben ...'> <button>Einlösen</button>")
        . summary() . "<a class='btn begin-checkout-btn' href='/kasse'>Zur Kasse</a>");
}

start_session('session-', '_csrf_token');
if (preg_match('~^/[\w-]+/HL100(\d)$~', path(), $number)) {
    product_page($number[1]);
}
match (path()) {
    '/', '/moebel', '/suche' => page('Möbel aus Massivholz', listing(matching(query('search')))),
    '/warenkorb/hinzufuegen' => add_to_cart(),
    '/warenkorb' => cart_page(),
    '/kasse' => cart() ? checkout_page() : go('/warenkorb'),
    '/kasse/fertig' => page('Vielen Dank für Ihre Bestellung!', ''),
    '/merkzettel' => page('Merkzettel', '<p>Der Merkzettel steht nur Stammkunden zur Verfügung.</p>'),
    '/newsletter' => go('/', invalid(['email' => EMAIL]) ? 'Die E-Mail-Adresse ist ungültig.' : 'Sie erhalten nun unseren Newsletter.'),
    '/info/agb', '/info/impressum', '/info/zahlung' => page('Informationen', '<p>Schreiben Sie uns an hilfe@example.com.</p>'),
    default => page('Seite nicht gefunden', '', 404),
};
