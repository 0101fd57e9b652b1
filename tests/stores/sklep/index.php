<?php
// Pasieka pod Lipami: a Polish store. Ids, classes and addresses mean nothing; only autocomplete attributes do.

require __DIR__ . '/checkout.php';

function products(): array
{
    return [
        1 => product('Miód wrzosowy', 7900, false),
        2 => product('Miód lipowy', 4550, variants: ['400 g' => false, '900 g' => true, '1200 g' => true]),
        3 => product('Świeca z wosku', 2400),
    ];
}

function money(int $minor): string { return decimal($minor, ',', ' ') . ' zł'; }

function page(string $title, string $content, int $status = 200): never
{
    send(document('pl', $title, "<header class='row'><a href='/'>Pasieka pod Lipami</a>
        <form action='/k2'><input name='a0' placeholder='Czego szukasz?'> <button>Szukaj</button></form><a href='/k8'>Ulubione</a>
        <a id='e41' href='/k4'>Koszyk (" . cart_count() . ') ' . money(subtotal()) . '</a></header><main>'
        . message("<div class='alert' role='alert'>%s</div>") . "<h1>$title</h1>$content</main><footer><hr>"
        . form('/k9', "<input type='email' name='a9' placeholder='Twój adres' aria-label='Biuletyn'> <button>Zapisz się</button>")
        . "<a href='/k1'>Regulamin</a> <a href='/k1#e2'>Dostawa i płatności</a><p>" . logos('Blik', 'Visa', 'Przelewy24') . '</p></footer>'), $status);
}

function listing(array $products): string
{
    return "<div class='row'>" . each_of($products, fn ($product, $id) => "<div class='z7'><a href='/k3?w=$id'><img src='/f/$id.jpg' alt=''><h3>{$product['name']}</h3></a>"
        . money($product['price_minor']) . when(!$product['in_stock'], '<p>Brak w magazynie</p>') . '</div>') . '</div>';
}

function product_page(string $id): never
{
    $product = products()[$id] ?? page('Nie znaleziono towaru', '', 404);
    if (posting()) {
        go("/k3?w=$id", cart_add($id, posted('a1'), posted('a2')) ? 'Towar jest już w koszyku.' : 'Wybierz dostępną wielkość i ilość.');
    }
    page($product['name'], '<p>' . money($product['price_minor']) . '</p>' . form('/k8', "<p><button class='z3'>Dodaj do ulubionych</button></p>")
        . (!$product['in_stock'] ? '<p>Brak w magazynie</p>' : form("/k3?w=$id",
        when($product['variants'], "<label>Wielkość <select name='a1' required>" . variant_options($product, 'Wybierz', '(brak)') . '</select></label> ')
        . "<label>Ilość <input type='number' name='a2' value='1' min='1'></label> <button id='e17' class='z3'>Dodaj do koszyka</button>")));
}

function cart_page(): never
{
    if (posting()) {
        cart_update(posted('a4') ? [posted('a4') => 0] : $_POST['a3'] ?? []);
        go('/k4', when(isset($_POST['a5']), 'Ten kod jest nieprawidłowy.'));
    }
    page('Twój koszyk', !cart() ? '<p>Koszyk jest pusty.</p>' : form('/k4', each_of(cart(), fn ($line) => "<p>{$line['name']}
        <input type='number' name='a3[{$line['id']}]' value='{$line['quantity']}' aria-label='Ilość'> " . money($line['sum_minor']) . "
        <button class='z3'>Przelicz</button> <button class='z3' name='a4' value='{$line['id']}'>Usuń</button></p>"))
        . form('/k4', "<label>Kod rabatowy <input name='a5'></label> <button class='z3'>Zastosuj</button>")
        . '<p>Wartość towarów: ' . money(subtotal()) . "</p><a class='btn' href='/'>Wróć do sklepu</a> <a class='btn' id='e23' href='/k5'>Przejdź do kasy</a>");
}

start_session('s1', 'a8');
match (path()) {
    '/', '/k2' => page('Nasze wyroby', listing(matching(query('a0')))),
    '/k1' => page('Regulamin', '<p>Napisz do nas: pomoc@example.com.</p>'),
    '/k3' => product_page(query('w')),
    '/k4' => cart_page(),
    '/k5' => cart() ? address_page() : go('/k4'),
    '/k6' => cart() && isset($_SESSION['checkout']) ? payment_page() : go('/k5'),
    '/k7' => page('Dziękujemy za zamówienie', ''),
    '/k8' => page('Ulubione', '<p>Lista ulubionych jest dostępna dla stałych klientów.</p>'),
    '/k9' => go('/', invalid(['a9' => EMAIL]) ? 'Nieprawidłowy adres.' : 'Dziękujemy za zapis.'),
    default => page('Nie ma takiej strony', '', 404),
};
