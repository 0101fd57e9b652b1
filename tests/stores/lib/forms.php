<?php
// Form markup and validation.

const FILLED = '/\S/';
const NAME = '/^[^\d<>@]{2,64}$/u';
const EMAIL = '/^[^@\s]+@[^@\s]+\.[a-z]{2,}$/i';
const PHONE = '/^\+?[\d ()-]{7,20}$/';
const FIVE_DIGITS = '/^\d{5}$/';

function form(string $action, string $inside, string $attributes = ''): string
{
    return "<form method='post' action='" . h($action) . "' $attributes>" . TOKEN_FIELD . "$inside</form>";
}

function options(array $labels, string $chosen = ''): string
{
    return each_of($labels, fn ($label, $value) => "<option value='$value'" . when("$value" === $chosen, ' selected') . ">$label</option>");
}

function variant_options(array $product, string $prompt, string $sold_out): string
{
    return "<option value=''>$prompt</option>" . each_of($product['variants'], fn ($in_stock, $name) => $in_stock
        ? "<option value='$name'>$name</option>" : "<option value='$name' disabled>$name $sold_out</option>");
}

/** The posted fields that break their rule, which is a pattern or an array with the allowed keys. */
function invalid(array $rules): array
{
    $broken = fn ($rule, $name) => is_array($rule) ? !isset($rule[posted($name)]) : !preg_match($rule, posted($name));
    return array_keys(array_filter($rules, $broken, ARRAY_FILTER_USE_BOTH));
}

function posted_values(array $rules): array
{
    return array_combine(array_keys($rules), array_map(posted(...), array_keys($rules)));
}

function postcode_rule(string $country): string
{
    return match ($country) {
        'GB' => '/^[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}$/i',
        'US' => '/^\d{5}(-\d{4})?$/',
        'DE', 'FR', 'ES' => FIVE_DIGITS,
        default => '/^[\w -]{3,10}$/',
    };
}
