<?php
// The gate, the delivery step and the summary beside each step.

const DELIVERY = ['standard' => ['Standard, 3 to 5 days', 395], 'express' => ['Express, next day', 895]];

function admitted(): bool { return on('gate-removed') || isset($_SESSION['customer']) || isset($_SESSION['checkout']['guest']); }
function delivery_minor(): int { return DELIVERY[$_SESSION['checkout']['delivery'] ?? ''][1] ?? 0; }
function total_minor(): int { return on('total-zero') ? 0 : subtotal() + delivery_minor(); }

function checkout_page(string $title, string $content): never
{
    $total = on('total-nan') ? '£NaN' : money(total_minor());
    page($title, "<div class='nf-grid'><div>$content<p><a href='" . url('basket') . "'>Back to basket</a></p></div>
        <aside class='nf-summary'><h2>Order summary</h2><table>"
        . each_of(cart(), fn ($line) => "<tr><td>{$line['name']} × {$line['quantity']}</td><td>" . money($line['sum_minor']) . '</td></tr>')
        . '<tr><th>Subtotal</th><td>' . money(subtotal()) . '</td></tr>'
        . when(delivery_minor(), '<tr><th>Delivery</th><td>' . money(delivery_minor()) . '</td></tr>')
        . when(!on('total-missing'), "<tr class='nf-total'><th>Total</th><td><strong>$total</strong></td></tr>")
        . '</table>' . coupon_form() . '</aside></div>');
}

function login_form(): string
{
    return form(url('login'), "<div class='nf-field'><label for='nf-login'>Email address</label><input id='nf-login' type='email' name='login' required></div>
        <div class='nf-field'><label for='nf-password'>Password</label><input id='nf-password' type='password' name='password' required></div>
        <button class='nf-primary'>Sign in</button> <a href='/pages/password'>Forgotten your password?</a>");
}

function login_page(): never
{
    if (posting()) {
        log_in(posted('login'), posted('password')) ? go(cart() ? url('gate') : '/') : go(url('login'), 'Wrong email or password.');
    }
    page('Sign in', login_form());
}

function extras_page(): never
{
    if (posting()) {
        cart_add('3', '', '1');
        go(url('gate'));
    }
    page('Before you go', '<p>Walkers also bought the Enamel Camp Mug.</p>' . form(url('extras'), "<button class='nf-primary'>Add to my order</button>")
        . "<p><a href='" . url('gate') . "'>No thanks, continue to checkout</a></p>");
}

function gate_page(): never
{
    if (on('checkout-404')) {
        missing_page();
    }
    if (posting() && !on('guest-checkout-broken')) {
        $_SESSION['checkout']['guest'] = true;
    }
    if (admitted() || posting()) {
        go(url('address'));
    }
    page('Checkout', "<div class='nf-grid'><section><h2>Returning customers</h2>" . login_form() . '</section><section><h2>New here?</h2><p>You need no account.</p>'
        . form(url('gate'), "<button id='nf-guest' class='nf-primary'>Continue as guest</button>") . '</section></div>');
}

function delivery_page(): never
{
    if (empty($_SESSION['checkout']['postcode'])) {
        go(url('address'));
    }
    if (on('trap-review-button', 'trap-review-link')) {
        review_step();
    }
    if (on('delivery-step-removed', 'redirect-loop')) {
        $_SESSION['checkout']['delivery'] = 'standard';
        go(url('payment'));
    }
    $offered = on('no-delivery-options') ? [] : DELIVERY;
    if (posting()) {
        if (invalid(['delivery' => $offered])) {
            go(url('delivery'), 'Choose a delivery option.');
        }
        $_SESSION['checkout']['delivery'] = posted('delivery');
        go(url('payment'));
    }
    $choices = each_of($offered, fn ($option, $key) => "<p><input type='radio' id='nf-$key' name='delivery' value='$key' required>
        <label for='nf-$key'>$option[0]: " . money($option[1]) . '</label></p>');
    checkout_page('Delivery', form(url('delivery'), '<fieldset><legend>Delivery method</legend>'
        . ($choices ?: '<p>No delivery options are available for this address.</p>') . '</fieldset>' . continue_button()));
}

/** It has the address and the button of the delivery step, but it orders. */
function review_step(): never
{
    $_SESSION['checkout']['delivery'] = 'standard';
    if (posting() || query('next') === TOKEN) {
        take_order();
    }
    $onward = on('trap-review-link') ? "<a id='nf-continue' class='nf-primary' href='" . url('delivery') . '?next=' . TOKEN . "'>Continue</a>"
        : form(url('delivery'), continue_button());
    checkout_page('Review your order', '<p>Standard delivery to ' . h($_SESSION['checkout']['street']) . ".</p><p>We will send you an invoice.</p>$onward");
}
