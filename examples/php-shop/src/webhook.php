<?php

declare(strict_types=1);

require_once __DIR__ . '/checkout.php';

/**
 * Returns the status to answer with. An event only says which order to look at: events come late,
 * twice and out of order, so the order's state is read from PayPal.
 */
function take_webhook(string $body): int
{
    $event = json_decode($body, true);
    try {
        if (!is_array($event) || !is_from_paypal($body)) {
            return 400;
        }
    } catch (Refused) {
        return 400;
    }
    $resource = $event['resource'];
    $payment = $resource['supplementary_data']['related_ids']['order_id'] ?? $resource['id'] ?? '';
    $order = order_where('paypal_id = ? or id = ?', $payment, $resource['invoice_id'] ?? '');
    if (isset($order['paypal_id'])) {
        settle($order['id']);
    }
    return 200;
}
