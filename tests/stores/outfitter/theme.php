<?php
// The frame of every page, and the changes to how the store looks.

function money(int $minor): string { return '£' . decimal($minor); }

/** Every id and class of the theme starts with nf-, so all can be renamed on the way out. */
function restyle(string $source): string
{
    if (on('ids-renamed', 'redesign')) {
        $source = preg_replace_callback('/\bnf-[a-z_-]+/', fn ($name) => 'css-' . hash('crc32b', $name[0] . on('redesign')), $source);
    }
    $words = match (true) {
        on('redesign') => [
            'Add to basket' => 'Add to trolley', 'View basket' => 'Go to trolley', 'Basket' => 'Trolley', 'Your basket' => 'Your trolley',
            'Proceed to checkout' => 'Check out now', 'Continue as guest' => 'Checkout without an account', 'Continue' => 'Next step',
            'Place order' => 'Buy now', 'Accept all' => 'Got it', 'First name' => 'Given name', 'Last name' => 'Surname',
            'Email address' => 'Your e-mail', 'Address line 1' => 'Street address', 'Town or city' => 'City', 'Postcode' => 'Postal code',
            'Phone' => 'Mobile number', 'Order summary' => 'Your order', 'Total' => 'Total to pay', 'Size' => 'Pick a size',
        ],
        on('button-texts-changed') => [
            'Add to basket' => 'Add to bag', 'View basket' => 'View bag', 'Proceed to checkout' => 'Secure checkout',
            'Continue as guest' => 'Guest checkout', 'Continue' => 'Save and continue', 'Accept all' => 'Allow cookies',
        ],
        default => [],
    };
    foreach ($words as $old => $new) {
        $source = str_replace(">$old<", ">$new<", $source);
    }
    return $source;
}

function dialog(string $id, string $label, string $inside, string $attributes = ''): string
{
    return "<div id='$id' class='nf-overlay' $attributes><div class='nf-dialog' role='dialog' aria-modal='true' aria-label='$label'>$inside</div></div>";
}

function banners(): string
{
    $html = '';
    if (on('covering-consent') && !isset($_COOKIE['privacy'])) {
        $html .= dialog('nf-privacy', 'Privacy', "<h2>We value your privacy</h2><p>We and our partners store cookies on your device.</p>
            <a href='/pages/cookies'>More options</a> <button data-dismiss='privacy'>Disagree</button> <button data-dismiss='privacy'>I agree</button>");
    }
    if (!on('covering-consent', 'banner-removed') && !isset($_COOKIE['consent'])) {
        $html .= "<div id='nf-cookie-bar' class='nf-bar'>We use cookies to run this shop. <a href='/pages/cookies'>Cookie policy</a>
            <button data-dismiss='consent'>Reject all</button> <button id='nf-cookie-accept' data-dismiss='consent'>Accept all</button></div>";
    }
    if (on('newsletter-modal') && !isset($_COOKIE['offer']) && current_route() !== 'home') {
        $html .= dialog('nf-offer', 'Newsletter', "<button aria-label='Close' data-dismiss='offer'>×</button><h2>10% off your first order</h2>"
            . form(url('newsletter'), "<input type='email' name='email' placeholder='Email address' required> <button>Get my discount</button>"),
            // A fast visitor could leave every page within the delay, and never meet it.
            path() === '/basket' ? '' : "hidden data-delay='300'");
    }
    return $html;
}

function scripts(): string
{
    $tracker = origin('www.google-analytics.com.localhost');
    return "<script src='/assets/theme.js'></script>"
        . when(on('tracker-fails'), "<img src='$tracker/g/collect?v=2&en=page_view' width='1' height='1' alt=''>")
        . when(on('script-404'), "<script src='/assets/reviews.min.js'></script>")
        . when(on('console-error') && current_route() === 'basket', "<script>console.error('Stock service: unexpected answer')</script>")
        . when(on('uncaught-exception') && current_route() === 'address', '<script>window.loyalty.start()</script>');
}

function page(string $title, string $content, int $status = 200): never
{
    [$basket, $gate, $login] = [url('basket'), url('gate'), url('login')];
    [$count, $sum] = [cart_count(), money(subtotal())];
    $message = message("<div class='nf-notice' role='alert'>%s</div>");
    $newsletter = form(url('newsletter'), "<label for='nf-news'>Join our newsletter</label>
        <input id='nf-news' type='email' name='email' placeholder='Your email' required> <button>Subscribe</button>");
    $main = "<main id='nf-main'>$message<h1>$title</h1>$content</main>";
    $main = on('redesign') ? "<div class='nf-shell'><p>New look, same hills.</p><section>$main</section></div>" : $main;
    $body = "<header class='nf-header'><a href='/' class='nf-logo'>Northfell Outfitters</a>
        <form action='/search' role='search'><input type='search' name='q' aria-label='Search' placeholder='Search products'> <button>Search</button></form>
        <nav><a href='/search'>Shop all</a> <a href='/pages/about'>About us</a> <a href='$login'>Sign in</a> <a href='/wishlist'>Wishlist</a>
        <a href='$gate'>Checkout</a></nav>
        <div class='nf-mini-cart'><a href='$basket'><span>Basket</span> (<span id='nf-count'>$count</span>)</a> Total: <span id='nf-sum'>$sum</span></div>
        </header>$main
        <footer class='nf-footer'>$newsletter<p>Free returns when your order total is over £50.00.</p>
        <a href='/pages/delivery'>Delivery</a> <a href='/pages/payment'>Payment options</a> <a href='/pages/terms'>Terms and conditions</a>
        <a href='/pages/tracking'>Track your order</a><p>" . logos('Visa', 'Mastercard', 'PayPal', 'Stripe') . '</p></footer>' . banners() . scripts();
    send(restyle(document('en-GB', "$title | Northfell Outfitters", $body, "<link rel='stylesheet' href='/assets/theme.css'>")), $status);
}

function continue_button(): string { return "<button type='submit' id='nf-continue' class='nf-primary'>Continue</button>"; }
function missing_page(): never { page('Page not found', '<p>We could not find that page.</p>', 404); }
function server_error(): never { send('<h1>500 Internal Server Error</h1>', 500); }
function info_page(): never { page(h(ucfirst(basename(path()))), '<p>Write to help@example.com with any question.</p>'); }
function wishlist_page(): never { go(url('login'), 'Sign in to use your wishlist.'); }
function newsletter_page(): never { go('/', invalid(['email' => EMAIL]) ? 'Enter a valid email address.' : 'Thanks for subscribing.'); }
