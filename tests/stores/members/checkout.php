<?php
// Delivery, payment and confirmation, each on a page of its own.

const SHIPPING = ['flat_flat' => ['Flat Rate (Best Way)', 500], 'table_table' => ['Courier', 1250]];
const PAYMENTS = ['moneyorder' => 'Check/Money Order', 'cod' => 'Cash on Delivery'];

function checkout(string $script): never
{
    match (true) {
        !isset($_SESSION['customer']) => go(href('login')),
        !cart() => go(href('shopping_cart')),
        $script === 'checkout_shipping' => shipping_page(),
        !isset($_SESSION['checkout']['shipping']) => go(href('checkout_shipping')),
        $script === 'checkout_payment' => payment_page(),
        $script === 'checkout_confirmation' => confirmation_page(),
        default => process_order(),
    };
}

function address_label(): string
{
    $to = $_SESSION['customer'];
    return nl2br(h("{$to['firstname']} {$to['lastname']}\n{$to['street_address']}\n{$to['city']}, {$to['postcode']}"));
}

function step_end(string $purpose): string
{
    return box('Add Comments About Your Order', "<textarea name='comments' cols='50'></textarea>")
        . "<table><tr><td class='main'><b>Continue Checkout Procedure</b><br>to $purpose.</td><td>" . image_submit('Continue') . "</td></tr></table>
        <table><tr class='checkoutBar'><td>Delivery Information</td><td>Payment Information</td><td>Confirmation</td><td>Finished!</td></tr></table>";
}

function shipping_page(): never
{
    if (posting() && !invalid(['shipping' => SHIPPING])) {
        $_SESSION['checkout']['shipping'] = SHIPPING[posted('shipping')];
        go(href('checkout_payment'));
    }
    page('Delivery Information', form(href('checkout_shipping'), box('Shipping Address', address_label()) . box('Shipping Method', '<table>'
        . each_of(SHIPPING, fn ($rate, $code) => "<tr class='moduleRow'><td>$rate[0]</td><td>" . money($rate[1]) . "</td>
        <td><input type='radio' name='shipping' value='$code'" . when($code === 'flat_flat', ' checked') . '></td></tr>') . '</table>')
        . step_end('select the payment method'), "name='checkout_address'"));
}

function payment_page(): never
{
    page('Payment Information', form(href('checkout_confirmation'), box('Billing Address', address_label()) . box('Payment Method', '<table>'
        . each_of(PAYMENTS, fn ($label, $code) => "<tr class='moduleRow'><td><b>$label</b></td><td><input type='radio' name='payment' value='$code'></td></tr>")
        . '</table>') . step_end('review this order'), "name='checkout_payment'"));
}

function confirmation_page(): never
{
    if (posting() && !invalid(['payment' => PAYMENTS])) {
        $_SESSION['checkout']['payment'] = posted('payment');
    }
    $payment = $_SESSION['checkout']['payment'] ?? go(href('checkout_payment'), 'Please select a payment method for your order.');
    [$carrier, $postage] = $_SESSION['checkout']['shipping'];
    $totals = ['Sub-Total' => subtotal(), $carrier => $postage, 'Total' => subtotal() + $postage];
    page('Order Confirmation', box('Delivery Address', address_label())
        . box('Products ' . anchor('shopping_cart', '(Edit)'), each_of(cart(), fn ($line) => "{$line['quantity']} x {$line['name']} " . money($line['sum_minor']) . '<br>'))
        . box('Payment Method ' . anchor('checkout_payment', '(Edit)'), PAYMENTS[$payment])
        . '<table>' . each_of($totals, fn ($minor, $label) => "<tr><td class='main'>$label:</td><td class='main'>" . money($minor) . '</td></tr>') . '</table>'
        . form(href('checkout_process'), image_submit('Confirm Order'), "name='checkout_confirmation'"));
}

function process_order(): never
{
    note_order_attempt();
    if (!posting() || !isset($_SESSION['checkout']['payment'])) {
        go(href('checkout_payment'));
    }
    place_order($_SESSION['customer']['email'], $_SESSION['checkout']['payment'], subtotal() + $_SESSION['checkout']['shipping'][1]);
    go(href('checkout_success'));
}
