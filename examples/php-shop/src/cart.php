<?php

declare(strict_types=1);

require_once __DIR__ . '/database.php';

const CURRENCY = 'EUR';
const CENTS = ['kettle' => 12900, 'teapot' => 4995, 'tea' => 820];
const TAX_PERCENT = 19;
const MOST_OF_ONE_PRODUCT = 99;

/** @return array<string, int> the quantity of each product */
function cart_lines(string $cart): array
{
    $rows = query('select * from cart_lines where cart = ? and quantity > 0 order by sku', $cart);
    return array_column($rows, 'quantity', 'sku');
}

function put_in_cart(string $cart, string $sku, string $quantity, bool $adding): bool
{
    if (!isset(CENTS[$sku]) || !ctype_digit($quantity)) {
        return false;
    }
    $wanted = (int) $quantity + ($adding ? cart_lines($cart)[$sku] ?? 0 : 0);
    if ($wanted > MOST_OF_ONE_PRODUCT) {
        return false;
    }
    query('replace into cart_lines values (?, ?, ?)', $cart, $sku, $wanted);
    return true;
}

function total_cents(array $lines): int
{
    $goods = 0;
    foreach ($lines as $sku => $quantity) {
        $goods += CENTS[$sku] * $quantity;
    }
    return $goods + intdiv($goods * TAX_PERCENT + 50, 100);
}

function written(int $cents): string
{
    return sprintf('%d.%02d', intdiv($cents, 100), $cents % 100);
}

function cents_of(string $written): int
{
    [$units, $fraction] = explode('.', "$written.");
    return (int) $units * 100 + (int) str_pad($fraction, 2, '0');
}
