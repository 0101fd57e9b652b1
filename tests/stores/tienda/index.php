<?php
// La Despensa del Sur: a home-made Spanish store. Its buttons are divs and spans, and its fields have only placeholders.

require __DIR__ . '/checkout.php';

function products(): array
{
    return [
        1 => product('Paleta de bellota', 14500, false),
        2 => product('Aceite de oliva virgen extra', 1495, variants: ['500 ml' => false, '1 litro' => true, '2 litros' => true]),
        3 => product('Queso manchego curado', 2280),
    ];
}

function money(int $minor): string { return decimal($minor, ',', '.') . ' €'; }
function submitter(string $text): string { return "<div class='btn' onclick='this.closest(\"form\").submit()'>$text</div>"; }
function jumper(string $text, string $address): string { return "<span class='btn' onclick='location.href = \"$address\"'>$text</span>"; }

function page(string $title, string $content, int $status = 200): never
{
    $cookies = when(!isset($_COOKIE['aviso']), "<div id='av' style='position: fixed; inset: auto 0 0; background: #eee; padding: 12px'>Esta web utiliza cookies propias.
        <span class='btn' onclick='document.cookie = \"aviso=1; path=/\"; this.parentNode.remove()'>Aceptar</span></div>");
    send(document('es', "$title - La Despensa del Sur", "<div id='cab' class='row'><a href='/'>La Despensa del Sur</a>
        <form action='/buscar.php'><input name='t' placeholder='Buscar...'></form><a href='/buscar.php'>Productos</a> <a href='/favoritos.php'>Favoritos</a>
        <div>" . jumper('Mi cesta (' . cart_count() . ') ' . money(subtotal()), '/cesta.php') . "</div></div>
        <div id='cuerpo'>" . message("<div class='alert'>%s</div>") . "<h1>$title</h1>$content</div><div id='pie' style='padding-bottom: 70px'><hr>"
        . form('/boletin.php', "<input name='b1' placeholder='Tu correo para el boletín'> " . submitter('Suscribirme'))
        . "<a href='/legal.php'>Aviso legal</a> <a href='/legal.php#pago'>Formas de pago</a><p>" . logos('Visa', 'Mastercard', 'Bizum') . "</p></div>$cookies"), $status);
}

function listing(array $products): string
{
    return "<div class='row'>" . each_of($products, fn ($product, $id) => "<div class='caja'><a href='/ficha.php?r=$id'><img src='/fotos/{$product['slug']}.jpg'><br>
        {$product['name']}</a><div>" . money($product['price_minor']) . '</div>' . when(!$product['in_stock'], '<b>Agotado</b>') . '</div>') . '</div>';
}

function product_page(string $id): never
{
    $product = products()[$id] ?? page('Producto no encontrado', '', 404);
    if (posting()) {
        cart_add($id, posted('o1'), posted('n')) ? go('/cesta.php') : go("/ficha.php?r=$id", 'Elige un formato disponible y una cantidad.');
    }
    page($product['name'], '<p>' . money($product['price_minor']) . ' IVA incluido</p>' . form("/ficha.php?r=$id",
        when($product['variants'], "<select name='o1'>" . variant_options($product, 'Elige un formato', '(agotado)') . '</select> ')
        . "<input name='n' value='1' size='2' placeholder='Cantidad'> " . ($product['in_stock'] ? submitter('Añadir a la cesta') : '<b>Agotado</b>')
        . ' ' . jumper('Añadir a favoritos', '/favoritos.php')));
}

function cart_page(): never
{
    if (posting()) {
        cart_update(posted('x') ? [posted('x') => 0] : $_POST['n'] ?? []);
        go('/cesta.php', when(isset($_POST['d1']), 'El cupón no es válido.'));
    }
    page('Tu cesta', !cart() ? '<p>Tu cesta está vacía.</p>' : each_of(cart(), fn ($line) => "<div class='row'><div>{$line['name']}</div>"
        . form('/cesta.php', "<input name='n[{$line['id']}]' value='{$line['quantity']}' size='2'> " . submitter('Actualizar')) . '<div>' . money($line['sum_minor']) . '</div>'
        . form('/cesta.php', "<input type='hidden' name='x' value='{$line['id']}'>" . submitter('Eliminar')) . '</div>')
        . form('/cesta.php', "<input name='d1' placeholder='Cupón de descuento'> " . submitter('Aplicar'))
        . '<p>Subtotal: ' . money(subtotal()) . '</p>' . jumper('Seguir comprando', '/') . ' ' . jumper('Tramitar pedido', '/paso1.php'));
}

start_session('PHPSESSID', 'k');
match (path()) {
    '/', '/buscar.php' => page('Nuestros productos', listing(matching(query('t')))),
    '/ficha.php' => product_page(query('r')),
    '/cesta.php' => cart_page(),
    '/paso1.php' => cart() ? address_page() : go('/cesta.php'),
    '/paso2.php' => cart() && isset($_SESSION['checkout']) ? payment_page() : go('/paso1.php'),
    '/gracias.php' => page('¡Gracias por tu pedido!', ''),
    '/favoritos.php' => page('Favoritos', '<p>Los favoritos estarán disponibles muy pronto.</p>'),
    '/boletin.php' => go('/', invalid(['b1' => EMAIL]) ? 'El correo no es válido.' : 'Te has suscrito al boletín.'),
    '/legal.php' => page('Aviso legal', '<p>Escríbenos a ayuda@example.com.</p>'),
    default => page('Página no encontrada', '', 404),
};
