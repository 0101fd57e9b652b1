<?php

declare(strict_types=1);

function query(string $sql, string|int|null ...$values): array
{
    static $database;
    $database ??= new PDO('sqlite:' . getenv('DATA') . '/shop.db');
    $statement = $database->prepare($sql);
    $statement->execute($values);
    return $statement->fetchAll(PDO::FETCH_ASSOC);
}

/** Runs `$work` in one process at a time. The lock ends with its process, so a crash frees it. */
function alone(string $name, callable $work): mixed
{
    $lock = fopen(getenv('DATA') . '/' . substr(sha1($name), 0, 2) . '.lock', 'c');
    flock($lock, LOCK_EX);
    try {
        return $work();
    } finally {
        fclose($lock);
    }
}
