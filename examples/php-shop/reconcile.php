<?php
// Run this from cron. It finishes what a crash, a lost answer or a lost webhook left open.

require __DIR__ . '/src/checkout.php';

foreach (query("select id from orders where status in ('capturing', 'pending')") as $order) {
    try {
        settle($order['id']);
    } catch (NoAnswer | Refused $problem) {
        error_log("Order $order[id] stays open: {$problem->getMessage()}");
    }
}
