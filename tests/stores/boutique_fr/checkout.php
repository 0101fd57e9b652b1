<?php
// Four steps, all at /commande. The first that is not complete is the open one.

const STEPS = ['personal-information' => 'Informations personnelles', 'addresses' => 'Adresses', 'delivery' => 'Mode de livraison', 'payment' => 'Paiement'];
const COUNTRIES = [8 => 'France', 3 => 'Belgique'];
const CARRIERS = [1 => ['Retrait en boutique', 0], 2 => ['Colissimo à domicile', 690]];
const PAYMENTS = ['cheque' => 'Payer par chèque', 'virement' => 'Payer par virement bancaire'];

function shipping_minor(): int { return CARRIERS[$_SESSION['checkout']['delivery']['delivery_option'] ?? 1][1]; }

function summary(): string
{
    return "<div class='cart-summary'>" . each_of(cart(), fn ($line) => "<div>{$line['name']} x{$line['quantity']}</div>")
        . each_of(['Sous-total' => subtotal(), 'Livraison' => shipping_minor(), 'Total TTC' => subtotal() + shipping_minor()], fn ($minor, $label) =>
        "<div class='cart-summary-line'><span class='label'>$label</span> <span class='value'>" . ($minor ? money($minor) : 'gratuit') . '</span></div>') . '</div>';
}

function rules(string $step): array
{
    return match ($step) {
        'personal-information' => ['firstname' => NAME, 'lastname' => NAME, 'email' => EMAIL, 'password' => '/^(.{8,})?$/',
            'birthday' => '~^(\d\d/\d\d/\d{4})?$~', 'psgdpr' => FILLED],
        'addresses' => ['address1' => FILLED, 'postcode' => posted('id_country') === '3' ? '/^\d{4}$/' : FIVE_DIGITS, 'city' => NAME, 'id_country' => COUNTRIES],
        'delivery' => ['delivery_option' => CARRIERS],
        'payment' => ['payment-option' => PAYMENTS, 'conditions_to_approve' => FILLED],
    };
}

function field(string $name, string $label, string $type = 'text', bool $required = true, string $placeholder = ''): string
{
    $step = posted('step');
    $wrong = isset(STEPS[$step]) && in_array($name, invalid(rules($step)));
    return "<div class='form-group'><label for='field-$name'>$label</label> <input id='field-$name' name='$name' type='$type'
        value='" . when($type !== 'password', h(posted($name))) . "'" . when($placeholder, " placeholder='$placeholder'") . ($required ? ' required>' : '> <small>Optionnel</small>')
        . when($wrong, "<div class='alert alert-danger'>Format invalide.</div>") . '</div>';
}

function step_form(string $step): string
{
    if ($step === 'payment') {
        return form('/module/paiement/validation', each_of(PAYMENTS, fn ($label, $code) => "<p class='payment-option'>
            <input type='radio' id='payment-option-$code' name='payment-option' value='$code' required> <label for='payment-option-$code'>$label</label></p>")
            . "<p><input type='checkbox' id='conditions' name='conditions_to_approve' value='1' required>
            <label for='conditions'>J'ai lu les <a href='/content/conditions'>conditions générales de vente</a> et je les accepte.</label></p>", "id='payment-form'")
            . "<div id='payment-confirmation'><button type='submit' class='btn-primary' disabled>Commander</button></div>";
    }
    return form('/commande', "<input type='hidden' name='step' value='$step'>" . match ($step) {
        'personal-information' => "<p><b>Commander en tant qu'invité</b> | <a href='/connexion'>Connexion</a></p>
            <div>Titre <label><input type='radio' name='id_gender' value='1'> M.</label> <label><input type='radio' name='id_gender' value='2'> Mme</label></div>"
            . field('firstname', 'Prénom') . field('lastname', 'Nom') . field('email', 'E-mail', 'email') . '<p>Créez votre compte (facultatif)</p>'
            . field('password', 'Mot de passe', 'password', false) . field('birthday', 'Date de naissance', 'text', false, 'JJ/MM/AAAA')
            . "<p><label><input type='checkbox' name='newsletter' value='1'> Recevoir notre newsletter</label></p>
            <p><label><input type='checkbox' name='psgdpr' value='1' required> J'accepte la politique de confidentialité</label></p>",
        'addresses' => field('company', 'Société', required: false) . field('address1', 'Adresse') . field('address2', "Complément d'adresse", required: false)
            . field('postcode', 'Code postal') . field('city', 'Ville') . "<div class='form-group'><label for='field-id_country'>Pays</label>
            <select id='field-id_country' name='id_country' required>" . options(COUNTRIES, posted('id_country')) . '</select></div>' . field('phone', 'Téléphone', 'tel', false),
        'delivery' => each_of(CARRIERS, fn ($carrier, $id) => "<p class='delivery-option'><input type='radio' id='delivery_option_$id' name='delivery_option' value='$id'"
            . when($id === 2, ' checked') . "> <label for='delivery_option_$id'>$carrier[0] " . ($carrier[1] ? money($carrier[1]) : 'gratuit') . '</label></p>'),
    } . "<button type='submit' name='continue' value='1' class='continue btn btn-primary'>Continuer</button>");
}

function open_step(): string { return array_key_first(array_diff_key(STEPS, $_SESSION['checkout'] ?? [])); }

function checkout_page(): never
{
    if (isset($_SESSION['customer'])) {
        $_SESSION['checkout']['personal-information'] = $_SESSION['customer'];
    }
    if (isset(STEPS[query('modifier')])) {
        unset($_SESSION['checkout'][query('modifier')]);
        go('/commande');
    }
    $step = posted('step');
    if (isset(STEPS[$step]) && $step !== 'payment' && !invalid(rules($step))) {
        if (posted('password') && !register(posted('email'), posted('password'), [])) {
            go('/commande', 'Cette adresse e-mail est déjà utilisée.');
        }
        $_SESSION['checkout'][$step] = array_diff_key(posted_values(rules($step)), ['password' => 1]);
        go('/commande');
    }
    page('Votre commande', "<div class='row'><div>" . each_of(STEPS, fn ($title, $step) =>
        "<section id='checkout-$step-step' class='checkout-step" . when($step === open_step(), ' -current') . "'><h2 class='step-title'>$title "
        . when(isset($_SESSION['checkout'][$step]), "<small><a href='/commande?modifier=$step'>modifier</a></small>")
        . "</h2><div class='content'>" . step_form($step) . '</div></section>') . '</div>' . summary() . '</div>');
}

function validate_order(): never
{
    note_order_attempt();
    if (!cart() || open_step() !== 'payment' || invalid(rules('payment'))) {
        go('/commande', 'Choisissez un moyen de paiement et acceptez les conditions.');
    }
    place_order($_SESSION['checkout']['personal-information']['email'], posted('payment-option'), subtotal() + shipping_minor());
    go('/confirmation-commande');
}
