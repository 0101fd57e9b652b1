<?php
// Carts, customers and orders. Each store defines products(), which gives them by id.

function sql(string $statement, mixed ...$values): array
{
    static $database;
    if (!$database) {
        $database = new PDO('sqlite:' . data('store.sqlite'), options: [PDO::ATTR_TIMEOUT => 10]);
        $database->exec('PRAGMA synchronous = OFF');
    }
    $query = $database->prepare($statement);
    $query->execute($values);
    return $query->fetchAll(PDO::FETCH_ASSOC);
}

/** $variants tells for each name whether it is in stock. */
function product(string $name, int $price_minor, bool $in_stock = true, array $variants = []): array
{
    $slug = trim(preg_replace('/[^a-z0-9]+/', '-', strtolower($name)), '-');
    return compact('name', 'slug', 'price_minor', 'in_stock', 'variants');
}

function matching(string $words): array
{
    return array_filter(products(), fn ($product) => stripos($product['name'], $words) !== false);
}

function decimal(int $minor, string $point = '.', string $thousands = ','): string
{
    return number_format(intdiv($minor, 100), 0, '', $thousands) . $point . sprintf('%02d', $minor % 100);
}

function cart_owner(): string
{
    return isset($_SESSION['customer']) ? "customer:{$_SESSION['customer']['email']}" : 'guest:' . session_id();
}

/** Returns false if that product, variant or quantity cannot be bought. */
function cart_add(string $id, string $variant, string $quantity): bool
{
    $product = products()[$id] ?? null;
    if (!$product || !$product['in_stock'] || !preg_match('/^[1-9]\d?$/', $quantity)) {
        return false;
    }
    if ($product['variants'] ? empty($product['variants'][$variant]) : $variant !== '') {
        return false;
    }
    sql('INSERT INTO cart_lines (owner, product, variant, quantity) VALUES (?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET quantity = quantity + excluded.quantity', cart_owner(), $id, $variant, $quantity);
    return true;
}

/** Sets quantities by line id. Zero removes the line. */
function cart_update(mixed $quantities): void
{
    foreach ((array) $quantities as $line => $quantity) {
        sql('UPDATE cart_lines SET quantity = ? WHERE id = ? AND owner = ?', min(99, (int) $quantity), $line, cart_owner());
    }
    sql('DELETE FROM cart_lines WHERE quantity < 1');
}

function cart_clear(): void { sql('DELETE FROM cart_lines WHERE owner = ?', cart_owner()); }
function cart_count(): int { return array_sum(array_column(cart(), 'quantity')); }
function subtotal(): int { return array_sum(array_column(cart(), 'sum_minor')); }

function cart(): array
{
    return array_map(function ($line) {
        $product = products()[$line['product']];
        $name = $product['name'] . when($line['variant'], " ({$line['variant']})");
        return $line + ['name' => $name, 'sum_minor' => $product['price_minor'] * $line['quantity']];
    }, sql('SELECT * FROM cart_lines WHERE owner = ? ORDER BY id', cart_owner()));
}

/** Logs in, and moves the guest's lines into the account's cart. */
function log_in(string $email, string $password): bool
{
    $customer = sql('SELECT * FROM customers WHERE email = ?', $email)[0] ?? null;
    if (!$customer || !password_verify($password, $customer['password'])) {
        return false;
    }
    $lines = cart();
    cart_clear();
    $_SESSION['customer'] = ['email' => $email] + json_decode($customer['details'], true);
    foreach ($lines as $line) {
        cart_add($line['product'], $line['variant'], $line['quantity']);
    }
    return true;
}

/** Returns false if the e-mail address is taken. */
function register(string $email, string $password, array $details): bool
{
    $hash = password_hash($password, PASSWORD_BCRYPT, ['cost' => 4]);
    return sql('INSERT OR IGNORE INTO customers (email, password, details) VALUES (?, ?, ?) RETURNING id',
        $email, $hash, json_encode((object) $details)) && log_in($email, $password);
}

function note_order_attempt(): void { sql('INSERT INTO order_attempts (address) VALUES (?)', $_SERVER['REQUEST_URI']); }

function place_order(string $email, string $payment, int $total_minor): void
{
    sql('INSERT INTO orders (email, payment, total_minor, lines) VALUES (?, ?, ?, ?)', $email, $payment, $total_minor, json_encode(cart()));
    cart_clear();
    unset($_SESSION['checkout']);
}
