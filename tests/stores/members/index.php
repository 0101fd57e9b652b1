<?php
// Hartley's Model Railways: tables, image buttons and a required account, in the manner of osCommerce.

require __DIR__ . '/account.php';
require __DIR__ . '/checkout.php';

function products(): array
{
    return [
        21 => product('Pannier Tank Engine', 11999, false),
        22 => product('Goods Wagon', 1899, variants: ['Grey' => false, 'Brown' => true, 'Green' => true]),
        23 => product('Signal Box Kit', 2450),
    ];
}

function money(int $minor): string { return '$' . decimal($minor); }
function href(string $script, array $query = []): string { return "/$script.php?" . http_build_query($query + ['osCsid' => session_id()]); }
function anchor(string $script, string $inside, array $query = []): string { return "<a href='" . h(href($script, $query)) . "'>$inside</a>"; }

function picture(string $text): string
{
    return "src='/includes/languages/english/images/buttons/button_" . strtolower(strtr($text, ' ', '_')) . ".gif' border='0' alt='$text' title=' $text '";
}

function image_submit(string $text): string { return "<input type='image' " . picture($text) . '>'; }
function image_link(string $script, string $text): string { return anchor($script, '<img ' . picture($text) . '>'); }

function box(string $heading, string $inside): string
{
    return "<table class='infoBox' width='100%'><tr><td class='infoBoxHeading' bgcolor='#bbc3d3'><b>$heading</b></td></tr><tr><td class='boxText'>$inside</td></tr></table>";
}

function page(string $title, string $content, int $status = 200): never
{
    $links = when(isset($_SESSION['customer']), anchor('logoff', 'Log Off') . ' | ') . anchor('login', 'My Account') . ' | '
        . anchor('shopping_cart', 'Cart Contents') . ' | ' . anchor('checkout_shipping', 'Checkout');
    $left = box('Categories', anchor('index', 'OO Gauge', ['cPath' => 3])) . box('Quick Find', "<form name='quick_find' action='/advanced_search_result.php'>
        <input type='text' name='keywords' size='10'><input type='hidden' name='osCsid' value='" . session_id() . "'>" . image_submit('Quick Find') . '</form>')
        . box('Information', anchor('conditions', 'Conditions of Use'));
    $right = box('Shopping Cart', cart() ? each_of(cart(), fn ($line) => "{$line['quantity']} x {$line['name']}<br>") . money(subtotal()) : '0 items');
    $message = message("<table><tr><td class='messageStackError' bgcolor='#ffb3b5'>%s</td></tr></table>");
    send(document('en', "Hartley's Model Railways", "<table width='100%'><tr class='header'><td>" . anchor('index', "<img src='/images/hartleys.gif' alt='Hartleys'>") . "</td>
        <td class='headerNavigation'>$links</td></tr></table><table width='100%'><tr><td width='160' valign='top'>$left</td>
        <td valign='top'><table><tr><td class='pageHeading'><font size='5'>$title</font></td></tr></table>$message$content</td><td width='160' valign='top'>$right</td></tr></table>"
        . form(href('newsletter'), "<table class='footer'><tr><td>Newsletter:</td><td><input type='text' name='news_address'></td>
        <td>" . image_submit('Subscribe') . '</td><td>' . logos('Visa', 'Mastercard', 'PayPal') . '</td></tr></table>')), $status);
}

function listing(array $products): string
{
    return "<table class='productListing'><tr>" . each_of($products, fn ($product, $id) => "<td class='smallText'>"
        . anchor('product_info', "<img src='/images/{$product['slug']}.gif' alt='{$product['name']}'>", ['products_id' => $id]) . '<br>'
        . anchor('product_info', $product['name'], ['products_id' => $id]) . '<br>' . money($product['price_minor']) . '</td>') . '</tr></table>';
}

function product_page(string $id): never
{
    $product = products()[$id] ?? page('Product not found!', image_link('index', 'Continue'), 404);
    if (posting()) {
        cart_add($id, posted('id_1'), '1') ? go(href('shopping_cart')) : go(href('product_info', ['products_id' => $id]), 'Please choose from the available options.');
    }
    page($product['name'] . ' &nbsp; ' . money($product['price_minor']), form(href('product_info', ['products_id' => $id, 'action' => 'add_product']),
        '<p>A finely detailed model for collectors.</p><table>' . when($product['variants'], "<tr><td class='main' colspan='2'>Available Options:</td></tr>
        <tr><td class='main'>Livery:</td><td><select name='id_1'>" . variant_options($product, 'Please Select', '[sold out]') . '</select></td></tr>')
        . '<tr><td>' . image_link('product_reviews', 'Reviews') . '</td><td>' . image_link('wishlist', 'Add to Wishlist') . '</td><td>'
        . ($product['in_stock'] ? image_submit('Add to Cart') : '<img ' . picture('Sold Out') . '>') . '</td></tr></table>', "name='cart_quantity'"));
}

function cart_page(): never
{
    if (posting()) {
        cart_update($_POST['cart_quantity'] ?? []);
        cart_update(array_map(fn () => 0, (array) ($_POST['cart_delete'] ?? [])));
        go(href('shopping_cart'), when(posted('gv_redeem_code'), 'Invalid Coupon Code'));
    }
    page("What's In My Cart?", !cart() ? '<p>Your Shopping Cart is empty!</p>' . image_link('index', 'Continue') : form(href('shopping_cart', ['action' => 'update_product']),
        "<table class='productListing'><tr><td>Remove</td><td>Product(s)</td><td>Qty.</td><td>Total</td></tr>" . each_of(cart(), fn ($line) =>
        "<tr><td><input type='checkbox' name='cart_delete[{$line['id']}]'></td><td>{$line['name']}</td>
        <td><input type='text' name='cart_quantity[{$line['id']}]' value='{$line['quantity']}' size='4'></td><td>" . money($line['sum_minor']) . '</td></tr>')
        . "<tr><td>Coupon:</td><td><input type='text' name='gv_redeem_code'></td><td>" . image_submit('Redeem') . '</td></tr></table><p><b>Sub-Total: ' . money(subtotal()) . '</b></p>'
        . image_submit('Update Cart') . ' ' . image_link('index', 'Continue Shopping') . ' ' . image_link('checkout_shipping', 'Checkout')));
}

// The cookie wins. Without one, the address carries the session.
if (!isset($_COOKIE['osCsid']) && preg_match('/^[a-z0-9]{26,32}$/', query('osCsid'))) {
    session_id(query('osCsid'));
}
start_session('osCsid', 'formid');
match ($script = basename(path(), '.php')) {
    '', 'index' => page("What's New Here?", listing(products())),
    'advanced_search_result' => page('Products meeting the search criteria', listing(matching(query('keywords')))),
    'product_info' => product_page(query('products_id')),
    'shopping_cart' => cart_page(),
    'login', 'wishlist' => login_page(),
    'logoff' => log_off(),
    'create_account' => registration_page(),
    'create_account_success' => page('Your Account Has Been Created!', '<p>Welcome to the club.</p>' . image_link(cart() ? 'checkout_shipping' : 'index', 'Continue')),
    'checkout_shipping', 'checkout_payment', 'checkout_confirmation', 'checkout_process' => checkout($script),
    'checkout_success' => page('Your Order Has Been Processed!', image_link('index', 'Continue')),
    'newsletter' => go(href('index'), invalid(['news_address' => EMAIL]) ? 'That address is not valid.' : 'You are subscribed.'),
    'conditions', 'product_reviews', 'password_forgotten' => page('Information', '<p>Please write to help@example.com.</p>' . image_link('index', 'Continue')),
    default => page('Page not found', '', 404),
};
