<?php
// What answers under every host name but the store's own.

header('Access-Control-Allow-Origin: *');
header('Access-Control-Allow-Headers: *');
if ($_SERVER['REQUEST_METHOD'] === 'OPTIONS') {
    send('', 204);
}

switch (path()) {
    case '/v2/postcodes':
        on('lookup-500', 'lookup-500-debounced')
            ? send_json(['error' => 'Internal Server Error'], 500)
            : send_json(['addresses' => [['line' => '1 Example Road', 'town' => 'Leeds'], ['line' => '2 Example Road', 'town' => 'Leeds']]]);
    case '/v3/elements-inner-card.html':
        send(document('en', 'Card', <<<'HTML'
            <input name="cardnumber" autocomplete="cc-number" aria-label="Credit or debit card number" placeholder="Card number">
            <input name="exp-date" autocomplete="cc-exp" aria-label="Credit or debit card expiration date" placeholder="MM / YY" size="7">
            <input name="cvc" autocomplete="cc-csc" aria-label="Credit or debit card CVC/CVV" placeholder="CVC" size="4">
            <script>
            addEventListener('input', () => {
                const digits = [...document.querySelectorAll('input')].map(box => box.value.replace(/\D/g, '')).join(' ');
                parent.postMessage({cardToken: /^\d{16} \d{4} \d{3}$/.test(digits) ? 'pm_card_visa' : ''}, '*');
            });
            </script>
            HTML));
    case '/v1/payment_intents/pi_1/confirm':
        note_order_attempt();
        sql("INSERT INTO orders (email, payment, total_minor, lines) VALUES ('', 'pi_1', ?, '[]')", (int) posted('amount'));
        send_json(['id' => 'pi_1', 'status' => 'succeeded']);
    case '/bounce':
        go(origin('127.0.0.1') . '/' . ltrim(query('back'), '/') . '?seen=1');
    case '/g/collect':
        send('', 503);
}
send('Not found', 404);
