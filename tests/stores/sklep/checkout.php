<?php
// The address, then the payment methods with the order button.

const SHIPPING_MINOR = 1499;
const PAYMENTS = [1 => 'Przelew tradycyjny', 2 => 'BLIK', 3 => 'Płatność przy odbiorze'];
const ADDRESS = [
    'b1' => ['Imię', 'given-name', NAME], 'b2' => ['Nazwisko', 'family-name', NAME], 'b3' => ['Adres poczty elektronicznej', 'email', EMAIL],
    'b4' => ['Numer komórki', 'tel', PHONE], 'b5' => ['Ulica i numer domu', 'address-line1', FILLED],
    'b6' => ['Kod pocztowy', 'postal-code', '/^\d\d-?\d{3}$/'], 'b7' => ['Miejscowość', 'address-level2', NAME],
];

function address_page(): never
{
    $wrong = posting() ? invalid(array_map(fn ($field) => $field[2], ADDRESS)) : [];
    if (posting() && !$wrong) {
        $_SESSION['checkout'] = posted_values(ADDRESS);
        go('/k6');
    }
    page('Dane do wysyłki', form('/k5', each_of(ADDRESS, fn ($field, $name) => "<p><label for='e$name'>$field[0]</label>
        <input id='e$name' name='$name' autocomplete='$field[1]' value='" . h(posted($name)) . "' required" . when($name === 'b6', " placeholder='00-000'") . '>'
        . when(in_array($name, $wrong), " <span role='alert'>Nieprawidłowa wartość.</span>") . '</p>')
        . "<a class='btn' href='/k4'>Wstecz</a> <button id='e29' class='z3'>Dalej</button>"));
}

function payment_page(): never
{
    $total = subtotal() + SHIPPING_MINOR;
    if (posting()) {
        note_order_attempt();
        if (invalid(['b8' => PAYMENTS, 'b9' => FILLED])) {
            go('/k6', 'Wybierz sposób płatności i zaakceptuj regulamin.');
        }
        place_order($_SESSION['checkout']['b3'], PAYMENTS[posted('b8')], $total);
        go('/k7');
    }
    page('Podsumowanie', form('/k6', '<fieldset><legend>Sposób płatności</legend>'
        . each_of(PAYMENTS, fn ($label, $id) => "<p><label><input type='radio' name='b8' value='$id'" . when($id === 1, ' checked') . "> $label</label></p>") . '</fieldset><table>'
        . each_of(cart(), fn ($line) => "<tr><td>{$line['quantity']} × {$line['name']}</td><td>" . money($line['sum_minor']) . '</td></tr>')
        . '<tr><td>Wysyłka</td><td>' . money(SHIPPING_MINOR) . '</td></tr><tr><th>Razem do zapłaty</th><td>' . money($total) . "</td></tr></table>
        <p><label><input type='checkbox' name='b9' required> Akceptuję regulamin</label></p>
        <a class='btn' href='/k5'>Wstecz</a> <button id='e31' class='z3'>Kupuję i płacę</button>"));
}
