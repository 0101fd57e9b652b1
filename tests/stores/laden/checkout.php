<?php
// Address, payment and order button share one form, so its first submission orders.

const SALUTATIONS = ['frau' => 'Frau', 'herr' => 'Herr', 'keine' => 'Keine Angabe'];
const COUNTRIES = ['DE' => 'Deutschland'];
const PAYMENTS = ['vorkasse' => 'Vorkasse', 'rechnung' => 'Kauf auf Rechnung', 'paypal' => 'PayPal'];
const SHIPPING_MINOR = 2990;
const FIELDS = [
    'anrede' => ['Anrede', SALUTATIONS], 'vorname' => ['Vorname', NAME], 'nachname' => ['Nachname', NAME], 'mail' => ['E-Mail-Adresse', EMAIL],
    'firma' => ['Firma', null], 'strasse' => ['Straße', '/^\D{3,}$/u'], 'hausnr' => ['Hausnummer', '/^\d{1,4} ?[a-z]?$/i'],
    'zusatz' => ['Adresszusatz', null], 'plz' => ['PLZ', FIVE_DIGITS], 'ort' => ['Ort', NAME], 'land' => ['Land', COUNTRIES], 'telefon' => ['Telefonnummer', null],
];

function summary(): string
{
    $total = subtotal() + SHIPPING_MINOR;
    $rows = ['Zwischensumme' => subtotal(), 'Versandkosten' => SHIPPING_MINOR, 'Gesamtsumme' => $total, 'enthaltene MwSt. (19 %)' => intdiv($total * 19 + 59, 119)];
    return "<h2>Zusammenfassung</h2><dl class='checkout-aside-summary-list'>" . each_of($rows, fn ($minor, $label) => "<dt>$label</dt><dd>" . money($minor) . '</dd>') . '</dl>';
}

function field(string $name, bool $wrong): string
{
    [$label, $rule] = FIELDS[$name];
    $attributes = "id='feld-$name' name='$name' class='form-control" . when($wrong, ' is-invalid') . "'" . when($rule, ' required');
    $control = is_array($rule) ? "<select $attributes>" . when(count($rule) > 1, "<option value=''>Bitte wählen</option>") . options($rule, posted($name)) . '</select>'
        : "<input type='text' $attributes value='" . h(posted($name)) . "'>";
    return "<p class='form-group'><label for='feld-$name'>$label" . when($rule, '*') . "</label> $control"
        . when($wrong, " <span class='invalid-feedback'>Bitte prüfen Sie diese Angabe.</span>") . '</p>';
}

function checkout_page(): never
{
    $wrong = [];
    if (posting()) {
        note_order_attempt();
        $wrong = invalid(array_filter(array_map(fn ($field) => $field[1], FIELDS)) + ['zahlart' => PAYMENTS, 'agb' => FILLED]);
        if (!$wrong) {
            place_order(posted('mail'), posted('zahlart'), subtotal() + SHIPPING_MINOR);
            go('/kasse/fertig');
        }
        $_SESSION['message'] = 'Bitte füllen Sie alle Pflichtfelder aus und akzeptieren Sie die AGB.';
    }
    page('Bestellung abschließen', form('/kasse', "<div class='row'><div><h2>Rechnungsadresse</h2>"
        . each_of(FIELDS, fn ($field, $name) => field($name, in_array($name, $wrong))) . "</div><div><fieldset class='payment-methods'><legend>Zahlungsart</legend>"
        . each_of(PAYMENTS, fn ($label, $code) => "<p><input type='radio' name='zahlart' id='zahlart-$code' value='$code' required"
            . when(posted('zahlart') === $code, ' checked') . "> <label for='zahlart-$code'>$label</label></p>") . '</fieldset>'
        . each_of(cart(), fn ($line) => "<p class='line-item'>{$line['quantity']} × {$line['name']} " . money($line['sum_minor']) . '</p>') . summary()
        . "<p><input type='checkbox' id='tos' name='agb' required> <label for='tos'>Ich habe die <a href='/info/agb'>AGB</a> gelesen und bin einverstanden.</label></p>
        <button id='confirmFormSubmit' class='btn btn-primary'>Zahlungspflichtig bestellen</button></div></div>", "id='confirmOrderForm'"));
}
