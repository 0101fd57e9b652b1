<?php

require __DIR__ . '/src/database.php';

query('pragma journal_mode = wal');
query('create table if not exists cart_lines (
    cart text not null, sku text not null, quantity integer not null, primary key (cart, sku))');
query("create table if not exists orders (
    id text primary key, cart text not null, email text not null, lines text not null,
    cents integer not null, refunded_cents integer not null default 0,
    status text not null default 'new', shipments integer not null default 0,
    paypal_id text unique, approval_url text)");
