<?php

declare(strict_types=1);

require_once __DIR__ . '/cart.php';

function page(int $status, string $text, string $html = '<a href="/">Back to the shop</a>'): void
{
    http_response_code($status);
    echo '<!doctype html><title>Tea shop</title><h1>', htmlspecialchars($text), "</h1>$html";
}

function storefront(array $lines): void
{
    $html = '';
    foreach (CENTS as $sku => $cents) {
        [$price, $quantity] = [written($cents), $lines[$sku] ?? 0];
        $html .= <<<HTML
            <form method="post" action="/cart/set"><input type="hidden" name="sku" value="$sku">
            <label>$sku, €$price <input type="number" name="quantity" value="$quantity"></label>
            <button>Update</button></form>
            HTML;
    }
    $total = written(total_cents($lines));
    page(200, 'Tea shop', <<<HTML
        $html<form method="post" action="/checkout">
        <label>Email <input type="email" name="email" required></label>
        <button>Pay €$total with tax</button></form>
        HTML);
}
