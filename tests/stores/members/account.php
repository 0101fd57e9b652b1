<?php
// Logging in and registering. A field's only label is the cell beside it.

const COUNTRIES = [81 => 'Germany', 222 => 'United Kingdom', 223 => 'United States'];
const COUNTRY_CODES = [81 => 'DE', 222 => 'GB', 223 => 'US'];
const LABELS = ['gender' => 'Gender', 'firstname' => 'First Name', 'lastname' => 'Last Name', 'dob' => 'Date of Birth',
    'email_address' => 'E-Mail Address', 'company' => 'Company Name', 'street_address' => 'Street Address', 'suburb' => 'Suburb',
    'postcode' => 'Post Code', 'city' => 'City', 'state' => 'State/Province', 'country' => 'Country', 'telephone' => 'Telephone Number',
    'fax' => 'Fax Number', 'newsletter' => 'Newsletter', 'password' => 'Password', 'confirmation' => 'Password Confirmation'];

function log_off(): never
{
    unset($_SESSION['customer'], $_SESSION['checkout']);
    page('Log Off', '<p>Your cart has been kept for your next visit.</p>' . image_link('index', 'Continue'));
}

function login_page(): never
{
    if (posting()) {
        log_in(posted('email_address'), posted('password')) ? go(href(cart() ? 'checkout_shipping' : 'index'))
            : go(href('login'), 'Error: No match for E-Mail Address and/or Password.');
    }
    if (isset($_SESSION['customer'])) {
        page('My Account Information', '<p>' . h($_SESSION['customer']['email']) . '</p>');
    }
    page('Welcome, Please Sign In', form(href('login', ['action' => 'process']), "<table><tr><td><b>New Customer</b></td><td><b>Returning Customer</b></td></tr>
        <tr><td valign='top'><p>I am a new customer.</p><p>You need an account to order from us.</p>" . image_link('create_account', 'Continue') . "</td>
        <td><table><tr><td class='main'><b>E-Mail Address:</b></td><td><input type='text' name='email_address'></td></tr>
        <tr><td class='main'><b>Password:</b></td><td><input type='password' name='password'></td></tr></table>"
        . anchor('password_forgotten', 'Password forgotten? Click here.') . '<br>' . image_submit('Sign In') . '</td></tr></table>', "name='login'"));
}

function registration_rules(): array
{
    return ['gender' => '/^[mf]$/', 'firstname' => NAME, 'lastname' => NAME, 'dob' => '~^(0[1-9]|1[0-2])/(0[1-9]|[12]\d|3[01])/(19|20)\d\d$~',
        'email_address' => EMAIL, 'street_address' => '/.{5}/', 'postcode' => postcode_rule(COUNTRY_CODES[posted('country')] ?? ''), 'city' => NAME,
        'state' => NAME, 'country' => COUNTRIES, 'telephone' => PHONE, 'password' => '/.{5}/', 'confirmation' => [posted('password') => true]];
}

function registration_row(string $label, string $name): string
{
    $radio = fn ($value) => "<input type='radio' name='gender' value='$value'" . when(posted('gender') === $value, ' checked') . '>';
    $control = match ($name) {
        'gender' => $radio('m') . '&nbsp;Male&nbsp;' . $radio('f') . '&nbsp;Female',
        'country' => "<select name='country'><option value=''>Please Select</option>" . options(COUNTRIES, posted('country')) . '</select>',
        'newsletter' => "<input type='checkbox' name='newsletter' value='1'>",
        'password', 'confirmation' => "<input type='password' name='$name' maxlength='40'>",
        default => "<input type='text' name='$name' value='" . h(posted($name)) . "'>",
    };
    return "<tr><td class='main'>$label:</td><td class='main'>$control&nbsp;"
        . when(isset(registration_rules()[$name]), "<span class='inputRequirement'>*" . when($name === 'dob', ' (eg. 05/21/1970)') . '</span>') . '</td></tr>';
}

function registration_page(): never
{
    if (posting()) {
        $wrong = invalid(registration_rules());
        $details = array_diff_key(posted_values(LABELS), ['password' => 1, 'confirmation' => 1]);
        if (!$wrong && register(posted('email_address'), posted('password'), $details)) {
            go(href('create_account_success'));
        }
        $_SESSION['message'] = $wrong ? each_of($wrong, fn ($name) => 'Your ' . LABELS[$name] . ' is missing or not valid.')
            : 'Your E-Mail Address already exists in our records. Please log in with it.';
    }
    page('My Account Information', '<p><b>NOTE:</b> If you have an account, please use the ' . anchor('login', 'login page') . '.</p>'
        . form(href('create_account'), '<table>' . each_of(LABELS, registration_row(...)) . '</table>' . image_submit('Continue'), "name='create_account'"));
}
