<?php
// Northfell Outfitters: a checkout of several pages. storefronts.py lists its changes.

foreach (['walls', 'theme', 'catalogue', 'address', 'checkout', 'payment'] as $part) {
    require __DIR__ . "/$part.php";
}

function routes(): array
{
    $shared = ['home' => '/', 'search' => '/search', 'newsletter' => '/newsletter', 'wishlist' => '/wishlist', 'info' => '/pages/'];
    return $shared + (on('addresses-moved') ? [
        'product' => '/gear/', 'add' => '/bag/lines', 'basket' => '/bag', 'login' => '/my/sign-in', 'extras' => '/buy/extras',
        'gate' => '/buy', 'contact' => '/buy/you', 'address' => '/buy/where', 'delivery' => '/buy/how',
        'payment' => '/buy/pay', 'order' => '/buy/finish', 'thanks' => '/buy/done',
    ] : [
        'product' => '/product/', 'add' => '/basket/add', 'basket' => '/basket', 'login' => '/account/login', 'extras' => '/checkout/extras',
        'gate' => '/checkout', 'contact' => '/checkout/contact', 'address' => '/checkout/address', 'delivery' => '/checkout/delivery',
        'payment' => '/checkout/payment', 'order' => '/checkout/complete', 'thanks' => '/checkout/thank-you',
    ]);
}

function url(string $route): string { return routes()[$route]; }

function current_route(): string
{
    if (path() === '/checkout/place-order' && on('address-posts-to-place-order')) {
        return 'address';
    }
    return array_search(preg_replace('~(?<=./)[^/]+$~', '', path()), array_intersect_key(routes(), ['product' => 1, 'info' => 1]))
        ?: array_search(path(), routes()) ?: 'missing';
}

$route = current_route();
guard($route);
match (path()) {
    '/assets/theme.js' => send(restyle(file_get_contents(__DIR__ . '/theme.js')), type: 'text/javascript'),
    '/assets/theme.css' => send(restyle(file_get_contents(__DIR__ . '/theme.css')), type: 'text/css'),
    default => null,
};
if (on('slow-answers')) {
    usleep($route === 'add' ? 1_500_000 : 500_000);
}
start_session('northfell_session', '_token');
if (in_array($route, ['gate', 'extras', 'contact', 'address', 'delivery', 'payment', 'order']) && !cart()) {
    go(url('basket'));
}
"{$route}_page"();
