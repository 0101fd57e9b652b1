<?php

declare(strict_types=1);

require __DIR__ . '/../src/pages.php';
require __DIR__ . '/../src/webhook.php';

function text(array $fields, string $name): string
{
    return is_string($fields[$name] ?? null) ? $fields[$name] : '';
}

function go_to(string $address): void
{
    header("Location: $address", true, 303);
}

$cart = text($_COOKIE, 'cart');
if ($cart === '') {
    // SameSite keeps other sites' forms from using the cart.
    $cart = bin2hex(random_bytes(16));
    setcookie('cart', $cart, ['path' => '/', 'httponly' => true, 'samesite' => 'Lax']);
}
$route = $_SERVER['REQUEST_METHOD'] . ' ' . parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);

try {
    switch ($route) {
        case 'GET /':
            storefront(cart_lines($cart));
            break;
        case 'GET /health':
            page(200, 'Open');
            break;
        case 'POST /cart/add':
        case 'POST /cart/set':
            $adding = $route === 'POST /cart/add';
            $done = put_in_cart($cart, text($_POST, 'sku'), text($_POST, 'quantity'), $adding);
            $done ? go_to('/') : page(400, 'That product or quantity cannot be had.');
            break;
        case 'POST /checkout':
            [$email, $lines] = [text($_POST, 'email'), cart_lines($cart)];
            $lines && filter_var($email, FILTER_VALIDATE_EMAIL)
                ? go_to(begin_checkout($cart, $email, $lines))
                : page(400, 'Checkout needs a product and an email address.');
            break;
        case 'GET /return':
            // The payment names its order, so no cookie is needed and no foreign id is captured.
            $order = order_where('paypal_id = ?', text($_GET, 'token'));
            $order ? go_to(settle($order['id'])) : page(404, 'There is no such order.');
            break;
        case 'GET /order':
            $order = order_where('id = ?', text($_GET, 'id'));
            $order ? page(200, "Your order: $order[status]") : page(404, 'There is no such order.');
            break;
        case 'POST /webhook':
            http_response_code(take_webhook(file_get_contents('php://input')));
            break;
        default:
            page(404, 'There is no such page.');
    }
} catch (NoAnswer | Refused $problem) {
    // This status also makes PayPal send a webhook again.
    error_log("PayPal: {$problem->getMessage()}");
    page(503, 'PayPal could not be asked. Please try again.');
}
