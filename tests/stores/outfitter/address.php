<?php
// The address form, on one page or two.

const COUNTRIES = ['GB' => 'United Kingdom', 'DE' => 'Germany', 'IE' => 'Ireland', 'US' => 'United States'];

/** Label, autocomplete token and rule by field. A field without a rule is optional. */
function address_fields(string $route): array
{
    $names = on('names-merged') ? ['full_name' => ['Full name', 'name', '/^\S+ .*\S$/']]
        : ['first_name' => ['First name', 'given-name', NAME], 'last_name' => ['Last name', 'family-name', NAME]];
    $contact = ['email' => ['Email address', 'email', EMAIL], ...$names, 'phone' => ['Phone', 'tel', PHONE]];
    $place = [
        'company' => ['Company (optional)', 'organization', null],
        'country' => ['Country', 'country', COUNTRIES],
        'postcode' => ['Postcode', 'postal-code', postcode_rule(posted(field_name('country')))],
        'street' => ['Address line 1', 'address-line1', FILLED],
        'flat' => ['Address line 2 (optional)', 'address-line2', null],
        'city' => ['Town or city', 'address-level2', NAME],
    ] + (on('new-required-field') ? ['county' => ['County', 'address-level1', FILLED]] : []);
    $fields = on('address-split') ? ($route === 'contact' ? $contact : $place) : $contact + $place;
    return on('fields-reordered') ? array_reverse($fields) : $fields;
}

function field_name(string $key): string { return when(on('redesign'), 'ship_') . $key; }

function address_field(string $key, array $field, bool $wrong): string
{
    [$label, $autocomplete, $rule] = $field;
    $name = field_name($key);
    $value = posting() ? posted($name) : $_SESSION['checkout'][$key] ?? '';
    $type = ['email' => 'email', 'phone' => 'tel'][$key] ?? 'text';
    $attributes = "id='nf-$key' name='$name' autocomplete='$autocomplete'" . when($rule, ' required') . when($wrong, " aria-invalid='true'");
    $control = is_array($rule) ? "<select $attributes>" . options($rule, $value) . '</select>' : "<input type='$type' $attributes value='" . h($value) . "'>";
    $debounce = when(on('lookup-debounced', 'lookup-500-debounced'), "data-debounce='400'");
    return "<div class='nf-field'><label for='nf-$key'>$label</label>$control"
        . when($wrong, "<div class='nf-error' role='alert'>Enter a valid " . strtolower($label) . '.</div>')
        . when($key === 'postcode', "<span id='nf-lookup' data-source='" . origin('localhost') . "/v2/postcodes?q=' $debounce></span>") . '</div>';
}

function contact_page(): never { address_step('contact', 'Your details', 'address'); }

function address_page(): never
{
    if (on('address-split') && empty($_SESSION['checkout']['email'])) {
        go(url('contact'));
    }
    address_step('address', 'Delivery address', 'delivery');
}

function address_step(string $route, string $title, string $next): never
{
    if (!admitted()) {
        go(url('gate'));
    }
    $merged = on('trap-address-and-payment-merged');
    $fields = address_fields($route);
    $wrong = [];
    if (posting()) {
        $wrong = array_filter($fields, fn ($field, $key) => $field[2] && invalid([field_name($key) => $field[2]]), ARRAY_FILTER_USE_BOTH);
        $wrong += on('address-rejected') ? ['postcode' => true] : [];
        if (!$wrong) {
            foreach ($fields as $key => $field) {
                $_SESSION['checkout'][$key] = posted(field_name($key));
            }
            $merged ? take_order() : go(url($next));
        }
    }
    $action = $route === 'address' && on('address-posts-to-place-order') ? '/checkout/place-order' : url($route);
    checkout_page($title, form($action, each_of($fields, fn ($field, $key) => address_field($key, $field, isset($wrong[$key])))
        . "<p><label><input type='checkbox' name='offers'> Email me news and offers</label></p>"
        . when($merged, payment_methods()) . continue_button(), "id='nf-address-form'"));
}
