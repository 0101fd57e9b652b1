PRAGMA synchronous = OFF;
CREATE TABLE orders (id INTEGER PRIMARY KEY, email TEXT, payment TEXT, total_minor INTEGER, lines TEXT);
CREATE TABLE order_attempts (id INTEGER PRIMARY KEY, address TEXT);
CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT UNIQUE, password TEXT, details TEXT);
CREATE TABLE cart_lines (
    id INTEGER PRIMARY KEY, owner TEXT, product INTEGER, variant TEXT, quantity INTEGER,
    UNIQUE (owner, product, variant)
);
INSERT INTO customers (email, password, details) VALUES (
    'member@example.com',
    '$2y$04$e4fH8rU0Q1ydkAOKhwSmBurc4INzSBM0zWQPHzUZZ7oJy5GNFo7fK',
    '{"firstname": "Test", "lastname": "Member", "street_address": "1 Example Road", "city": "Leeds", "postcode": "LS1 4AP"}'
);
