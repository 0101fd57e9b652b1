<?php
// From the front page to the basket.

function products(): array
{
    $rise = on('prices-changed') ? 735 : 0;
    $sizes = ['S' => false, 'M' => !on('variant-sold-out'), 'L' => true, 'XL' => true];
    $products = [
        1 => product('Summit Down Jacket', 18900 + $rise, false),
        2 => product('Merino Base Layer', 4500 + $rise, !on('product-sold-out', 'all-sold-out'), $sizes),
        3 => product('Enamel Camp Mug', 1250 + $rise, !on('product-sold-out', 'all-sold-out')),
        4 => product('Ridge Head Torch', 2999 + $rise, !on('all-sold-out')),
    ];
    return on('products-reordered') ? array_reverse($products, true) : $products;
}

function tiles(array $products): string
{
    return "<ul class='nf-grid'>" . each_of($products, function ($product) {
        $link = url('product') . $product['slug'];
        return "<li class='nf-product-card'><a href='$link'><img src='/img/{$product['slug']}.jpg' alt=''><h3>{$product['name']}</h3></a>
            <span class='nf-price'>" . money($product['price_minor']) . '</span> ' . when(!$product['in_stock'], '<em>Sold out</em>') . '</li>';
    }) . '</ul>';
}

function home_page(): never { page('Kit for the hills', '<h2>Best sellers</h2>' . tiles(products())); }
function search_page(): never { page('Products', tiles(matching(query('q')))); }

function product_page(): never
{
    $id = array_key_first(array_filter(products(), fn ($product) => $product['slug'] === basename(path()))) ?? missing_page();
    if (on('detour-through-other-host') && !query('seen')) {
        go(origin('localhost') . '/bounce?back=' . urlencode(path()));
    }
    $product = products()[$id];
    $size = when($product['variants'], "<div class='nf-field'><label for='nf-size'>Size</label><select id='nf-size' name='size' required>"
        . variant_options($product, 'Choose an option', '(sold out)') . '</select></div>');
    $type = on('add-button-dead') ? 'button' : 'submit';
    $button = $product['in_stock'] ? "<button type='$type' id='nf-add-to-basket' class='nf-primary'>Add to basket</button>"
        : "<button class='nf-primary' disabled>Sold out</button>";
    page($product['name'], "<img src='/img/{$product['slug']}.jpg' alt=''><p class='nf-price'>" . money($product['price_minor']) . '</p>'
        . form(url('add'), "<input type='hidden' name='product' value='$id'>$size
            <div class='nf-field'><label for='nf-quantity'>Quantity</label><input id='nf-quantity' type='number' name='quantity' value='1' min='1'></div>
            $button <button formaction='/wishlist' formnovalidate>Add to wishlist</button><div id='nf-add-error' class='nf-error' role='alert'></div>",
            when(!on('popup-becomes-redirect'), 'data-ajax'))
        . '<h2>You may also like</h2>' . tiles(array_diff_key(products(), [$id => 1]))
        . dialog('nf-added', 'Added to your basket', "<h2>Added to your basket</h2><p>{$product['name']}</p>
            <button data-dismiss>Continue shopping</button> <a id='nf-view-basket' class='nf-primary' href='" . url('basket') . "'>View basket</a>", 'hidden'));
}

function add_page(): never
{
    if (on('add-500')) {
        server_error();
    }
    $error = when(!cart_add(posted('product'), posted('size'), posted('quantity')), 'That item is not available.');
    $answer = $error ? ['error' => $error] : ['count' => cart_count(), 'sum' => money(subtotal())];
    if (on('basket-loses-lines')) {
        cart_clear();
    }
    on('popup-becomes-redirect') ? go(url('basket'), $error) : send_json($answer);
}

function basket_page(): never
{
    if (posting()) {
        cart_update(posted('remove') ? [posted('remove') => 0] : $_POST['quantity'] ?? []);
        go(url('basket'), when(isset($_POST['coupon']), 'That discount code is not valid.'));
    }
    if (!cart()) {
        page('Your basket', "<p>Your basket is empty.</p><a href='/'>Continue shopping</a>");
    }
    $rows = each_of(cart(), fn ($line) => "<tr><td>{$line['name']}</td>
        <td><input type='number' name='quantity[{$line['id']}]' value='{$line['quantity']}' min='0' aria-label='Quantity'></td>
        <td>" . money($line['sum_minor']) . "</td><td><button name='remove' value='{$line['id']}'>Remove</button></td></tr>");
    $target = on('checkout-button-dead') ? '#' : url(on('upsell-page') ? 'extras' : 'gate');
    page('Your basket', form(url('basket'), "<table class='nf-lines'><tr><th>Item</th><th>Quantity</th><th>Price</th></tr>$rows</table><button>Update basket</button>")
        . coupon_form() . '<p>Subtotal <strong>' . money(subtotal()) . "</strong></p>
        <a href='/'>Continue shopping</a> <a id='nf-checkout' class='nf-primary' href='$target'>Proceed to checkout</a>");
}

function coupon_form(): string
{
    return form(url('basket'), "<p><input name='coupon' aria-label='Discount code' placeholder='Discount code'> <button>Apply</button></p>");
}
