<?php
// Every request starts here: it is logged, then goes to a picture, a third party or the store.

ini_set('display_errors', '0');
ini_set('log_errors', '1');
set_error_handler(fn ($level, $text, $file, $line) => throw new ErrorException($text, 0, $level, $file, $line));

require __DIR__ . '/lib/web.php';
require __DIR__ . '/lib/forms.php';
require __DIR__ . '/lib/shop.php';

$arrived = [
    'method' => $_SERVER['REQUEST_METHOD'],
    'host' => host(),
    'path' => path(),
    'query' => $_SERVER['QUERY_STRING'] ?? '',
    'headers' => (object) array_change_key_case(getallheaders()),
];
file_put_contents(data('requests.jsonl'), json_encode($arrived, JSON_INVALID_UTF8_SUBSTITUTE) . "\n", FILE_APPEND | LOCK_EX);

if (path() === '/favicon.ico') {
    send('', 204);
}
if (path() === '/assets/base.css') {
    send(file_get_contents(__DIR__ . '/lib/base.css'), type: 'text/css');
}
if (preg_match('~([\w-]+)\.(svg|gif|png|jpg)$~', path(), $picture)) {
    $caption = ucwords(strtr(str_replace('button_', '', $picture[1]), '_-', '  '));
    send("<svg xmlns='http://www.w3.org/2000/svg' width='130' height='28'><rect width='130' height='28' fill='#cdd'/>
        <text x='65' y='18' font-size='12' text-anchor='middle'>$caption</text></svg>", type: 'image/svg+xml');
}
require host() === '127.0.0.1' ? __DIR__ . '/' . getenv('STORE_NAME') . '/index.php' : __DIR__ . '/lib/third_parties.php';
