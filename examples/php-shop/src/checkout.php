<?php

declare(strict_types=1);

require_once __DIR__ . '/cart.php';
require_once __DIR__ . '/paypal.php';

const BUYER_CAN_MEND = ['INSTRUMENT_DECLINED', 'PAYER_ACTION_REQUIRED', 'ORDER_NOT_APPROVED'];

function order_where(string $condition, string ...$values): ?array
{
    return query("select * from orders where $condition", ...$values)[0] ?? null;
}

/** Returns where the buyer goes next. An order never changes: another basket is another order. */
function begin_checkout(string $cart, string $email, array $lines): string
{
    $order = alone($cart, function () use ($cart, $email, $lines): array {
        $basket = [$cart, $email, json_encode($lines)];
        $open = "cart = ? and email = ? and lines = ? and status in ('new', 'capturing')";
        if (order_where($open, ...$basket) === null) {
            $insert = 'insert into orders (id, cents, cart, email, lines) values (?, ?, ?, ?, ?)';
            query($insert, bin2hex(random_bytes(12)), total_cents($lines), ...$basket);
        }
        return order_where($open, ...$basket);
    });
    if ($order['status'] === 'capturing') {
        return settle($order['id']);
    }
    return $order['approval_url'] ?? create_payment($order);
}

function create_payment(array $order): string
{
    $shop = getenv('BASE_URL');
    $payment = paypal('/v2/checkout/orders', json_encode([
        'intent' => 'CAPTURE',
        'purchase_units' => [['invoice_id' => $order['id'], 'amount' => amount_of($order)]],
        'payment_source' => ['paypal' => ['experience_context' => [
            'return_url' => "$shop/return",
            'cancel_url' => "$shop/",
        ]]],
    ]), "create-$order[id]");
    $update = 'update orders set paypal_id = ?, approval_url = ? where id = ?';
    query($update, $payment['id'], buyer_link($payment), $order['id']);
    return buyer_link($payment);
}

/**
 * Takes the money if it is still to be taken, and brings the order into line with PayPal.
 * The return, the webhook and the clean-up job all end here, in any order and any number of times.
 * Returns where the buyer goes next.
 */
function settle(string $id): string
{
    return alone($id, function () use ($id): string {
        $order = order_where('id = ?', $id);
        $path = "/v2/checkout/orders/$order[paypal_id]";
        $refused = false;
        if (in_array($order['status'], ['new', 'capturing'], true)) {
            set_status($order, 'capturing'); // Stored before the call, so a crash can be mended.
            try {
                book($order, paypal("$path/capture", '{}', "capture-$id"));
                return "/order?id=$id";
            } catch (Refused $refusal) {
                if (in_array($refusal->getMessage(), BUYER_CAN_MEND, true)) {
                    set_status($order, 'new');
                    return buyer_link($refusal->answer) ?? $order['approval_url'];
                }
                $refused = true;
            } catch (NoAnswer) {
                // The money may have been taken all the same, so PayPal is asked.
            }
        }
        $payment = paypal($path);
        if ($payment['status'] === 'COMPLETED') {
            book($order, $payment);
        } elseif ($refused) {
            set_status($order, 'failed');
        }
        return "/order?id=$id";
    });
}

/** A completed order says nothing of the money: the capture inside it does. */
function book(array $order, array $payment): void
{
    $payments = $payment['purchase_units'][0]['payments'];
    $capture = $payments['captures'][0];
    $status = match ($capture['status']) {
        'COMPLETED', 'PARTIALLY_REFUNDED' => 'paid',
        'PENDING' => 'pending',
        'DECLINED', 'FAILED' => 'failed',
        'REFUNDED' => 'refunded',
        default => 'review',
    };
    $taken = [$capture['amount']['currency_code'], $capture['amount']['value']];
    if ($status !== 'failed' && $taken !== array_values(amount_of($order))) {
        $status = 'review';
    }
    $refunded = 0;
    foreach ($payments['refunds'] ?? [] as $refund) {
        $refunded += $refund['status'] === 'COMPLETED' ? cents_of($refund['amount']['value']) : 0;
    }
    query('update orders set refunded_cents = ? where id = ?', $refunded, $order['id']);
    set_status($order, $status);

    $justBought = in_array($order['status'], ['new', 'capturing'], true) && $status !== 'failed';
    if ($justBought && json_encode(cart_lines($order['cart'])) === $order['lines']) {
        query('delete from cart_lines where cart = ?', $order['cart']);
    }
}

/** The goods go out when an order is first paid. */
function set_status(array $order, string $status): void
{
    query('update orders set status = ?, shipments = shipments + (? = \'paid\' and shipments = 0)
        where id = ?', $status, $status, $order['id']);
}

function amount_of(array $order): array
{
    return ['currency_code' => CURRENCY, 'value' => written($order['cents'])];
}
