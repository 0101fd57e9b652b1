<?php
// Requests, answers and sessions.

function data(string $file): string { return getenv('STORE_DATA') . "/$file"; }
function host(): string { return explode(':', $_SERVER['HTTP_HOST'] ?? '127.0.0.1')[0]; }
function path(): string { return explode('?', $_SERVER['REQUEST_URI'])[0]; }
function origin(string $host): string { return "http://$host:{$_SERVER['SERVER_PORT']}"; }
function posting(): bool { return $_SERVER['REQUEST_METHOD'] === 'POST'; }
function posted(string $name): string { return is_string($_POST[$name] ?? null) ? trim($_POST[$name]) : ''; }
function query(string $name): string { return is_string($_GET[$name] ?? null) ? $_GET[$name] : ''; }
function h(string $text): string { return htmlspecialchars($text); }
function when(mixed $condition, string $html): string { return $condition ? $html : ''; }

function changes(): array
{
    static $active;
    return $active ??= json_decode(file_get_contents(data('changes.json')));
}

/** Whether any of these changes is active. */
function on(string ...$names): bool { return (bool) array_intersect($names, changes()); }

/** Joins what $draw makes of each value and its key. */
function each_of(array $items, callable $draw): string
{
    return implode("\n", array_map($draw, $items, array_keys($items)));
}

function send(string $body, int $status = 200, string $type = 'text/html'): never
{
    http_response_code($status);
    header("Content-Type: $type; charset=utf-8");
    header('Cache-Control: no-store');
    exit($body);
}

function send_json(array $value, int $status = 200): never
{
    send(json_encode($value, JSON_INVALID_UTF8_SUBSTITUTE), $status, 'application/json');
}

/** Redirects, with a message for the next page. */
function go(string $address, string $message = ''): never
{
    if ($message) {
        $_SESSION['message'] = $message;
    }
    header("Location: $address");
    send('', 302);
}

/** The waiting message, once, inside a sprintf pattern. */
function message(string $pattern): string
{
    $text = $_SESSION['message'] ?? '';
    unset($_SESSION['message']);
    return when($text, sprintf($pattern, h($text)));
}

/** Opens the session, and refuses any POST without its token in the named field. */
function start_session(string $cookie, string $token_field): void
{
    session_start(['name' => $cookie, 'save_path' => data(''), 'cookie_httponly' => true, 'gc_probability' => 0]);
    $_SESSION['token'] ??= bin2hex(random_bytes(16));
    define('TOKEN', $_SESSION['token']);
    define('TOKEN_FIELD', "<input type='hidden' name='$token_field' value='" . TOKEN . "'>");
    if (posting() && !hash_equals(TOKEN, posted($token_field))) {
        send('<h1>403</h1><p>Invalid form token.</p>', 403);
    }
}

function document(string $language, string $title, string $body, string $head = ''): string
{
    return "<!doctype html><html lang='$language'><head><meta charset='utf-8'><title>$title</title>
        <meta name='viewport' content='width=device-width, initial-scale=1'>
        <link rel='stylesheet' href='/assets/base.css'>$head</head><body>$body</body></html>";
}

function logos(string ...$brands): string
{
    return each_of($brands, fn ($brand) => "<img src='/img/" . strtolower(strtr($brand, ' ', '-')) . ".svg' alt='$brand' height='20'>");
}
