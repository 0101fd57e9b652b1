<?php
// Gadget Barn: routes in the query string, onclick buttons and no form elements, in the manner of OpenCart.

require __DIR__ . '/checkout.php';

function products(): array
{
    return [
        40 => product('Studio Monitor 27', 32000, false),
        42 => product('Pocket Speaker', 5900, variants: ['Red' => false, 'Blue' => true, 'Black' => true]),
        43 => product('USB Desk Lamp', 2450),
    ];
}

function money(int $minor): string { return '$' . decimal($minor); }
function cart_label(): string { return cart_count() . ' item(s) - ' . money(subtotal()); }

function page(string $title, string $content, int $status = 200): never
{
    [$label, $token] = [cart_label(), TOKEN];
    send(document('en', $title, "<nav id='top'><a href='index.php?route=account/login'>My Account</a>
        <a href='index.php?route=account/wishlist' id='wishlist-total'>Wish List (0)</a>
        <a href='index.php?route=checkout/cart' title='Shopping Cart'>Shopping Cart</a> <a href='index.php?route=checkout/checkout' title='Checkout'>Checkout</a></nav>
        <header class='row'><div id='logo'><h2><a href='index.php?route=common/home'>Gadget Barn</a></h2></div>
        <div id='search'><input type='text' name='search' placeholder='Search'><button type='button' onclick='search()'>⌕</button></div>
        <div id='cart'><button type='button' onclick='this.nextSibling.toggleAttribute(\"hidden\")'><span id='cart-total'>$label</span></button><p hidden>
        <a href='index.php?route=checkout/cart'>View Cart</a> <a href='index.php?route=checkout/checkout'>Checkout</a></p></div></header>
        <nav id='menu'><a href='index.php?route=product/category&amp;path=20'>Desk &amp; Audio</a></nav>
        <div id='notice'></div><div id='content'><h1>$title</h1>$content</div>
        <footer><hr><a href='index.php?route=information/information&amp;information_id=5'>Terms &amp; Conditions</a>
        <a href='index.php?route=account/order'>Order History</a><p id='newsletter'><input type='text' name='newsletter_email' placeholder='E-Mail Address'>
        <input type='button' value='Subscribe' onclick='act(\"extension/newsletter\", \"#newsletter\")'></p>" . logos('Visa', 'Mastercard', 'PayPal') . '</footer>',
        "<script>const csrf = '$token';</script><script src='catalog/view/javascript/common.js'></script>"), $status);
}

function thumbs(array $products): string
{
    return "<div class='row'>" . each_of($products, function ($product, $id) {
        $link = "index.php?route=product/product&amp;product_id=$id";
        return "<div class='product-thumb'><a href='$link'><img src='image/{$product['slug']}.jpg' alt='{$product['name']}'></a>
            <h4><a href='$link'>{$product['name']}</a></h4><p class='price'>" . money($product['price_minor']) . "</p>
            <button type='button' onclick='cart.add($id)'>Add to Cart</button> <button type='button' title='Add to Wish List' onclick='wishlist.add($id)'>♥</button></div>";
    }) . '</div>';
}

function product_page(string $id): never
{
    $product = products()[$id] ?? page('Product not found!', '', 404);
    page($product['name'], '<ul><li>Product Code: GB-' . $id . '</li><li>Availability: ' . ($product['in_stock'] ? 'In Stock' : 'Out Of Stock') . '</li></ul>
        <h2>' . money($product['price_minor']) . "</h2><div id='product'>"
        . when($product['variants'], "<h3>Available Options</h3><div class='form-group required'><label for='input-option226'>Colour</label>
            <select name='option226' id='input-option226'>" . variant_options($product, '--- Please Select ---', '(Out Of Stock)') . '</select></div>')
        . "<label for='input-quantity'>Qty</label> <input type='text' name='quantity' value='1' size='2' id='input-quantity'>
        <input type='hidden' name='product_id' value='$id'>
        <input type='button' value='Add to Cart' id='button-cart' onclick='act(\"checkout/cart/add\", \"#product\")'></div>
        <p><a onclick='wishlist.add($id)'>Add to Wish List</a></p>");
}

function add_to_cart(): never
{
    $product = products()[posted('product_id')] ?? send_json(['warning' => 'Product not found!']);
    if ($product['variants'] && !posted('option226')) {
        send_json(isset($_POST['option226']) ? ['error' => ['option226' => 'Colour required!']]
            : ['redirect' => 'index.php?route=product/product&product_id=' . posted('product_id')]);
    }
    send_json(cart_add(posted('product_id'), posted('option226'), posted('quantity'))
        ? ['total' => cart_label(), 'success' => "Success: You have added {$product['name']} to your <a href='index.php?route=checkout/cart'>shopping cart</a>!"]
        : ['warning' => 'Warning: This product is not available in the desired quantity or not in stock!']);
}

function cart_page(): never
{
    $home = "<a class='btn' href='index.php?route=common/home'>";
    if (!cart()) {
        page('Shopping Cart', "<p>Your shopping cart is empty!</p>{$home}Continue</a>");
    }
    page('Shopping Cart', "<table id='lines'><tr><td>Product Name</td><td>Quantity</td><td>Total</td></tr>" . each_of(cart(), fn ($line) =>
        "<tr><td>{$line['name']}</td><td><input type='text' name='quantity[{$line['id']}]' value='{$line['quantity']}' size='1'>
        <button type='button' title='Update' onclick='act(\"checkout/cart/edit\", \"#lines\")'>↻</button>
        <button type='button' title='Remove' onclick='cart.remove({$line['id']})'>✕</button></td><td>" . money($line['sum_minor']) . '</td></tr>')
        . "</table><p id='coupon'><label for='input-coupon'>Enter your coupon here</label> <input type='text' name='coupon' id='input-coupon'>
        <input type='button' value='Apply Coupon' id='button-coupon' onclick='act(\"extension/total/coupon\", \"#coupon\")'></p>
        <table><tr><td><strong>Total:</strong></td><td>" . money(subtotal()) . "</td></tr></table>
        <div class='buttons'>{$home}Continue Shopping</a> <a class='btn btn-primary' href='index.php?route=checkout/checkout'>Checkout</a></div>");
}

if (path() === '/catalog/view/javascript/common.js') {
    send(file_get_contents(__DIR__ . '/common.js'), type: 'text/javascript');
}
start_session('OCSESSID', 'csrf');
switch (in_array(path(), ['/', '/index.php']) ? query('route') : 'error/not_found') {
    case '':
    case 'common/home':
        page('Featured', thumbs(products()));
    case 'product/category':
    case 'product/search':
        page('Products', thumbs(matching(query('search'))));
    case 'product/product':
        product_page(query('product_id'));
    case 'checkout/cart/add':
        add_to_cart();
    case 'checkout/cart/edit':
        cart_update($_POST['quantity'] ?? []);
        send_json(['redirect' => 'index.php?route=checkout/cart']);
    case 'checkout/cart':
        cart_page();
    case 'checkout/checkout':
        cart() ? checkout_page() : go('index.php?route=checkout/cart');
    case 'checkout/success':
        page('Your order has been placed!', '<p>Thanks for shopping with us.</p>');
    case 'account/login':
    case 'account/order':
    case 'account/wishlist':
        page('Account Login', "<div id='login'>" . login_fields('#login') . '</div>');
    case 'account/login/save':
        send_json(log_in(posted('email'), posted('password')) ? ['redirect' => 'index.php?route=checkout/checkout']
            : ['warning' => 'Warning: No match for E-Mail Address and/or Password.']);
    case 'account/wishlist/add':
        send_json(['warning' => 'You must log in to keep a wish list!']);
    case 'extension/total/coupon':
        send_json(['warning' => 'Warning: Coupon is invalid or expired!']);
    case 'extension/newsletter':
        send_json(invalid(['newsletter_email' => EMAIL]) ? ['warning' => 'E-Mail Address is not valid!'] : ['success' => 'You are subscribed.']);
    case 'information/information':
        page('Terms &amp; Conditions', '<p>Goods may be returned within 30 days.</p>');
}
checkout_request(query('route'));
page('The page you requested cannot be found!', '', 404);
