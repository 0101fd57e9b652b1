<?php
// Maison Colette: a French store with swatches and a modal after adding, in the manner of PrestaShop.

require __DIR__ . '/checkout.php';

const SWATCHES = ['Blanc' => '#eee', 'Marine' => '#124', 'Rouge' => '#b22'];

function products(): array
{
    return [
        1 => product('Caban en laine', 18900, false),
        2 => product('Pull marin', 6990, variants: ['Blanc' => false, 'Marine' => true, 'Rouge' => true]),
        3 => product('Sac en toile', 2490),
    ];
}

function money(int $minor): string { return decimal($minor, ',', "\u{202f}") . "\u{a0}€"; }

function page(string $title, string $content, int $status = 200): never
{
    $count = 'Panier (' . cart_count() . ')';
    send(document('fr', $title, "<header id='header' class='row'><a href='/'>Maison Colette</a> <a href='/3-vetements'>Vêtements</a>
        <form action='/recherche'><input type='text' name='s' placeholder='Rechercher' aria-label='Rechercher'></form>
        <a href='/connexion'>Connexion</a><div class='blockcart'>" . (cart() ? "<a href='/panier?action=show'>$count</a>" : $count) . "</div></header>
        <section id='wrapper'>" . message("<div class='alert alert-danger' role='alert'>%s</div>") . "<h1>$title</h1>$content</section><footer id='footer'><hr>"
        . form('/newsletter', "<p>Recevez nos offres spéciales</p><input type='email' name='email' placeholder='Votre adresse e-mail'> <input type='submit' value='S&apos;abonner'>")
        . "<a href='/content/conditions'>Conditions de vente</a> <a href='/content/paiement'>Paiement sécurisé</a> <a href='/connexion'>Suivi de commande</a>
        <p>" . logos('Carte Bancaire', 'Visa', 'PayPal') . "</p></footer><script src='/themes/core.js'></script>",
        '<style>.color { display: inline-block; height: 28px; width: 28px } :checked + .color { outline: 3px solid #2bd }
        :disabled + .color { opacity: .3 } .input-color { display: none } .checkout-step:not(.-current) .content { display: none }</style>'), $status);
}

function miniatures(array $products): string
{
    return "<div class='products row'>" . each_of($products, fn ($product, $id) => "<article class='product-miniature'>
        <a href='/vetements/$id-{$product['slug']}.html'><img src='/img/{$product['slug']}.jpg' alt='{$product['name']}'></a>
        <h3 class='product-title'><a href='/vetements/$id-{$product['slug']}.html'>{$product['name']}</a></h3>
        <span class='price'>" . money($product['price_minor']) . '</span>' . when(!$product['in_stock'], "<p class='product-flag'>Rupture de stock</p>") . '</article>') . '</div>';
}

function product_page(string $id): never
{
    $product = products()[$id] ?? page('Produit introuvable', '', 404);
    $swatches = each_of($product['variants'], fn ($in_stock, $colour) => "<label title='$colour'>
        <input class='input-color' type='radio' name='group_2' value='$colour'" . when(!$in_stock, ' disabled') . "><span class='color'
        style='background: " . SWATCHES[$colour] . "'><span class='sr-only'>$colour</span></span></label>");
    page($product['name'], "<p class='current-price'>" . money($product['price_minor']) . ' TTC</p>' . form('/panier', "<input type='hidden' name='id_product' value='$id'>"
        . when($swatches, "<div class='product-variants'><span class='control-label'>Couleur</span><div>$swatches</div></div>")
        . "<p><input type='number' name='qty' value='1' min='1' aria-label='Quantité'>
        <button class='btn add-to-cart' type='submit'" . when(!$product['in_stock'], ' disabled') . ">Ajouter au panier</button>
        <button type='button' onclick='location = \"/connexion\"'>Ajouter à ma liste d'envies</button></p>
        <p id='product-availability' role='alert'>" . when(!$product['in_stock'], 'Rupture de stock') . '</p>', "id='add-to-cart-or-refresh'"));
}

function add_to_cart(): never
{
    if (!cart_add(posted('id_product'), posted('group_2'), posted('qty'))) {
        send_json(['error' => 'Veuillez choisir une déclinaison disponible.']);
    }
    send_json(['preview' => "<a href='/panier?action=show'>Panier (" . cart_count() . ')</a>', 'modal' => "<div id='blockcart-modal' class='backdrop' role='dialog'><div>
        <button aria-label='Fermer' data-dismiss='modal'>×</button><h4>Produit ajouté au panier avec succès</h4><p>Sous-total : " . money(subtotal()) . "</p>
        <button class='btn' data-dismiss='modal'>Continuer mes achats</button> <a class='btn btn-primary' href='/panier?action=show'>Commander</a></div></div>"]);
}

function cart_page(): never
{
    if (query('delete') && query('token') === TOKEN) {
        cart_update([query('delete') => 0]);
        go('/panier?action=show');
    }
    if (posting()) {
        cart_update($_POST['quantite'] ?? []);
        go('/panier?action=show', when(isset($_POST['discount_name']), 'Ce code promo est inconnu.'));
    }
    page('Panier', !cart() ? "<p>Il n'y a plus d'articles dans votre panier</p>" : form('/panier', each_of(cart(), fn ($line) => "<p class='cart-item'>{$line['name']}
        <input type='number' name='quantite[{$line['id']}]' value='{$line['quantity']}' aria-label='Quantité'> " . money($line['sum_minor']) . "
        <a class='remove-from-cart' rel='nofollow' href='/panier?delete={$line['id']}&amp;token=" . TOKEN . "'>Supprimer</a></p>") . '<button>Mettre à jour</button>')
        . summary() . form('/panier', "<input name='discount_name' placeholder='Code promo'> <button>Ajouter</button>")
        . "<p><a href='/'>Continuer mes achats</a> <a class='btn btn-primary' href='/commande'>Commander</a></p>");
}

function login_page(): never
{
    if (posting()) {
        log_in(posted('email'), posted('password')) ? go('/commande') : go('/connexion', "Échec d'authentification");
    }
    page('Connectez-vous à votre compte', form('/connexion', field('email', 'E-mail', 'email') . field('password', 'Mot de passe', 'password') . '<button>Se connecter</button>'));
}

if (path() === '/themes/core.js') {
    send(file_get_contents(__DIR__ . '/core.js'), type: 'text/javascript');
}
start_session('PrestaShop-5f1c', 'token');
if (preg_match('~^/vetements/(\d+)-[\w-]+\.html$~', path(), $number)) {
    product_page($number[1]);
}
match (path()) {
    '/', '/3-vetements', '/recherche' => page('Produits populaires', miniatures(matching(query('s')))),
    '/panier' => posted('id_product') ? add_to_cart() : cart_page(),
    '/commande' => cart() ? checkout_page() : go('/panier?action=show'),
    '/module/paiement/validation' => validate_order(),
    '/confirmation-commande' => page('Votre commande est confirmée', ''),
    '/connexion' => login_page(),
    '/newsletter' => go('/', invalid(['email' => EMAIL]) ? 'Adresse e-mail invalide.' : 'Votre inscription est enregistrée.'),
    '/content/conditions', '/content/paiement' => page('Informations', '<p>Écrivez-nous à aide@example.com.</p>'),
    default => page('Page introuvable', '', 404),
};
