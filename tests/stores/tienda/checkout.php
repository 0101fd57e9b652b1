<?php
// The address, then a card form of the store's own.

const PROVINCES = ['08' => 'Barcelona', '28' => 'Madrid', '41' => 'Sevilla', '46' => 'Valencia'];
const SHIPPING_MINOR = 495;
const ADDRESS = [
    'c1' => ['Nombre', NAME], 'c2' => ['Apellidos', NAME], 'c3' => ['DNI / NIF', '/^\d{8}[A-Z]$/i'], 'c4' => ['Correo electrónico', EMAIL],
    'c5' => ['Teléfono', PHONE], 'c6' => ['Dirección', FILLED], 'c7' => ['Código postal', FIVE_DIGITS], 'c8' => ['Población', NAME], 'c9' => ['Provincia', PROVINCES],
];
const CARD = [
    't1' => ['Titular de la tarjeta', NAME], 't2' => ['Número de tarjeta', '/^(\d{4} ?){4}$/'],
    't3' => ['Caducidad (MM/AA)', '~^(0[1-9]|1[0-2])/\d\d$~'], 't4' => ['CVV', '/^\d{3,4}$/'],
];

function inputs(array $fields): string
{
    return each_of($fields, fn ($field, $name) => '<p>' . (is_array($field[1])
        ? "<select name='$name'><option value=''>$field[0] *</option>" . options($field[1], posted($name)) . '</select>'
        : "<input name='$name' placeholder='$field[0] *' value='" . h(posted($name)) . "'>") . '</p>');
}

/** Whether the fields are valid. If not, a message names the wrong ones. */
function accepted(array $fields, string ...$also_wrong): bool
{
    $wrong = array_unique([...invalid(array_map(fn ($field) => $field[1], $fields)), ...$also_wrong]);
    $_SESSION['message'] = when($wrong, 'Revisa estos datos: ' . implode(', ', array_map(fn ($name) => $fields[$name][0], $wrong)));
    return !$wrong;
}

function has_check_letter(string $dni): bool
{
    return strtoupper(substr($dni, 8)) === 'TRWAGMYFPDXBNJZSQVHLCKE'[abs((int) substr($dni, 0, 8)) % 23];
}

function address_page(): never
{
    if (posting() && accepted(ADDRESS, ...(has_check_letter(posted('c3')) ? [] : ['c3']))) {
        $_SESSION['checkout'] = posted_values(ADDRESS);
        go('/paso2.php');
    }
    page('Datos de envío', form('/paso1.php', inputs(ADDRESS) . jumper('Volver', '/cesta.php') . ' ' . submitter('Continuar')));
}

function payment_page(): never
{
    $total = subtotal() + SHIPPING_MINOR;
    if (posting()) {
        note_order_attempt();
        if (accepted(CARD)) {
            place_order($_SESSION['checkout']['c4'], 'tarjeta', $total);
            go('/gracias.php');
        }
    }
    page('Pago con tarjeta', "<div class='row'>" . form('/paso2.php', inputs(CARD) . jumper('Volver', '/paso1.php') . ' ' . submitter('Pagar ahora'))
        . '<div><b>Resumen del pedido</b>' . each_of(cart(), fn ($line) => "<div>{$line['quantity']} x {$line['name']} " . money($line['sum_minor']) . '</div>')
        . '<div>Gastos de envío ' . money(SHIPPING_MINOR) . '</div><div><span>Total</span> <b>' . money($total) . '</b></div></div></div>');
}
