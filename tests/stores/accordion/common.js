const one = selector => document.querySelector(selector);

function ajax(route, values) {
    return new Promise(resolve => {
        const request = new XMLHttpRequest();
        request.open(values ? 'POST' : 'GET', 'index.php?route=' + route);
        request.setRequestHeader('X-Requested-With', 'XMLHttpRequest');
        request.onload = () => resolve(request.responseText);
        request.send(values && new URLSearchParams({...values, csrf}));
    });
}

// Posts the values, or the fields inside the element that a selector names, and shows the answer.
async function act(route, source) {
    const box = typeof source === 'string' && one(source);
    const fields = box && [...box.querySelectorAll('[name]')].filter(field => field.checked || !/radio|checkbox/.test(field.type));
    const json = JSON.parse(await ajax(route, box ? Object.fromEntries(fields.map(field => [field.name, field.value])) : source));
    document.querySelectorAll('.alert, .text-danger').forEach(old => old.remove());
    if (json.redirect) location = json.redirect;
    if (json.total) one('#cart-total').textContent = json.total;
    if (json.success) one('#notice').innerHTML = `<div class="alert alert-success">${json.success}</div>`;
    if (json.warning) (box || one('#notice')).insertAdjacentHTML('afterbegin', `<div class="alert alert-danger">${json.warning}</div>`);
    for (const [name, text] of Object.entries(json.error ?? {})) {
        box.querySelector(`[name=${name}]`).insertAdjacentHTML('afterend', `<div class="text-danger">${text}</div>`);
    }
    if (json.next) loadSection(json.next);
}

async function loadSection(name) {
    const panel = one('#collapse-' + name);
    panel.innerHTML = await ajax('checkout/' + name);
    const title = panel.previousElementSibling;
    title.innerHTML = `<a href="#collapse-${name}" onclick="openSection('${name}'); return false">${title.textContent}</a>`;
    openSection(name);
}

function openSection(name) {
    for (const panel of document.querySelectorAll('.panel-collapse')) panel.hidden = panel.id !== 'collapse-' + name;
}

async function loadZones(country) {
    const zones = one('#input-payment-zone');
    zones.length = 1;
    const json = JSON.parse(await ajax('checkout/checkout/country&country_id=' + country));
    zones.length = 1;
    for (const [id, name] of Object.entries(json.zone)) zones.add(new Option(name, id));
}

function search() { location = 'index.php?route=product/search&search=' + encodeURIComponent(one('#search input').value); }

const cart = {
    add: id => act('checkout/cart/add', {product_id: id, quantity: 1}),
    remove: line => act('checkout/cart/edit', {[`quantity[${line}]`]: 0}),
};
const wishlist = {add: id => act('account/wishlist/add', {product_id: id})};
