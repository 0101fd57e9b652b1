<?php
// Five panels on one page. Each is loaded once the one before it is saved.

const SECTIONS = ['options' => 'Checkout Options', 'address' => 'Billing Details', 'shipping_method' => 'Delivery Method',
    'payment_method' => 'Payment Method', 'confirm' => 'Confirm Order'];
const COUNTRIES = [81 => 'Germany', 222 => 'United Kingdom', 223 => 'United States'];
const COUNTRY_CODES = [81 => 'DE', 222 => 'GB', 223 => 'US'];
const ZONES = [81 => [1254 => 'Bayern', 1255 => 'Berlin'], 222 => [3553 => 'Greater London', 3606 => 'West Yorkshire'],
    223 => [3624 => 'California', 3655 => 'New York', 3669 => 'Texas']];
const LABELS = ['firstname' => 'First Name', 'lastname' => 'Last Name', 'email' => 'E-Mail', 'telephone' => 'Telephone', 'company' => 'Company',
    'address_1' => 'Address 1', 'address_2' => 'Address 2', 'city' => 'City', 'postcode' => 'Post Code', 'password' => 'Password'];
const PAYMENTS = ['bank_transfer' => 'Bank Transfer', 'cod' => 'Cash On Delivery'];
const SHIPPING_MINOR = 500;

function checkout_page(): never
{
    $step = 0;
    page('Checkout', "<div class='panel-group' id='accordion'>" . each_of(SECTIONS, function ($title, $name) use (&$step) {
        $step++;
        return "<div class='panel'><h4 class='panel-title'>Step $step: $title</h4><div class='panel-collapse' id='collapse-$name' hidden></div></div>";
    }) . "</div><script>loadSection('" . (isset($_SESSION['customer']) ? 'address' : 'options') . "')</script>");
}

function login_fields(string $box): string
{
    return "<h2>Returning Customer</h2><p><label for='input-email'>E-Mail</label> <input type='text' name='email' id='input-email'></p>
        <p><label for='input-password'>Password</label> <input type='password' name='password' id='input-password'></p>
        <input type='button' value='Login' id='button-login' onclick='act(\"account/login/save\", \"$box\")'>";
}

function save_button(string $section, string $text = 'Continue'): string
{
    return "<div class='buttons'><input type='button' value='$text' id='button-" . strtr($section, '_', '-') . "' class='btn btn-primary'
        onclick='act(\"checkout/$section/save\", \"#collapse-$section\")'></div>";
}

function registering(): bool { return !isset($_SESSION['customer']) && ($_SESSION['checkout']['options'] ?? '') === 'register'; }

function address_rules(): array
{
    return ['firstname' => NAME, 'lastname' => NAME, 'email' => EMAIL, 'telephone' => PHONE, 'address_1' => '/.{3}/', 'city' => NAME,
        'postcode' => postcode_rule(COUNTRY_CODES[posted('country_id')] ?? ''), 'country_id' => COUNTRIES, 'zone_id' => ZONES[posted('country_id')] ?? [],
    ] + (registering() ? ['password' => '/.{4}/'] : []);
}

function address_section(): string
{
    $labels = registering() ? LABELS : array_diff_key(LABELS, ['password' => 1]);
    return each_of($labels, fn ($label, $name) => "<div class='form-group" . when(isset(address_rules()[$name]), ' required') . "'>
            <label for='input-payment-$name'>$label</label>
            <input type='" . ($name === 'password' ? 'password' : 'text') . "' name='$name' placeholder='$label' id='input-payment-$name'></div>")
        . "<div class='form-group required'><label for='input-payment-country'>Country</label>
        <select name='country_id' id='input-payment-country' onchange='loadZones(this.value)'><option value=''>--- Please Select ---</option>" . options(COUNTRIES) . "</select></div>
        <div class='form-group required'><label for='input-payment-zone'>Region / State</label>
        <select name='zone_id' id='input-payment-zone'><option value=''>--- Please Select ---</option></select></div>" . save_button('address');
}

function section(string $name): string
{
    $comment = "<p><strong>Add Comments About Your Order</strong></p><textarea name='comment'></textarea>";
    return match ($name) {
        'options' => "<div class='row'><div><h2>New Customer</h2><p><label><input type='radio' name='account' value='register' checked> Register Account</label></p>
            <p><label><input type='radio' name='account' value='guest'> Guest Checkout</label></p>" . save_button($name) . "</div>
            <div id='login'>" . login_fields('#login') . '</div></div>',
        'address' => address_section(),
        'shipping_method' => "<label><input type='radio' name='shipping_method' value='flat.flat' checked> Flat Shipping Rate - " . money(SHIPPING_MINOR) . "</label>$comment" . save_button($name),
        'payment_method' => '<p>Please choose how you want to pay for this order.</p>' . each_of(PAYMENTS, fn ($label, $code) =>
            "<div class='radio'><label><input type='radio' name='payment_method' value='$code'" . when($code === 'bank_transfer', ' checked') . "> $label</label></div>")
            . "$comment<div>I have read and agree to the <a href='index.php?route=information/information&amp;information_id=5' class='agree'><b>Terms &amp; Conditions</b></a>
            <input type='checkbox' name='agree' value='1'></div>" . save_button($name),
        'confirm' => '<table><thead><tr><td>Product Name</td><td>Quantity</td><td>Total</td></tr></thead>'
            . each_of(cart(), fn ($line) => "<tr><td>{$line['name']}</td><td>{$line['quantity']}</td><td>" . money($line['sum_minor']) . '</td></tr>')
            . '<tfoot>' . each_of(['Sub-Total' => subtotal(), 'Flat Shipping Rate' => SHIPPING_MINOR, 'Total' => subtotal() + SHIPPING_MINOR],
                fn ($minor, $label) => "<tr><td colspan='2'><strong>$label:</strong></td><td>" . money($minor) . '</td></tr>')
            . '</tfoot></table>' . save_button($name, 'Confirm Order'),
    };
}

function save_address(): string
{
    if ($wrong = invalid(address_rules())) {
        $labels = LABELS + ['country_id' => 'Country', 'zone_id' => 'Region / State'];
        send_json(['error' => array_map(fn ($label) => "$label does not appear to be valid!", array_intersect_key($labels, array_flip($wrong)))]);
    }
    if (registering() && !register(posted('email'), posted('password'), [])) {
        send_json(['warning' => 'Warning: E-Mail Address is already registered!']);
    }
    return posted('email');
}

function save_section(string $name): never
{
    $saved = $_SESSION['checkout'] ?? [];
    if ($name === 'confirm') {
        note_order_attempt();
        if (!isset($saved['address'], $saved['shipping_method'], $saved['payment_method'])) {
            send_json(['redirect' => 'index.php?route=checkout/checkout']);
        }
        place_order($saved['address'], $saved['payment_method'], subtotal() + SHIPPING_MINOR);
        send_json(['redirect' => 'index.php?route=checkout/success']);
    }
    $_SESSION['checkout'][$name] = match ($name) {
        'options' => posted('account'),
        'address' => save_address(),
        'shipping_method' => posted($name) === 'flat.flat' ?: send_json(['warning' => 'Warning: Shipping method required!']),
        'payment_method' => invalid([$name => PAYMENTS, 'agree' => FILLED])
            ? send_json(['warning' => 'Warning: You must choose a method and agree to the Terms &amp; Conditions!']) : posted($name),
    };
    $names = array_keys(SECTIONS);
    send_json(['next' => $names[array_search($name, $names) + 1]]);
}

function checkout_request(string $route): void
{
    if ($route === 'checkout/checkout/country') {
        usleep(150_000); // Long enough for a hasty script to find the list still empty.
        send_json(['zone' => ZONES[query('country_id')] ?? []]);
    }
    if (preg_match('~^checkout/(\w+)(/save)?$~', $route, $parts) && isset(SECTIONS[$parts[1]])) {
        if (!isset($parts[2])) {
            send(section($parts[1]));
        }
        posting() && cart() ? save_section($parts[1]) : send_json(['redirect' => 'index.php?route=checkout/cart']);
    }
}
