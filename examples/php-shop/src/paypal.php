<?php

declare(strict_types=1);

const PAYPAL = 'https://api-m.sandbox.paypal.com';

/** Whether PayPal acted is not known. */
class NoAnswer extends Exception
{
}

/** PayPal understood, and said no. */
class Refused extends Exception
{
    public function __construct(public readonly array $answer)
    {
        parent::__construct($answer['details'][0]['issue'] ?? $answer['name'] ?? 'refused');
    }
}

/** Posts `$json`, or reads without it. A repeat is safe, since it has the same request id. */
function paypal(string $path, ?string $json = null, ?string $requestId = null): array
{
    $headers = ['Authorization: Bearer ' . access_token(), 'Content-Type: application/json'];
    if ($requestId !== null) {
        $headers[] = "PayPal-Request-Id: $requestId";
    }
    try {
        return send($path, $json, $headers);
    } catch (NoAnswer) {
        return send($path, $json, $headers);
    }
}

function buyer_link(array $answer): ?string
{
    return array_column($answer['links'] ?? [], 'href', 'rel')['payer-action'] ?? null;
}

function is_from_paypal(string $event): bool
{
    $fields = ['webhook_id' => getenv('PAYPAL_WEBHOOK_ID')];
    $names = ['auth_algo', 'cert_url', 'transmission_id', 'transmission_sig', 'transmission_time'];
    foreach ($names as $name) {
        $fields[$name] = $_SERVER['HTTP_PAYPAL_' . strtoupper($name)] ?? '';
    }
    // The signature covers the event's bytes, so it goes back as it came.
    $head = json_encode($fields, JSON_INVALID_UTF8_SUBSTITUTE);
    $json = substr($head, 0, -1) . ",\"webhook_event\":$event}";
    $answer = paypal('/v1/notifications/verify-webhook-signature', $json);
    return $answer['verification_status'] === 'SUCCESS';
}

function access_token(): string
{
    static $token;
    $login = base64_encode(getenv('PAYPAL_CLIENT_ID') . ':' . getenv('PAYPAL_SECRET'));
    $headers = ["Authorization: Basic $login"];
    return $token ??= send('/v1/oauth2/token', 'grant_type=client_credentials', $headers)['access_token'];
}

function send(string $path, ?string $body, array $headers): array
{
    $curl = curl_init(PAYPAL . $path);
    curl_setopt_array($curl, [
        CURLOPT_HTTPHEADER => $headers,
        CURLOPT_RETURNTRANSFER => true,
        CURLOPT_TIMEOUT => 10,
    ]);
    if ($body !== null) {
        curl_setopt($curl, CURLOPT_POSTFIELDS, $body);
    }
    $answer = json_decode((string) curl_exec($curl), true);
    $status = curl_getinfo($curl, CURLINFO_RESPONSE_CODE);
    if (!is_array($answer) || $status >= 500 || in_array($status, [401, 429], true)) {
        throw new NoAnswer(curl_error($curl) ?: "status $status");
    }
    return $status < 400 ? $answer : throw new Refused($answer);
}
