<?php

function post(string $path, string $body, array $headers): array
{
    $curl = curl_init("https://api-m.sandbox.paypal.com$path");
    curl_setopt_array($curl, [
        CURLOPT_POSTFIELDS => $body,
        CURLOPT_HTTPHEADER => $headers,
        CURLOPT_RETURNTRANSFER => true,
        CURLOPT_FAILONERROR => true,
    ]);
    $answer = curl_exec($curl);
    if ($answer === false) {
        fwrite(STDERR, curl_error($curl));
        exit(1);
    }
    return json_decode($answer, true);
}

function dollars(string $value): array
{
    return ['amount' => ['currency_code' => 'USD', 'value' => $value]];
}

$login = ['Authorization: Basic ' . base64_encode('made-up:made-up')];
$token = post('/v1/oauth2/token', 'grant_type=client_credentials', $login)['access_token'];
$headers = ["Authorization: Bearer $token", 'Content-Type: application/json'];

$wanted = ['intent' => 'CAPTURE', 'purchase_units' => [dollars('25.00')]];
$id = post('/v2/checkout/orders', json_encode($wanted), $headers)['id'];
echo "approve $id\n";
fgets(STDIN);
$order = post("/v2/checkout/orders/$id/capture", '{}', $headers);
$capture = $order['purchase_units'][0]['payments']['captures'][0];
$refund = post("/v2/payments/captures/$capture[id]/refund", json_encode(dollars('10.00')), $headers);
echo "$capture[status]\n$refund[status]\n";
